//! Scripts that are wrong, or that exceed a limit, give an error with its line.

use serde_json::{Value, json};

use super::{ScriptProject, find_error};
use crate::level_builder::LevelBuilder;

#[track_caller]
fn assert_error(source: &str, expected_line: u32, expected_text: &str) {
    let error = find_error(source);
    assert!(error.message.contains(expected_text), "{source}\n{error}");
    assert_eq!(error.line, Some(expected_line), "{source}\n{error}");
}

/// Asserts that `body`, on line 2 of `update`, fails there.
#[track_caller]
fn assert_body_error(body: &str, expected_text: &str) {
    assert_error(&format!("fn update(me) {{\n{body}\n}}"), 2, expected_text);
}

#[test]
fn endless_work_is_stopped() {
    assert_error("\nfn update(me) {\nloop {}\n}", 2, "endless loop");
    assert_body_error("let count = 0; while true { count += 1; }", "endless loop");
    assert_body_error("loop { spawn_entity(\"coin\"); }", "operations");
    assert_body_error("has_line_of_sight(-9e6, 0, 9e6, 0);", "operations");
    assert_error("fn start(me) { loop {} }", 1, "limit of 500 operations");
    assert_error("loop {}", 1, "limit of 10000 operations");
    assert_error("fn recurse(depth) {\nrecurse(depth + 1) }\nfn update(me) { recurse(0) }", 2, "endless recursion");
}

#[test]
fn growing_values_are_stopped() {
    assert_body_error("let list = []; loop { list.push(1); }", "`list` has more than 1024 elements");
    assert_body_error("let text = \"a\"; loop { text += text; }", "`text` has more than 1024 bytes");
    assert_body_error("let list = [0, 0]; loop { list[0] = list; list[1] = list; }", "`list`");
    assert_body_error("let list = []; loop { list = [list]; }", "nests more than");
    assert_body_error("let table = #{}; for index in 0..9999 { table[`${index}`] = 0; }", "`table` has more than");
    assert_body_error("for index in 0..5000 { set_variable(`${index}`); }", "4096 distinct");
    assert_body_error("me.pose = `${get_tick() + 100}`;", "must be a literal");
    for body in ["[].pad(9000000000, 1);", "\"a\".pad(9000000000, \"b\");"] {
        assert!(find_error(&format!("fn update(me) {{ {body} }}")).message.contains("too large"));
    }
}

#[test]
fn the_deepest_allowed_nesting_fits_a_thread_stack() {
    assert_body_error(&format!("{}1{}", "(".repeat(5000), ")".repeat(5000)), "complexity");
    assert_body_error(&format!("1{}", " + 1".repeat(5000)), "complexity");
    let nested_call = format!("{}recurse(depth + 1){}", "abs(".repeat(14), ")".repeat(14));
    assert_error(&format!("fn recurse(depth) {{ {nested_call} }} fn update(me) {{ recurse(0) }}"), 1, "recursion");
}

#[test]
fn operations_are_summed_over_a_tick() {
    let level = (0..40).fold(LevelBuilder::flat(), |level, x| level.put("robot", x, 3, Value::Null));
    let source = "fn update(me) { for index in 0..70000 {} }";
    let project = ScriptProject::new(&level.traits("robot", json!({ "probe": {} })), &[("probe", source)]);
    let error = project.start_game().play("1").state.error.clone().unwrap();
    assert!(error.message.contains("in one tick"), "{error}");
}

#[test]
fn the_host_is_out_of_reach() {
    for body in
        ["eval(\"1\");", "print(1);", "debug(1);", "import \"a\";", "let f = || 1;", "2.0 ** 0.5;", "Fn(\"a\");"]
    {
        assert_body_error(body, "syntax error");
    }
    assert_body_error("let pointer = update; pointer.curry(1);", "syntax error");
    for body in ["sleep(1);", "timestamp();", "open_file(\"a\");"] {
        assert_body_error(body, "Function not found");
    }
}

#[test]
fn mistakes_name_their_cause() {
    assert_error("let a = 1;\n\nfn update(me) { let = 2; }", 3, "syntax error");
    assert_error("\nfn update() {}", 2, "fn update(me)");
    assert_error("let name = \"a\";", 1, "set_state");
    assert_error("let speed = field(1.0);", 1, "`const`");
    assert_error("let count = 0;\nfn update(me) { count = 0.5; }", 1, "declare it as 0.0");
    assert_error("let count = 0;\nfn add() { count += 1; }\nfn update(me) { add(); }", 2, "called with `!`");
    assert_error("fn start(me) {\nget_player(); }", 2, "`start` cannot");
    assert_error("fn hit(me, hit) {}\nfn enter(me, player) {}", 2, "hook of zones");
    assert_body_error("me.vx = 0.0 / 0.0;", "expected a number");
    assert_body_error("me.speed = 1;", "speed");
    assert_body_error("let player = get_player(); player.vx = 1.0;", "only `me`");
    assert_body_error("spawn_entity(\"dragon\");", "no entity kind \"dragon\"");
    assert_body_error("is_button_held(\"fire\");", "expected one of");
    assert_body_error("throw \"stop here\";", "stop here");
}

#[test]
fn extreme_values_do_not_break_the_engine() {
    let source = "fn update(me) {
        me.blocking = \"solid\"; me.width = 1e7; me.height = -1; me.vx = 1e7; me.vy = -1e7;
        me.x = if get_tick() % 2 == 0 { -1e7 } else { 100.0 };
        find_next_step(-1e7, -1e7, 1e7, 1e7); break_tiles(-1e6, -1e6, 1e7, 1e7);
    }";
    assert_eq!(ScriptProject::with_probe(source).play("2").state.tick, 2);
}

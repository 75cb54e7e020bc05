//! Runs left and right under the player's control, with momentum.
const acceleration = field(400.0, 0, 10000);
const deceleration = field(300.0, 0, 10000);
const walk_ease = field(1500.0, 100, 1000000);
const run_ease = field(7000.0, 100, 1000000);

fn update(me) {
    let direction = get_input_x();
    let vx = me.vx;
    let speed = abs(vx);
    if direction != 0.0 {
        vx += acceleration * DT * direction;
        if me.on_ground { me.direction = direction; }
    } else if speed == 0.0 {
        me.distance = 0.0;
    } else {
        vx -= min(speed, deceleration * DT) * sign(vx);
    }
    let drag = 1.0 / if is_button_held("run") { run_ease } else { walk_ease };
    me.vx = vx - min(drag * speed, 1.0) * vx;
    me.distance += speed * DT;
    if me.distance > 0.0 && me.pose == "idle" {
        me.pose = if me.vx * direction < 0.0 { "skid" } else { "run" };
    }
}

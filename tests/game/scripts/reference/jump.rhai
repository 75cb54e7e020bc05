//! Jumps under the player's control, higher the longer the button is held.
const speed = field(200.0, 0, 2000);
const run_bonus = field(0.3, 0, 2);
const hold_seconds = field(0.3, 0, 2);
const buffer_seconds = field(0.1, 0.01, 1);
let buffer = seconds(0.0);
let boost = seconds(0.0);

fn cancel_jump() {
    buffer = 0.0;
    boost = 0.0;
}

fn update(me) {
    if is_button_pressed("jump") {
        buffer = buffer_seconds;
    } else if is_button_released("jump") {
        cancel_jump!();
    }
    if buffer > 0.0 {
        if me.on_ground {
            boost = hold_seconds;
            buffer = 0.0;
            emit_event("jump");
        }
        buffer -= DT;
    }
    if boost > 0.0 {
        me.vy = -(speed + run_bonus * abs(me.vx));
        boost -= DT;
    }
    if me.vy < 0.0 || (!me.on_ground && me.lifetime > 2.0 * DT) { me.pose = "jump"; }
}

fn obstruct(me, side) {
    if side == "up" { cancel_jump!(); }
}

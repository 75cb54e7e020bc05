//! One more jump in the air. It also counts ticks, which must not count as progress.
let is_ready = false;
let tick_count = 0;

fn update(me) {
    tick_count += 1;
    if me.on_ground {
        is_ready = true;
    } else if is_ready && is_button_pressed("jump") {
        is_ready = false;
        me.vy = -450.0;
    }
}

//! Falls slowly while jump is held.
fn update(me) {
    if is_button_held("jump") && me.vy > 30.0 {
        me.vy = 30.0;
    }
}

//! Flies up and down, and turns at walls.
fn start(me) {
    me.falls = false;
}

fn update(me) {
    me.vx = 40.0 * me.direction;
    me.vy = 60.0 * cos(me.lifetime * PI);
}

fn obstruct(me, side) {
    if side == me.facing {
        turn_around();
    }
}

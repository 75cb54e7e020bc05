//! Walks sideways by itself and turns round at walls.
const speed = field(-30.0, -1000, 1000);

fn start(me) {
    me.direction = speed;
}

fn update(me) {
    if me.stunned { return; }
    me.vx = me.direction * abs(speed);
    me.distance += abs(speed) * DT;
    me.pose = "walk";
}

fn obstruct(me, side) {
    if side == "left" { me.direction = 1.0; } else if side == "right" { me.direction = -1.0; }
}

//! Floats up and down around where it starts.

/// The distance that it moves each way, in px.
const height = field(3.0, 0, 64);
/// Seconds for one cycle.
const period = field(2.0, 0.1, 20);

fn update(me) {
    let rate = 2.0 * PI / period;
    me.vy = height * rate * cos(me.lifetime * rate);
}

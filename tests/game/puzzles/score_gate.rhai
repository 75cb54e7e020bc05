//! Sets the variable `paid` once the score is 80.
fn update(me) {
    if get_score() >= 80 {
        set_variable("paid", 1);
    }
}

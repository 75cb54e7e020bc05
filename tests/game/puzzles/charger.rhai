//! Sets the variable `charged` after the player has stayed beside it for six seconds.
let charge = seconds(0.0);

fn update(me) {
    charge = if is_player_within(1) { min(charge + DT, 6.0) } else { 0.0 };
    if charge >= 6.0 {
        set_variable("charged", 1);
    }
}

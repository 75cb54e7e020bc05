//! Sets the variable `raised` after eight presses of the action button beside it.
let turn_count = 0;

fn update(me) {
    if turn_count < 8 && is_player_within(1) && is_button_pressed("action") {
        turn_count += 1;
        if turn_count == 8 {
            set_variable("raised", 1);
        }
    }
}

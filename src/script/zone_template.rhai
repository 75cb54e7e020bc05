//! Greets the player, and counts the visits.

// A field appears in the inspector, with the
// comment above it as its help.

/// What it says.
const greeting = field("Welcome!");

// State belongs to each zone. It is rewound,
// and shown while the game is paused.
let visit_count = 0;

// Runs when the player comes in.
fn enter(me, player) {
    visit_count += 1;
    show_text(`${greeting} This is visit ${visit_count}.`);
}

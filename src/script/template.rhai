//! Hops by itself, and turns to face the player.

// A field appears in the inspector, with the
// comment above it as its help.

/// Upward speed of a hop, in px/s.
const speed = field(300.0, 0, 1000);
/// Seconds on the ground between hops.
const pause = field(1.0, 0, 10);

// State belongs to each entity. It is rewound,
// and shown while the game is paused.
let rest = seconds(0.0);
let hop_count = 0;

// Runs 60 times a second, before the entity moves.
fn update(me) {
    if me.on_ground {
        rest += DT;
    }
    if rest > pause {
        rest = 0.0;
        hop_count += 1;
        me.vy = -speed;
        face_player();
    }
}

// Runs when the entity is about to take a hit.
fn hit(me, hit) {
    show_text(`Hit after ${hop_count} hops!`);
}

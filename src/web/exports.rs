//! The functions that the module exports. Arguments and results pass through one buffer in its memory.
#![allow(unsafe_code, reason = "`no_mangle` is needed to export a function; the prefix keeps the names unique")]

use std::cell::RefCell;

use super::WebPlayer;
use crate::engine::Registry;

#[derive(Default)]
struct Instance {
    buffer: Vec<u8>,
    registry: Option<Registry>,
    player: Option<WebPlayer>,
}

thread_local! {
    static INSTANCE: RefCell<Instance> = RefCell::default();
}

/// Sets the traits of the player that is started next.
pub fn set_registry(registry: Registry) {
    INSTANCE.with_borrow_mut(|instance| instance.registry = Some(registry));
}

/// Resizes the buffer to `length` bytes, keeping its content, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn playtile_resize_buffer(length: usize) -> *mut u8 {
    INSTANCE.with_borrow_mut(|instance| {
        instance.buffer.resize(length, 0);
        instance.buffer.as_mut_ptr()
    })
}

/// Starts the game whose package is in the buffer. Returns the length of the error message that replaces it, or 0.
/// The number in the name is the version of the package format and of the requests.
#[unsafe(no_mangle)]
extern "C" fn playtile_start_v1() -> usize {
    INSTANCE.with_borrow_mut(|instance| {
        match WebPlayer::new(&std::mem::take(&mut instance.buffer), instance.registry.take().unwrap_or_default()) {
            Ok(player) => instance.player = Some(player),
            Err(error) => instance.buffer = error.to_string().into_bytes(),
        }
        instance.buffer.len()
    })
}

/// Replaces the request in the buffer by its response, and returns the length of that.
#[unsafe(no_mangle)]
extern "C" fn playtile_handle_request() -> usize {
    INSTANCE.with_borrow_mut(|Instance { buffer, player, .. }| {
        *buffer = player.as_mut().map(|player| player.handle_request(buffer)).unwrap_or_default();
        buffer.len()
    })
}

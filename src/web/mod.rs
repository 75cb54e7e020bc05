//! The web player: the shell that an exported page runs as WebAssembly.
//!
//! The page's script forwards events as JSON requests, and presents each response: pixels, text and sounds. To build a
//! player with a game's own traits, see [`web_player!`](crate::web_player).

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod exports;
mod package;
mod protocol;
mod saved_run;
mod settings;
mod shell;

pub use package::{Manifest, Package};
pub use shell::WebPlayer;

/// Makes a `cdylib` crate for `wasm32-unknown-unknown` a web player with the traits of a
/// [`Registry`](crate::engine::Registry). On other targets it expands to nothing.
///
/// ```
/// playtile::web_player!(playtile::engine::Registry::default());
/// ```
#[macro_export]
macro_rules! web_player {
    ($registry:expr) => {
        #[cfg(target_arch = "wasm32")]
        #[unsafe(no_mangle)]
        extern "C" fn playtile_register_traits() {
            $crate::web::exports::set_registry($registry);
        }
    };
}

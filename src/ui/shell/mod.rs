//! The application frame: layout, bars, notifications and keyboard shortcuts.

pub mod banners;
pub mod devices;
mod dock;
pub mod keyboard;
pub mod launch;
pub mod layout;
pub mod layout_key;
pub mod menu_bar;
pub mod notifications;
mod rule_status;
pub mod start_page;
pub mod status_bar;
pub mod tab_bar;
pub mod toolbar;
pub mod type_ahead;

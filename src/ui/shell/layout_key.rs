//! The size of the window in the user's settings.

use crate::Keyword;
use crate::editor::settings::Settings;

crate::keywords! {
    /// An entry of `Settings::layout`, in points.
    LayoutKey {
        WindowWidth = "width", WindowHeight = "height",
    }
}

impl LayoutKey {
    pub fn get_value(self, settings: &Settings) -> Option<f32> {
        settings.layout.get(self.word()).copied()
    }

    pub fn set_value(self, settings: &mut Settings, value: f32) {
        if self.get_value(settings) != Some(value) {
            settings.layout.insert(self.word().into(), value);
        }
    }
}

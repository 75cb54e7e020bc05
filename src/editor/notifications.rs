//! Messages for the designer that need no answer.

use std::fmt::Display;
use std::time::Instant;

/// One message. An error stays until it is dismissed.
pub struct Notification {
    pub text: String,
    pub is_error: bool,
    pub created_at: Instant,
}

/// The visible messages, oldest first.
#[derive(Default)]
pub struct Notifications(Vec<Notification>);

impl Notifications {
    fn push(&mut self, text: String, is_error: bool) {
        self.0.retain(|notification| notification.text != text);
        self.0.push(Notification { text, is_error, created_at: Instant::now() });
    }

    pub fn show_info(&mut self, text: impl Display) {
        self.push(text.to_string(), false);
    }

    pub fn show_error(&mut self, text: impl Display) {
        self.push(text.to_string(), true);
    }

    /// Returns the value of `result`, or shows its error.
    pub fn report<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.show_error(error)).ok()
    }

    pub fn as_slice(&self) -> &[Notification] {
        &self.0
    }

    /// Dismisses the messages for which `predicate` is false.
    pub fn retain(&mut self, predicate: impl FnMut(&Notification) -> bool) {
        self.0.retain(predicate);
    }
}

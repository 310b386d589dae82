//! A progress bar on standard error. It stays hidden unless that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: f64 = 10_000.0;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {msg}  {elapsed} gone, about {eta} left");
        Self(
            ProgressBar::new(STEPS as u64)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn is_hidden(&self) -> bool {
        self.0.is_hidden()
    }

    /// Shows the share done, if it is known, and a message. Work that ends at once shows nothing.
    pub fn set(&self, share: Option<f64>, message: impl FnOnce() -> String) {
        if self.is_hidden() || self.0.elapsed() < Duration::from_millis(200) {
            return;
        }
        match share {
            Some(share) => self.0.set_position((share * STEPS) as u64),
            None => self.0.set_style(ProgressStyle::default_spinner()),
        }
        self.0.set_message(message());
    }
}

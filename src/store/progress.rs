//! A progress bar that appears on a terminal, once the work has taken long enough to need one.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// It clears itself when dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    /// With a `total` of 0 it only shows that time is passing.
    pub fn new(label: &'static str, total: usize) -> Self {
        if !std::io::stderr().is_terminal() {
            return Self(None);
        }
        let template =
            if total == 0 { "{spinner} {msg}" } else { "{msg} [{bar:30}] {human_pos}/{human_len}" };
        let style =
            ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> ");
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear);
        let later = bar.downgrade();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(400));
            if let Some(bar) = later.upgrade() {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
        });
        Self(Some(bar))
    }

    pub fn tick(&self) {
        self.0.iter().for_each(|bar| bar.inc(1));
    }
}

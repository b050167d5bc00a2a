//! Computation as evidence: running a command, recording it, running it again, and reading a notebook.
//!
//! Nothing here writes to a ledger: `recording` and `replay` give a [`Recording`], and an operation seals it.

mod comparison;
mod environment;
mod files;
mod fresh;
mod log;
pub mod notebook;
mod process;
mod recording;
mod replay;
mod shelf;
mod system;
mod wording;
mod workplace;

pub use comparison::{Compared, Comparison};
pub use environment::find_program;
pub use files::{SHOWN, image_type, is_notebook};
pub use log::Recorder;
pub use process::{Echo, Input, Process};
pub use recording::{Console, Plan, Recording, no_such_program};
pub use replay::Replay;
pub use shelf::Shelf;
pub use system::{Interrupts, kill_group};
pub use wording::{command_line, quoted, size, some_of};
pub use workplace::{Workplace, hide_home, tidy};

/// The attachments that hold a run's standard streams.
pub const STDIN: &str = "stdin.txt";
pub const STDOUT: &str = "stdout.txt";
pub const STDERR: &str = "stderr.txt";

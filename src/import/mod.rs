//! Brings existing work into a mission, and keeps it up to date.
//!
//! A reader (`latex`, `graph`) turns a source into an [`Outline`]. `plan` compares that with what earlier
//! imports left (`history`), and gives the drafts that close the gap. Only `project` touches files.

mod charter;
mod decisions;
pub mod graph;
mod history;
pub mod latex;
mod markdown;
mod names;
mod outline;
mod plan;
mod project;

pub use history::is_draft_of;
pub use outline::Outline;
pub use plan::{Destination, Plan, Tally};
pub use project::{Project, read_text};

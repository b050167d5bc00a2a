//! Handing a mission on: checkpoints, briefs and bundles.

mod briefing;
mod checkpoints;

pub use briefing::{brief, brief_in};
pub use checkpoints::checkpoint;

//! A checkpoint as one zip file.

mod anchor;

pub use anchor::{anchored, sees};

pub mod graph;
pub mod latex;
pub mod markdown;
pub mod outline;

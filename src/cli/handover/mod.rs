//! Commands that hand a mission on.

mod brief;
mod checkpoint;

super::commands! {
    Checkpoint => checkpoint,
    Brief => brief,
}

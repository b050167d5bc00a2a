//! Commands that hand a mission on.

mod adopt;
mod brief;
mod bundle;
mod checkpoint;
mod verify;

pub use verify::verify_bundle;

super::commands! {
    Checkpoint => checkpoint,
    Brief => brief,
    Bundle => bundle,
    Adopt => adopt,
}

//! Commands that bring work in and give it out.

mod export;
mod import;

super::commands! {
    Import => import,
    Export => export,
}

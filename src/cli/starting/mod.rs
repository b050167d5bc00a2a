//! Commands that set things up.

mod completions;
mod init;
mod key;

super::commands! {
    Init => init,
    Key => key,
    Completions => completions,
}

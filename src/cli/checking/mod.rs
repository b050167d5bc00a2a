//! Commands that check a ledger.

mod check;
mod verify;

super::commands! {
    Verify => verify,
    Check => check,
}

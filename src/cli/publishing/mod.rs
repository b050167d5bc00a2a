//! Commands that publish a ledger.

mod build;
mod serve;

super::commands! {
    Build => build,
    Serve => serve,
}

//! Signed research ledgers: what is claimed, on what evidence, and what is really established.
//!
//! The interface for programs is the command line with `--json`, and the MCP server. This library is that
//! command line as a function; `docs/architecture.md` describes what is inside.

mod agent;
mod brief;
mod bundle;
mod chain;
mod cli;
mod diagnostic;
mod export;
mod import;
mod ledger;
mod ops;
mod record;
mod run;
mod scope;
mod seal;
mod site;
mod standing;
mod store;
mod text;
mod view;

pub use cli::run;

//! Signed research ledgers: what is claimed, on what evidence, and what is really established.

mod diagnostic;

//! Commands for agents.

super::commands! {}

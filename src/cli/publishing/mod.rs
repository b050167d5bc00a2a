//! Commands that publish.

super::commands! {}

//! Commands that hand a mission on.

super::commands! {}

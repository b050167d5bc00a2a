//! Commands that record computations.

super::commands! {}

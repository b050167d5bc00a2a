//! Commands that bring work in and give it out.

super::commands! {}

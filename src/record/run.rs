//! A recorded computation.

use super::argument::BRANCH;
use super::{Fields, Ref};

#[derive(Debug)]
pub struct Run {
    pub command: Vec<String>,
    pub exit: i64,
    pub branch: Option<Ref>,
}

impl Run {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        let command = fields.require("command").list("command");
        let exit = fields.require("exit").decode("exit");
        let branch = fields.reference(BRANCH);
        Some(Self { command, exit: exit?, branch })
    }
}

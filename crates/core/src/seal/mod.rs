//! From drafts and a ledger to the next entry.
//!
//! A draft is checked by putting its entry, unsigned, on top of the ledger. So `seal` has no rules of its own
//! beyond what names mean, and cannot disagree with `check`.

mod admitting;
pub mod carry;
pub mod continuing;
pub mod decisions;
mod draft;
mod fallback;
mod format;
mod naming;
mod reliance;
mod replay;
mod resolve;
pub mod shorthand;
mod slips;
mod step;
pub mod subjects;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

pub use draft::{Attachment, Batch, Draft};
pub use naming::{Namer, is_own, keep_own_opinions, spell};
use resolve::Resolver;

use crate::chain::{EntryId, Name, PublicKey, UnsignedEntry};
use crate::standing::Assessed;
use cairn_diagnostic::{Code, Diagnostic};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default it names the records.
    pub message: Option<String>,
    /// Makes a retry return the first entry.
    pub request: Option<String>,
    /// Adds a verdict for each admissible piece of evidence, and each rewording, that the key wrote anew.
    pub admit: bool,
    /// Takes a bare name for a claim's newest statement.
    pub latest: bool,
    /// Lets a founder seal in front of invalid records.
    pub keep_invalid: bool,
    /// Plans, and writes nothing.
    pub dry_run: bool,
    /// Keys that the drafts name, ahead of `keys/`.
    pub keys: BTreeMap<Name, PublicKey>,
}

/// What a plan takes from the world.
pub struct Author {
    pub key: PublicKey,
    pub time: Timestamp,
    /// Random, in case a mission is founded.
    pub nonce: String,
    /// The ledger's `keys/`.
    pub known_keys: BTreeMap<Name, PublicKey>,
}

pub struct Plan {
    /// To be signed and stored, in this order.
    pub entries: Vec<Proposed>,
    /// Entries that the same request sealed before.
    pub replayed: Vec<EntryId>,
    /// The drafts that add nothing, as `mission/name`.
    pub unchanged: Vec<String>,
    /// The ledger with the new entries.
    pub after: Arc<Assessed>,
    /// The warnings that the new entries bring.
    pub warnings: Vec<Diagnostic>,
}

impl Plan {
    pub fn empty(ledger: &Arc<Assessed>) -> Self {
        Self { entries: vec![], replayed: vec![], unchanged: vec![], after: ledger.clone(), warnings: vec![] }
    }
}

pub struct Proposed {
    pub entry: UnsignedEntry,
    pub batch: Batch,
}

/// One entry for each batch that adds something, or every reason why not.
pub fn plan(
    before: &Arc<Assessed>,
    batches: Vec<Batch>,
    author: &Author,
    options: &Options,
) -> Result<Plan, Vec<Diagnostic>> {
    let mut faults = invalid_records(before);
    if !faults.is_empty() && !options.keep_invalid {
        return Err(faults);
    }
    faults.clear();
    let mut plan = Plan::empty(before);
    for batch in in_order(before, batches, options) {
        let ledger = plan.after.clone();
        let name = batch.mission.clone();
        let resolver =
            Resolver { ledger: &ledger, mission: ledger.ledger.mission(&name), name: &name, author, options };
        faults.extend(resolver.step(batch, &mut plan));
    }
    if faults.is_empty() {
        faults = invalid_records(&plan.after);
    }
    if !faults.is_empty() {
        return Err(faults);
    }
    if !plan.entries.is_empty() {
        let warnings = plan.after.warnings_since(before);
        plan.warnings.extend(warnings.into_iter().filter(|warning| warning.code != Code::LostPremise));
    }
    Ok(plan)
}

/// The broken rules that are still errors.
pub fn invalid_records(ledger: &Assessed) -> Vec<Diagnostic> {
    let hint = "it is sealed: drop its entry in git, or have a founder keep it on record with `cairn seal --keep-invalid`";
    ledger
        .ledger
        .faults()
        .map(|(_, fault)| fault)
        .filter(Diagnostic::is_error)
        .map(|fault| fault.hint(hint))
        .collect()
}

/// If one mission's drafts refer to another mission, that one is sealed first. This looks for `"other/` in the
/// text, so it may see a reference where there is none, which only changes the order.
fn in_order(ledger: &Assessed, mut batches: Vec<Batch>, options: &Options) -> Vec<Batch> {
    for (entry, _) in ledger.ledger.faults().filter(|(_, fault)| options.keep_invalid && fault.is_error()) {
        let mission = ledger.ledger.mission_of(entry).name.clone();
        if batches.iter().all(|batch| batch.mission != mission) {
            batches.push(Batch { mission, drafts: vec![] });
        }
    }
    let names = |batch: &Batch, other: &Name| {
        let starts = [format!("\"{other}/"), format!("'{other}/")];
        batch.drafts.iter().any(|draft| starts.iter().any(|start| draft.text.contains(start)))
    };
    let mut ordered = vec![];
    while !batches.is_empty() {
        let is_ready = |batch: &Batch| {
            batches.iter().all(|other| other.mission == batch.mission || !names(batch, &other.mission))
        };
        ordered.push(batches.remove(batches.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

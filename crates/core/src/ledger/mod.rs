//! A set of verified entries, with every name, revision and pin resolved and every rule checked.
//!
//! What a [`Ledger`] says of a record depends only on its entry and what that follows or pins. Whether the record
//! counts depends on the whole set, and is [`Authority`]'s to say.

mod attachments;
mod authority;
mod groups;
mod keyring;
mod links;
mod mission;
mod names;
mod premise;
mod redactions;
mod revision;
mod rewording;
mod rules;
mod run_cycles;
mod wordings;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use attachments::Attachments;
pub use authority::{Authority, Authorization, Lack, Supposition};
pub use groups::Groups;
pub use keyring::{Holder, KeyHolding};
pub use links::Link;
pub use mission::{Mission, MissionIndex};
pub use names::Subject;
pub use premise::Premise;
pub use redactions::RedactedFile;
pub use revision::{Revision, RevisionId, StatementId, WordingId};
pub use rules::changed_term;
pub use wordings::{Dependencies, squeezed};

use crate::chain::{Chain, Entry, EntryId, EntryIndex, Name};
use crate::record::{self, Kind, Record, Ref};
use cairn_diagnostic::{Code, Diagnostic, Severity};

/// An entry with its records read. It is shared, so a ledger with one more entry reads nothing again.
pub struct Parsed {
    pub entry: Arc<Entry>,
    /// Sorted by name.
    pub records: Vec<Record>,
    /// Sorted by name.
    pub unreadable: Vec<(Name, Vec<Diagnostic>)>,
}

impl Parsed {
    pub fn new(entry: Entry, files: Vec<(Name, Vec<u8>)>) -> Self {
        let format = entry.manifest().format;
        let parse = |(name, bytes): (Name, Vec<u8>)| {
            let text = record::decode(bytes).map_err(|fault| vec![fault]);
            rayon::iter::Either::from(
                text.and_then(|text| Record::parse_in(format, name.clone(), text))
                    .map_err(|faults| (name, faults)),
            )
        };
        let (unreadable, mut records): (_, Vec<_>) =
            files.into_par_iter().with_min_len(64).partition_map(parse);
        records.shrink_to_fit();
        Self { entry: Arc::new(entry), records, unreadable }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.records.binary_search_by(|record| record.name.as_str().cmp(name)).ok()
    }

    fn is_unreadable(&self, name: &str) -> bool {
        self.unreadable.binary_search_by(|(own, _)| own.as_str().cmp(name)).is_ok()
    }
}

pub struct Ledger {
    pub chain: Chain,
    /// Sorted by name.
    missions: Vec<Mission>,
    entries: Vec<Place>,
    nodes: Vec<Node>,
    /// By name, the first revision that bears it, which keys `namesakes`.
    names: HashMap<(MissionIndex, Name), RevisionId>,
    namesakes: Groups<RevisionId>,
    revises: Groups<RevisionId>,
    links: Groups<Link>,
    cited_by: Groups<(RevisionId, Ref)>,
    restatements: Groups<RevisionId>,
    /// For the wordings of a claim that differ only in what they depend on, the first of them.
    lookalikes: BTreeMap<WordingId, WordingId>,
    redactions: redactions::Redactions,
    faults: Vec<(EntryIndex, Diagnostic)>,
}

/// What the ledger knows of one entry.
struct Place {
    parsed: Arc<Parsed>,
    mission: MissionIndex,
    /// Its records are the revisions from here on.
    first: u32,
    /// The mission record that it holds or pins.
    mission_record: Option<RevisionId>,
}

/// What the ledger knows of one revision.
struct Node {
    entry: EntryIndex,
    kind: Kind,
    number: u32,
    /// The first revision with the same name, kind and subject.
    line: RevisionId,
    wording: WordingId,
    is_valid: bool,
}

impl Ledger {
    /// Fails only on damage. A record that breaks a rule stays, as invalid; see [`Ledger::faults`].
    pub fn new(mut parsed: Vec<Arc<Parsed>>) -> Result<Self, Vec<Diagnostic>> {
        parsed.par_sort_unstable_by(|a, b| {
            (a.entry.id(), a.entry.folder()).cmp(&(b.entry.id(), b.entry.folder()))
        });
        parsed.dedup_by_key(|parsed| parsed.entry.id());
        let (chain, order) = Chain::new(&Vec::from_iter(parsed.iter().map(|parsed| parsed.entry.clone())))?;
        let parsed = Vec::from_iter(order.into_iter().map(|position| parsed[position].clone()));
        let (missions, mission_of) = mission::gather(&chain, &parsed)?;
        let (mut entries, mut nodes, mut faults) = (Vec::with_capacity(parsed.len()), vec![], vec![]);
        for ((entry, parsed), mission) in chain.indices().zip(parsed).zip(mission_of) {
            let first = nodes.len() as u32;
            nodes.extend(parsed.records.iter().zip((first..).map(RevisionId)).map(|(record, id)| Node {
                entry,
                kind: record.kind(),
                number: 1,
                line: id,
                wording: WordingId(id),
                is_valid: true,
            }));
            for (name, problems) in &parsed.unreadable {
                let file = format!("{}/{name}.md", parsed.entry.folder());
                faults.extend(problems.iter().map(|problem| (entry, problem.clone().in_file(&file))));
            }
            entries.push(Place { parsed, mission, first, mission_record: None });
        }
        let mut ledger = Self {
            chain,
            missions,
            entries,
            nodes,
            names: HashMap::default(),
            namesakes: Groups::default(),
            revises: Groups::default(),
            links: Groups::default(),
            cited_by: Groups::default(),
            restatements: Groups::default(),
            lookalikes: BTreeMap::new(),
            redactions: redactions::Redactions::new(),
            faults,
        };
        ledger.index_names();
        ledger.link();
        ledger.identify_wordings();
        let broken = ledger.par_revisions().flat_map_iter(|revision| {
            rules::check(revision).into_iter().map(move |fault| (revision.id(), fault))
        });
        ledger.condemn(broken.collect());
        ledger.condemn(ledger.cycles_of_runs());
        ledger.spread_invalidity();
        ledger.redactions = ledger.find_redactions();
        let missing = ledger.missing_attachments();
        if missing.is_empty() { Ok(ledger) } else { Err(missing) }
    }

    /// This ledger with more entries.
    pub fn with(&self, more: impl IntoIterator<Item = Arc<Parsed>>) -> Result<Self, Vec<Diagnostic>> {
        Self::new(self.chain.indices().map(|entry| self.parsed(entry).clone()).chain(more).collect())
    }

    pub fn parsed(&self, entry: EntryIndex) -> &Arc<Parsed> {
        &self.entries[entry.get()].parsed
    }

    pub fn missions(&self) -> &[Mission] {
        &self.missions
    }

    pub fn mission(&self, name: &str) -> Option<&Mission> {
        self.missions.get(self.missions.binary_search_by(|mission| mission.name.as_str().cmp(name)).ok()?)
    }

    pub fn mission_of(&self, entry: EntryIndex) -> &Mission {
        &self.missions[self.entries[entry.get()].mission.get()]
    }

    /// How many revisions there are: the length of a table by [`RevisionId`] or [`WordingId`].
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn get(&self, id: RevisionId) -> Revision<'_> {
        Revision { ledger: self, id }
    }

    /// Every revision, in the order of the chain.
    pub fn revisions(&self) -> impl DoubleEndedIterator<Item = Revision<'_>> + ExactSizeIterator {
        (0..self.size() as u32).map(|id| self.get(RevisionId(id)))
    }

    pub fn par_revisions(&self) -> impl IndexedParallelIterator<Item = Revision<'_>> {
        (0..self.size() as u32).into_par_iter().with_min_len(256).map(|id| self.get(RevisionId(id)))
    }

    /// The records of one entry, by name.
    pub fn records_in(
        &self,
        entry: EntryIndex,
    ) -> impl DoubleEndedIterator<Item = Revision<'_>> + ExactSizeIterator {
        let Place { first, parsed, .. } = &self.entries[entry.get()];
        (*first..first + parsed.records.len() as u32).map(|id| self.get(RevisionId(id)))
    }

    /// Every revision in a mission, oldest first.
    pub fn records_of<'a>(&'a self, mission: &'a Mission) -> impl DoubleEndedIterator<Item = Revision<'a>> {
        mission.entries.iter().flat_map(|&entry| self.records_in(entry))
    }

    pub fn record_in(&self, entry: EntryIndex, name: &str) -> Option<Revision<'_>> {
        let Place { first, parsed, .. } = &self.entries[entry.get()];
        Some(self.get(RevisionId(first + parsed.position(name)? as u32)))
    }

    /// The same revision as one of another ledger.
    pub fn counterpart(&self, other: Revision) -> Option<Revision<'_>> {
        self.record_in(self.chain.find(other.entry().id())?, &other.name)
    }

    /// Every revision that bears a name, of any kind and whether or not it counts, oldest first.
    pub fn named(
        &self,
        mission: &Mission,
        name: &Name,
    ) -> impl DoubleEndedIterator<Item = Revision<'_>> + use<'_> {
        let first = self.names.get(&(mission.index, name.clone()));
        self.all(first.map_or(&[], |first| self.namesakes.get(first.get())))
    }

    /// The entries whose id starts with these digits.
    pub fn entries_starting(&self, digits: &str) -> Vec<EntryIndex> {
        match digits.parse::<EntryId>() {
            Ok(id) => self.chain.find(id).into_iter().collect(),
            Err(_) => {
                self.chain.indices().filter(|&entry| self.chain[entry].id().starts_with(digits)).collect()
            }
        }
    }

    /// The broken rules, each with its entry. They are errors until a founder's entry stands in front.
    pub fn faults(&self) -> impl Iterator<Item = (EntryIndex, Diagnostic)> {
        let mut is_kept = vec![false; self.entries.len()];
        for entry in self.chain.indices().rev().filter(|_| !self.faults.is_empty()) {
            if is_kept[entry.get()]
                || self.mission_of(entry).seniority(&self.chain[entry].manifest().author).is_some()
            {
                self.chain.parents(entry).for_each(|parent| is_kept[parent.get()] = true);
            }
        }
        self.faults.iter().cloned().map(move |(entry, fault)| match is_kept[entry.get()] {
            true => (entry, Diagnostic { severity: Severity::Note, hints: vec![], ..fault }),
            false => (entry, fault),
        })
    }

    fn all<'a>(
        &'a self,
        ids: &'a [RevisionId],
    ) -> impl DoubleEndedIterator<Item = Revision<'a>> + ExactSizeIterator {
        ids.iter().map(|&id| self.get(id))
    }

    fn condemn(&mut self, faults: Vec<(RevisionId, Diagnostic)>) {
        for (id, fault) in faults {
            let node = &mut self.nodes[id.get()];
            node.is_valid = false;
            self.faults.push((node.entry, fault));
        }
    }

    /// Whatever refers to an invalid record is invalid.
    fn spread_invalidity(&mut self) {
        let mut work =
            Vec::from_iter(self.revisions().filter(|revision| !revision.is_valid()).map(Revision::id));
        while let Some(id) = work.pop() {
            for &(user, reference) in self.cited_by.get(id.get()) {
                let (invalid, citing) = (self.get(id), self.get(user));
                let citation = citing.citation(reference);
                if !citing.is_valid() || citation.slot.reach == record::Reach::Aside {
                    continue;
                }
                // Within one entry, the first fault says it all.
                if invalid.entry_index() != citing.entry_index() {
                    let message = format!("`{}` is invalid, so nothing can refer to it", citation.written);
                    self.faults.push((
                        citing.entry_index(),
                        citing.fault_at(reference, Code::UnknownReference, message),
                    ));
                }
                self.nodes[user.get()].is_valid = false;
                work.push(user);
            }
        }
        self.faults.sort_by(|a, b| (a.0, &a.1.file, a.1.line).cmp(&(b.0, &b.1.file, b.1.line)));
    }
}

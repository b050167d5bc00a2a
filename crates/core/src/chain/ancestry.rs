//! A set of entries in order, and which lie behind which.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use cairn_diagnostic::{Code, Diagnostic};
use foldhash::HashMap;

use super::{Entry, EntryId};

/// An entry's place in one [`Chain`]. Whatever an entry follows or pins has a lower one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryIndex(u32);

impl EntryIndex {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

/// Entries with all their parents, in an order that depends on nothing but the set.
pub struct Chain {
    entries: Vec<Arc<Entry>>,
    places: HashMap<EntryId, EntryIndex>,
    labels: Vec<Label>,
}

/// Entries are dealt into strands, each a line of ancestors. History is narrow, so the strands are few.
struct Label {
    strand: u32,
    /// For each other strand, sorted, the newest entry of it that is behind this one.
    sees: Arc<[(u32, EntryIndex)]>,
    is_head: bool,
}

impl Chain {
    /// The entries must be distinct. Also returns, for each place, the position in `entries` that went there.
    pub fn new(entries: &[Arc<Entry>]) -> Result<(Self, Vec<usize>), Vec<Diagnostic>> {
        let (faults, order) = rayon::join(|| Self::check(entries, |_| false), || sort(entries));
        if !faults.is_empty() {
            return Err(faults);
        }
        let entries = Vec::from_iter(order.iter().map(|&position| entries[position].clone()));
        let places = entries.iter().zip(0..).map(|(entry, at)| (entry.id(), EntryIndex(at))).collect();
        let mut chain = Self { labels: Vec::with_capacity(entries.len()), entries, places };
        let mut tails = vec![];
        for index in chain.indices() {
            chain.label(index, &mut tails);
        }
        Ok((chain, order))
    }

    /// The parents that are in another mission, or missing and not known to be.
    pub fn check(entries: &[Arc<Entry>], is_reported: impl Fn(EntryId) -> bool) -> Vec<Diagnostic> {
        let missions = HashMap::from_iter(entries.iter().map(|entry| (entry.id(), entry.mission())));
        let edges =
            entries.iter().flat_map(|entry| entry.manifest().parents.iter().map(move |&id| (entry, id)));
        let faults = edges.filter_map(|(entry, id)| {
            let follows = || format!("entry {:.12} follows {id:.12}", entry.id());
            match missions.get(&id) {
                None if !is_reported(id) => {
                    Some(entry.fault(Code::MissingParent, format!("{}, which is missing", follows())).hint(
                        format!("restore the folder whose name ends in {id:.12}, from git or another copy"),
                    ))
                }
                Some(&mission) if mission != entry.mission() => Some(
                    entry
                        .fault(Code::BadEntry, format!("{} of another mission", follows()))
                        .hint("remove its folder"),
                ),
                _ => None,
            }
        });
        faults.collect()
    }

    fn label(&mut self, index: EntryIndex, tails: &mut Vec<EntryIndex>) {
        let parents = Vec::from_iter(self.parents(index));
        let (strand, sees) = match parents[..] {
            [parent] if tails[self.labels[parent.get()].strand as usize] == parent => {
                let label = &self.labels[parent.get()];
                (label.strand, label.sees.clone())
            }
            _ => {
                let mut sees = vec![];
                for parent in &parents {
                    let label = &self.labels[parent.get()];
                    sees.extend(label.sees.iter().copied().chain([(label.strand, *parent)]));
                }
                sees.sort_by_key(|&(strand, newest)| (strand, Reverse(newest)));
                sees.dedup_by_key(|(strand, _)| *strand);
                let strand = match sees.iter().position(|&(strand, newest)| tails[strand as usize] == newest)
                {
                    Some(free) => sees.remove(free).0,
                    None => {
                        tails.push(index);
                        tails.len() as u32 - 1
                    }
                };
                (strand, sees.into())
            }
        };
        tails[strand as usize] = index;
        parents.iter().for_each(|parent| self.labels[parent.get()].is_head = false);
        self.labels.push(Label { strand, sees, is_head: true });
    }

    pub fn indices(&self) -> impl DoubleEndedIterator<Item = EntryIndex> + ExactSizeIterator + use<> {
        (0..self.entries.len() as u32).map(EntryIndex)
    }

    pub fn find(&self, id: EntryId) -> Option<EntryIndex> {
        self.places.get(&id).copied()
    }

    pub fn parents(&self, index: EntryIndex) -> impl Iterator<Item = EntryIndex> {
        self[index].manifest().parents.iter().filter_map(|&id| self.find(id))
    }

    pub fn is_head(&self, index: EntryIndex) -> bool {
        self.labels[index.get()].is_head
    }

    /// Whether `earlier` is an ancestor of `later`. No entry is behind itself.
    pub fn is_behind(&self, earlier: EntryIndex, later: EntryIndex) -> bool {
        let (strand, label) = (self.labels[earlier.get()].strand, &self.labels[later.get()]);
        let seen = || label.sees.binary_search_by_key(&strand, |&(strand, _)| strand);
        earlier < later && (strand == label.strand || seen().is_ok_and(|at| earlier <= label.sees[at].1))
    }

    pub fn is_in_or_behind(&self, index: EntryIndex, heads: &[EntryIndex]) -> bool {
        heads.iter().any(|&head| index == head || self.is_behind(index, head))
    }
}

impl std::ops::Index<EntryIndex> for Chain {
    type Output = Entry;

    fn index(&self, index: EntryIndex) -> &Entry {
        &self.entries[index.get()]
    }
}

/// Parents and pinned entries first; time and id only break ties. Ids are hashes, so there is no cycle.
fn sort(entries: &[Arc<Entry>]) -> Vec<usize> {
    let positions = HashMap::from_iter(entries.iter().enumerate().map(|(at, entry)| (entry.id(), at)));
    let (mut waits, mut followers) = (vec![0; entries.len()], vec![]);
    for (at, entry) in entries.iter().enumerate() {
        let named = entry.manifest().parents.iter().chain(entry.manifest().pins.iter().map(|(_, id)| id));
        for &earlier in named.filter_map(|id| positions.get(id)) {
            waits[at] += 1;
            followers.push((earlier, at));
        }
    }
    followers.sort_unstable();
    let key = |at: usize| Reverse((entries[at].manifest().time, entries[at].id(), at));
    let mut ready = BinaryHeap::from_iter((0..entries.len()).filter(|&at| waits[at] == 0).map(key));
    let mut order = Vec::with_capacity(entries.len());
    while let Some(Reverse((.., at))) = ready.pop() {
        order.push(at);
        let first = followers.partition_point(|&(earlier, _)| earlier < at);
        for &(_, follower) in followers[first..].iter().take_while(|&&(earlier, _)| earlier == at) {
            waits[follower] -= 1;
            if waits[follower] == 0 {
                ready.push(key(follower));
            }
        }
    }
    order
}

//! A record as it stands in one entry, with the ways from it to others.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use cairn_diagnostic::{Code, Diagnostic};
use cairn_text::Macros;
use foldhash::HashSet;

use super::{Ledger, Link, Mission, Node};
use crate::chain::{Digest, Entry, EntryIndex, PublicKey};
use crate::record::{self, Content, KeyName, Kind, Record, Ref};
use crate::scope::Scope;

/// One record in one entry. Dense, and in the order of the chain; it means nothing in another ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RevisionId(pub(super) u32);

/// What the revisions of a claim share when they say the same in the same words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WordingId(pub(super) RevisionId);

/// A wording with those that rewordings join to it, which is what has a standing. It goes by the wording that
/// speaks for it, so only an assessment can tell it.
pub type StatementId = WordingId;

impl RevisionId {
    pub fn get(self) -> usize {
        self.0 as usize
    }
}

impl WordingId {
    pub fn get(self) -> usize {
        self.0.get()
    }

    /// The first revision that says it.
    pub fn first(self) -> RevisionId {
        self.0
    }
}

/// Dereferences to its [`Record`], and displays as `mission/name`.
#[derive(Clone, Copy)]
pub struct Revision<'a> {
    pub(super) ledger: &'a Ledger,
    pub(super) id: RevisionId,
}

/// As those of [`Record`], but a revision of another kind is not read. Many searches ask this of the whole ledger,
/// and would spend their time waiting for memory.
macro_rules! fields_by_kind {
    ($($accessor:ident: $kind:ident,)*) => {
        impl<'a> Revision<'a> {
            $(pub fn $accessor(self) -> Option<&'a record::$kind> {
                if self.kind() == Kind::$kind { self.record().$accessor() } else { None }
            })*
        }
    };
}

fields_by_kind! {
    claim: Claim,
    comment: Comment,
    context: Context,
    evidence: Evidence,
    grant: Grant,
    redaction: Redaction,
    review: Review,
    revoke: Revoke,
    rewording: Rewording,
    run: Run,
    verdict: Verdict,
    withdrawal: Withdrawal,
}

impl<'a> Revision<'a> {
    fn node(self) -> &'a Node {
        &self.ledger.nodes[self.id.get()]
    }

    pub fn id(self) -> RevisionId {
        self.id
    }

    pub fn ledger(self) -> &'a Ledger {
        self.ledger
    }

    /// The record, for as long as the ledger lives rather than this handle.
    pub fn record(self) -> &'a Record {
        let place = &self.ledger.entries[self.entry_index().get()];
        &place.parsed.records[(self.id.0 - place.first) as usize]
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn entry_index(self) -> EntryIndex {
        self.node().entry
    }

    pub fn entry(self) -> &'a Entry {
        &self.ledger.chain[self.entry_index()]
    }

    pub fn mission(self) -> &'a Mission {
        self.ledger.mission_of(self.entry_index())
    }

    pub fn author(self) -> &'a PublicKey {
        &self.entry().manifest().author
    }

    /// The 2 of `name@2`.
    pub fn number(self) -> u32 {
        self.node().number
    }

    /// Equal for revisions with the same name, kind and subject.
    pub fn line(self) -> RevisionId {
        self.node().line
    }

    pub fn wording(self) -> WordingId {
        self.node().wording
    }

    /// Whether it keeps every rule. Whether it counts is another matter.
    pub fn is_valid(self) -> bool {
        self.node().is_valid
    }

    pub fn is_behind(self, other: Self) -> bool {
        self.ledger.chain.is_behind(self.entry_index(), other.entry_index())
    }

    /// Whether they are in different entries, and neither is behind the other.
    pub fn is_concurrent_with(self, other: Self) -> bool {
        self.entry_index() != other.entry_index() && !self.is_behind(other) && !other.is_behind(self)
    }

    pub fn link(self, reference: Ref) -> Link {
        self.ledger.links.get(self.id.get())[reference.get()]
    }

    /// None if its entry is absent from this ledger, or the reference is broken.
    pub fn follow(self, reference: Ref) -> Option<Self> {
        if let Link::To(id) = self.link(reference) { Some(self.ledger.get(id)) } else { None }
    }

    pub fn follow_all(self, references: &'a [Ref]) -> impl Iterator<Item = Self> {
        references.iter().filter_map(move |&reference| self.follow(reference))
    }

    /// The claim of evidence, the evidence of a review or verdict, or what a withdrawal names.
    pub fn object(self) -> Option<Self> {
        self.follow(super::names::object(self.record())?)
    }

    /// The revisions that name this one in a field, oldest first, whether or not they count.
    pub fn cited_in(self, field: &'static str) -> impl Iterator<Item = Self> {
        let citations = self.cited_by();
        citations.filter(move |(user, at)| user.citation(*at).slot.field == field).map(|(user, _)| user)
    }

    pub fn cited_by(self) -> impl Iterator<Item = (Self, Ref)> {
        self.ledger.cited_by.get(self.id.get()).iter().map(move |&(user, at)| (self.ledger.get(user), at))
    }

    /// The revisions that it directly replaces.
    pub fn revises(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.ledger.all(self.ledger.revises.get(self.id.get()))
    }

    /// Every revision that it descends from, oldest first, and then itself.
    pub fn lineage(self) -> Vec<Self> {
        let mut found = vec![self];
        let mut seen = HashSet::default();
        let mut next = 0;
        while let Some(&revision) = found.get(next) {
            found.extend(revision.revises().filter(|earlier| seen.insert(earlier.id)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// Every revision with its name in its mission, oldest first.
    pub fn namesakes(self) -> impl DoubleEndedIterator<Item = Self> {
        self.ledger.named(self.mission(), &self.name)
    }

    /// The revisions that have the same wording, this one among them, oldest first.
    pub fn restatements(self) -> impl DoubleEndedIterator<Item = Self> {
        self.ledger.all(self.ledger.restatements.get(self.wording().get()))
    }

    /// Those of the mission record that its entry pins.
    pub fn macros(self) -> &'a Macros {
        static NONE: std::sync::LazyLock<Macros> = std::sync::LazyLock::new(Macros::default);
        let pinned = self.ledger.entries[self.entry_index().get()].mission_record;
        pinned
            .and_then(|id| self.ledger.get(id).record().mission_fields())
            .map_or(&NONE, |fields| &fields.macros)
    }

    pub fn key(self, name: &KeyName) -> Option<&'a PublicKey> {
        self.entry().manifest().keys.get(&name.written)
    }

    /// The attachments that may be shown and copied: all but the redacted ones.
    pub fn attachments(self) -> impl Iterator<Item = (&'a str, &'a Digest)> {
        let is_kept =
            move |path: &str| !self.ledger.is_redacted(self.entry_index(), &format!("{}/{path}", self.name));
        self.signed_attachments().filter(move |(path, _)| is_kept(path))
    }

    /// With the redacted ones, whose hashes are still part of a claim's wording.
    pub fn signed_attachments(self) -> impl Iterator<Item = (&'a str, &'a Digest)> {
        self.entry().attachments(&self.name)
    }

    /// The whole scope of a claim, evidence, rewording or verdict, with the variables that it leaves out filled in.
    /// None for other kinds, and for a scope that breaks a rule.
    pub fn scope(self) -> Option<Cow<'a, Scope>> {
        let narrows = match &self.record().content {
            Content::Claim(claim) => return Some(Cow::Borrowed(claim.scope())),
            Content::Evidence(evidence) => &evidence.narrows,
            Content::Rewording(_) => Scope::SINGLE,
            Content::Verdict(verdict) => &verdict.narrows,
            _ => return None,
        };
        let wider = self.object()?.scope()?;
        if narrows.is_single() { Some(wider) } else { wider.narrow(narrows).ok().map(Cow::Owned) }
    }

    /// `mission/name@3fa9c1d2e4f5`, which never changes meaning.
    pub fn exact(self) -> String {
        format!("{self}@{:.12}", self.entry().id())
    }

    /// How a draft of its own mission names exactly this revision.
    pub fn pinned(self) -> String {
        format!("{}@{:.12}", self.name, self.entry().id())
    }

    /// Relative to the ledger.
    pub fn file(self) -> String {
        format!("{}/{}.md", self.entry().folder(), self.name)
    }

    /// Places a diagnostic on one of its fields.
    pub fn blame(self, field: &str, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.in_file(self.file()).at(self.text(), self.span_of(field))
    }

    /// Places a diagnostic on one of its references.
    pub fn blame_reference(self, reference: Ref, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.in_file(self.file()).at(self.text(), self.citation(reference).span.clone())
    }

    pub(super) fn fault(self, field: &str, code: Code, message: impl Into<String>) -> Diagnostic {
        self.blame(field, Diagnostic::error(code, message))
    }

    pub(super) fn fault_at(self, reference: Ref, code: Code, message: impl Into<String>) -> Diagnostic {
        self.blame_reference(reference, Diagnostic::error(code, message))
    }
}

impl Deref for Revision<'_> {
    type Target = Record;

    fn deref(&self) -> &Record {
        self.record()
    }
}

impl fmt::Display for Revision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.mission().name, self.name)
    }
}

impl PartialEq for Revision<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Revision<'_> {}

impl PartialOrd for Revision<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Revision<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.id.cmp(&other.id)
    }
}

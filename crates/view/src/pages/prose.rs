//! A record's text, with all that typesetting it needs: its macros, what it mentions, and its attachments.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_core::chain::{Digest, EntryId};
use cairn_core::ledger::{Revision, RevisionId};
use cairn_core::record::Reference;
use cairn_diagnostic::{Code, Diagnostic};
use cairn_text::{Macros, mentions};
use serde::Serialize;

use super::{Catalogue, Link, Shared, run};
use crate::{Phrase, address, reference_files};

const UNTYPESET: Code = Code::Local("untypeset");

/// Tells the records of one ledger apart, for whoever keeps what was made of a card. It is no part of any page.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordKey(pub RevisionId);

impl Serialize for RecordKey {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}

#[derive(Serialize)]
pub struct Body {
    pub key: RecordKey,
    /// With `folder`, it stands for the text and the macros wherever cards are compared.
    entry: EntryId,
    #[serde(skip)]
    pub markdown: String,
    #[serde(skip)]
    pub macros: Macros,
    /// Starts the id of each footnote, since several bodies share a page.
    pub id_prefix: String,
    /// By what is written between the brackets. One that names nothing is not here.
    pub mentions: BTreeMap<String, Shared<Link>>,
    /// The files that say what its citations mean. Empty if it has none.
    pub references: Vec<Attachment>,
    /// The record's name, which is also that of its attachments' folder.
    folder: String,
    attachments: Vec<Attachment>,
    /// By each name under which the text can show it.
    run_outputs: BTreeMap<String, RunOutput>,
}

/// An output of one of a record's runs.
#[derive(Clone, Serialize)]
pub struct RunOutput {
    /// What the run calls it. Its attachment may be named after its hash.
    pub name: String,
    pub file: Attachment,
    /// Whether it is a cell's picture, and `file` the notebook that holds it.
    pub is_in_notebook: bool,
}

#[derive(Clone, Serialize)]
pub struct Attachment {
    pub owner: RecordKey,
    /// Its path inside its record's folder.
    pub name: String,
    /// Where it is published. That is made of its hash, so it stands for its bytes.
    pub path: String,
}

/// Where a record has a formula.
pub enum FormulaPlace {
    Field(&'static str),
    Body(Range<usize>),
}

impl Body {
    /// Where a relative link leads: to an attachment, written with or without the record's folder.
    pub fn attachment(&self, target: &str) -> Option<&Attachment> {
        let target = target.trim_start_matches("./");
        let inside = target.strip_prefix(&self.folder).and_then(|rest| rest.strip_prefix('/'));
        let find = |name: &str| self.attachments.binary_search_by(|file| file.name.as_str().cmp(name)).ok();
        inside.and_then(find).or_else(|| find(target)).map(|at| &self.attachments[at])
    }

    /// Where it leads otherwise.
    pub fn run_output(&self, target: &str) -> Option<&RunOutput> {
        self.run_outputs.get(target.trim_start_matches("./"))
    }
}

pub(super) fn id_prefix(record: Revision) -> String {
    format!("{}.{:.6}-", record.name, record.entry().id())
}

impl Attachment {
    pub(super) fn of(owner: Revision, name: &str, hash: &Digest) -> Self {
        Self { owner: RecordKey(owner.id()), name: name.into(), path: address::attachment(name, hash) }
    }
}

impl<'a> Catalogue<'a> {
    pub(super) fn body(&self, record: Revision<'a>) -> Body {
        self.body_from(record, record.body())
    }

    /// `markdown` is the record's body, or a part of it.
    pub(super) fn body_from(&self, record: Revision<'a>, markdown: &str) -> Body {
        let mut links = BTreeMap::new();
        for (_, written) in mentions(markdown) {
            if !links.contains_key(written) {
                links.extend(self.mentioned(record, written).map(|link| (written.to_owned(), link)));
            }
        }
        let mut attachments =
            Vec::from_iter(record.attachments().map(|(name, hash)| Attachment::of(record, name, hash)));
        attachments.sort_by(|a, b| a.name.cmp(&b.name));
        Body {
            key: RecordKey(record.id()),
            entry: record.entry().id(),
            markdown: markdown.into(),
            macros: record.macros().clone(),
            id_prefix: id_prefix(record),
            mentions: links,
            references: self.references(record, markdown),
            folder: record.name.to_string(),
            attachments,
            run_outputs: run::embeddable(self, record),
        }
    }

    /// The files that say what the citations in a text of the record mean.
    pub(super) fn references(&self, record: Revision<'a>, text: &str) -> Vec<Attachment> {
        if !text.contains("[@") {
            return vec![];
        }
        let files = reference_files(self.assessed, record.mission()).into_iter();
        files.map(|(owner, name, hash)| Attachment::of(owner, name, hash)).collect()
    }

    /// A mention is part of a signed sentence, so it keeps the title that its author saw. It leads to the wording that
    /// the record relies on, if there is one, and otherwise to the newest.
    pub(super) fn mentioned(&self, from: Revision<'a>, written: &str) -> Option<Shared<Link>> {
        let newest = self.assessed.mention(from, written)?;
        let is_exact = || written.trim().parse().is_ok_and(|reference: Reference| reference.at.is_some());
        if newest.namesakes().nth(1).is_none() || is_exact() {
            return Some(self.link_to(newest));
        }
        let pinned =
            from.premises().filter_map(|premise| premise.claim()).find(|claim| claim.line() == newest.line());
        let target = pinned.map_or(newest, |pinned| self.assessed.representative(pinned.wording()));
        let seen = self.seen_from(from, pinned.unwrap_or(newest), pinned.is_some());
        let mut link = Link::clone(&self.link_to(target));
        let title = self.title(seen);
        // The title of one wording must not be shown with the standing of another.
        if seen.wording() != target.wording() && title.source != link.title.source {
            link.tone = None;
            link.badge = Phrase::default();
        }
        Some(Shared::new(Link { title, ..link }))
    }

    /// The revision of `named` that was newest when `from` was sealed or, if it came later, its first.
    fn seen_from(&self, from: Revision<'a>, named: Revision<'a>, keeps_wording: bool) -> Revision<'a> {
        let was_there = |other: Revision| {
            if other.mission().index == from.mission().index {
                other.entry_index() == from.entry_index() || other.is_behind(from)
            } else {
                // Entries of two missions are not ordered, but for the times that they claim.
                other.entry().manifest().time < from.entry().manifest().time
                    || keeps_wording && other <= named
            }
        };
        let mut revisions = named.namesakes().filter(|&other| {
            other.line() == named.line()
                && self.assessed.authority.counts(other)
                && (!keeps_wording || other.wording() == named.wording())
        });
        let first = revisions.next();
        revisions.rfind(|&other| was_there(other)).or(first).unwrap_or(named)
    }

    /// The warning for a formula that is shown as its source. None unless a new revision could mend it.
    pub fn untypeset(&self, key: RecordKey, place: FormulaPlace, reason: &str) -> Option<Diagnostic> {
        let record = self.assessed.ledger.get(key.0);
        if !self.assessed.authority.is_current(record) {
            return None;
        }
        let span = match place {
            FormulaPlace::Field(field) => record.span_of(field),
            FormulaPlace::Body(span) => record.place(self.formula_as_written(record, span)),
        };
        let warning =
            Diagnostic::warning(UNTYPESET, format!("this formula is shown as its source: {reason}"))
                .in_file(record.file())
                .at(record.text(), span)
                .hint(format!("`cairn edit {record}` drafts a revision"));
        Some(warning)
    }
}

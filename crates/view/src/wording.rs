//! How two wordings differ. This is what a verdict on a rewording signs for, so it has all that makes a
//! wording, and no importer's mark or other bookkeeping.

use std::fmt::Write;
use std::sync::OnceLock;

use cairn_core::ledger::Revision;
use cairn_core::record::Ref;
use cairn_core::standing::Assessed;
use serde::Serialize;

use crate::card::numbered;
use crate::{Stretch, word_diff};

#[derive(Serialize)]
pub struct Difference {
    /// Each as `mission/name@N`.
    pub old: String,
    pub new: String,
    pub difference: Vec<Stretch>,
}

impl Difference {
    pub fn between(older: Revision, newer: Revision) -> Self {
        Self { old: numbered(older), new: numbered(newer), difference: wording_diff(older, newer) }
    }

    /// From a claim to its current wording. None if that is its own, or differs only in name.
    pub fn since(assessed: &Assessed, claim: Revision) -> Option<Self> {
        claim.claim()?;
        let current = assessed.current_wordings(claim);
        if current.iter().any(|&own| own.wording() == claim.wording() || own.says_the_same_as(claim)) {
            return None;
        }
        current.last().filter(|&&newest| newest > claim).map(|&newest| Self::between(claim, newest))
    }
}

/// Two texts. Comparing them costs more than the rest of a card, so that is left until the result is shown.
#[derive(Default, Serialize)]
pub struct Versions {
    texts: [String; 2],
    #[serde(skip)]
    difference: OnceLock<Vec<Stretch>>,
}

impl Versions {
    fn new(texts: [String; 2]) -> Self {
        Self { texts, difference: OnceLock::new() }
    }

    pub fn difference(&self) -> &[Stretch] {
        let [old, new] = &self.texts;
        self.difference.get_or_init(|| word_diff(old, new))
    }
}

/// One revision of any record, and the next.
pub(crate) fn revision_versions(older: Revision, newer: Revision) -> Versions {
    if newer.claim().is_some() && older.wording() != newer.wording() {
        return wording_versions(older, newer);
    }
    Versions::new([older, newer].map(|record| {
        let mut text = record.text().to_owned();
        if record.imported.is_some() {
            text.replace_range(record.span_of("imported"), "");
        }
        text
    }))
}

pub(crate) fn wording_diff(older: Revision, newer: Revision) -> Vec<Stretch> {
    wording_versions(older, newer).difference().to_vec()
}

/// A title is no part of a wording. But a new one will be shown with the standing, so it is given too.
fn wording_versions(older: Revision, newer: Revision) -> Versions {
    Versions::new([older, newer].map(|claim| {
        let mut terms = terms(claim);
        if older.title != newer.title {
            terms.extend(claim.title.clone().map(|title| ("title".into(), title)));
        }
        written_out(claim, terms)
    }))
}

/// A claim's text, and then a line for each other part of its wording.
fn written_out(revision: Revision, terms: Vec<(String, String)>) -> String {
    let mut text = revision.body().trim().to_owned();
    if !terms.is_empty() {
        text.push('\n');
    }
    for (label, value) in terms {
        _ = write!(text, "\n{label}: {value}");
    }
    text
}

fn terms(revision: Revision) -> Vec<(String, String)> {
    let Some(claim) = revision.record().claim() else { return vec![] };
    let mut terms = vec![];
    if !claim.scope().is_single() {
        terms.push(("scope".into(), claim.scope().to_string()));
    }
    if let Some(bound) = &claim.bound {
        let value = format!("{} {} {}", dependency(revision, bound.on), bound.side, bound.written);
        terms.push(("bound".into(), value));
    }
    let mut texts = vec![revision.record().body()];
    for (name, text) in &claim.assumes {
        texts.push(text);
        terms.push((format!("assumes {name}"), text.clone()));
    }
    for assumed in &claim.assumed_claims {
        let mut value = dependency(revision, assumed.claim);
        if !assumed.narrows.is_single() {
            _ = write!(value, " for {}", assumed.narrows);
        }
        terms.push((format!("assumes {}", assumed.name), value));
    }
    let used = std::collections::BTreeSet::from_iter(claim.uses.iter().map(|&at| dependency(revision, at)));
    if !used.is_empty() {
        terms.push(("uses".into(), Vec::from_iter(used).join(" ")));
    }
    for (name, definition) in revision.macros().called_by(&texts) {
        terms.push((format!("macro {name}"), definition.into()));
    }
    for (path, digest) in revision.signed_attachments() {
        terms.push((format!("attachment {path}"), format!("hash {digest:.16}")));
    }
    terms
}

/// The first revision of the wording that is pinned, so that a new title over there is no difference here.
fn dependency(revision: Revision, at: Ref) -> String {
    let Some(pinned) = revision.follow(at) else {
        let citation = revision.record().citation(at);
        let pin = revision.entry().manifest().pins.get(&citation.written);
        return pin.map_or(citation.written.to_string(), |entry| {
            format!("{}@{entry:.12}", citation.reference.name)
        });
    };
    let first = pinned.ledger().get(pinned.wording().first());
    let is_one_of_two = first.namesakes().any(|other| other != first && other.number() == first.number());
    if is_one_of_two { first.exact() } else { numbered(first) }
}

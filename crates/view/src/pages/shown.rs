//! A record as it is shown, on its own page or inside another.

use cairn_core::ledger::Revision;
use cairn_core::record::{Content, Finding, Kind, Level, Method};
use serde::Serialize;

use super::link::unsealed_caution;
use super::{Body, Bounded, Catalogue, Facts, Shared, Signed, facts};
use crate::{Phrase, StandingCard, State, Text};

const MOST_JUDGMENTS: usize = 10;

/// Any record.
#[derive(Serialize)]
pub struct RecordCard {
    pub kind: Kind,
    pub noun: String,
    pub heading: Phrase,
    pub path: String,
    pub state: Option<State>,
    pub signed: Shared<Signed>,
    /// A context's, which are never shown apart from it.
    pub qualifications: Vec<Phrase>,
    pub body: Body,
    pub facts: Facts,
}

/// A claim's words, with all that qualifies them.
#[derive(Serialize)]
pub struct StatementCard {
    pub noun: String,
    pub title: Text,
    pub path: String,
    pub standing: StandingCard,
    pub assurance: Option<Level>,
    /// Whether that assurance rests on keys that models held.
    pub has_models: bool,
    /// The limits that are not its scope or its assumptions.
    pub caveat: Option<String>,
    pub scope: Option<Phrase>,
    pub assumes: Vec<(String, Phrase)>,
    pub body: Body,
}

impl<'a> Catalogue<'a> {
    pub(super) fn record_card(&self, record: Revision<'a>) -> Shared<RecordCard> {
        self.records.get(record.id().get(), || Shared::new(self.new_record_card(record)))
    }

    fn new_record_card(&self, record: Revision<'a>) -> RecordCard {
        let noun = self.noun(record);
        let heading = match (&record.title, record.evidence()) {
            (None, Some(_)) => noun.as_str().into(),
            (None, None) if record.rewording().is_some() => noun.as_str().into(),
            (Some(_), Some(_)) => Phrase::from(format!("{noun}: ")).and(self.title(record)),
            (_, None) => self.title(record).into(),
        };
        RecordCard {
            kind: record.kind(),
            noun,
            heading,
            path: self.path(record),
            state: if record.claim().is_some() {
                None
            } else {
                State::of(self.assessed, record).if_notable()
            },
            signed: self.signed(record.entry_index()),
            qualifications: facts::qualifications(self, record),
            body: self.printed_body(record),
            facts: facts::of(self, record),
        }
    }

    /// None unless the record is a claim.
    pub(super) fn statement(&self, claim: Revision<'a>) -> Option<Shared<StatementCard>> {
        self.statements.get(claim.id().get(), || self.new_statement(claim).map(Shared::new))
    }

    fn new_statement(&self, claim: Revision<'a>) -> Option<StatementCard> {
        let standing = StandingCard::of(self.assessed, claim)?;
        let mut cautions = standing.cautions();
        cautions.extend(unsealed_caution(claim).map(String::from));
        if let Some(pieces) = standing.holds_in_part() {
            cautions.push(format!("holds for {pieces}"));
        }
        let mut assumes = vec![];
        for (name, text) in &claim.claim()?.assumes {
            assumes.push((name.clone(), Text::of(claim, text).into()));
        }
        for assumed in claim.assumed_claims() {
            assumes.push((assumed.assumption?.name.clone(), facts::assumed_claim(self, assumed)));
        }
        Some(StatementCard {
            noun: self.noun(claim),
            title: self.title_after_noun(claim),
            path: self.path(claim),
            assurance: standing.assurance,
            has_models: !standing.models.is_empty(),
            caveat: (!cautions.is_empty()).then(|| cautions.join("; ")),
            scope: (!standing.scope.is_single()).then(|| Phrase::from(&standing.scope)),
            assumes,
            body: self.printed_body(claim),
            standing,
        })
    }

    /// For showing evidence inside another page. The evidence's own page leads to all of them.
    pub(super) fn some_judgments(&self, evidence: Revision<'a>) -> Bounded<Shared<RecordCard>> {
        let all = self.judgments(evidence);
        Bounded::new(
            &all,
            MOST_JUDGMENTS,
            || self.path(evidence),
            |judgment| Some(self.record_card(judgment)),
        )
    }

    /// What bears on evidence or a run: its reviews, verdicts and withdrawals, and challenges to its earlier
    /// revisions. Those that are current come first.
    pub(super) fn judgments(&self, record: Revision<'a>) -> Vec<Revision<'a>> {
        let mut all = Vec::from_iter(record.cited_in("evidence").chain(record.cited_in("of")));
        if record.takes_verdicts() {
            all.extend(self.assessed.judge(record).challenges);
        }
        all.sort_by_key(|&judgment| {
            let is_past = !self.assessed.authority.is_current(judgment);
            (is_past, judgment.entry_index(), judgment.verdict().is_some(), judgment)
        });
        all.dedup();
        all
    }

    /// "Lemma", "Proof", "Failed attempt", "Verdict".
    pub(super) fn noun(&self, record: Revision) -> String {
        let titled = self.assessed.titled(record).record();
        let called = titled.called.as_deref().filter(|called| !called.trim().is_empty());
        let word = match &titled.content {
            Content::Claim(claim) => {
                called.or(claim.form.as_deref()).filter(|form| !form.trim().is_empty()).unwrap_or("claim")
            }
            Content::Context(_) => called.unwrap_or("context"),
            Content::Evidence(evidence) if evidence.is_quoted_proof() => "proof",
            Content::Evidence(evidence) => evidence_noun(evidence.finding, evidence.method),
            Content::Rewording(_) if record.is_rename() => "rename",
            Content::Revoke(_) => "revocation",
            Content::Mission(_) => "mission record",
            _ => record.kind().as_str(),
        };
        let mut letters = word.trim().chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    }
}

fn evidence_noun(finding: Finding, method: Method) -> &'static str {
    match (finding, method) {
        (Finding::AttemptFailed, _) => "failed attempt",
        (Finding::Inconclusive, _) => "inconclusive search",
        (Finding::Holds, Method::Heuristic) => "heuristic",
        (Finding::Fails, Method::Heuristic) => "heuristic against",
        (Finding::Holds, Method::Proof) => "proof",
        (Finding::Holds, Method::Formal) => "formal proof",
        (Finding::Holds, Method::Computation) => "computation",
        (Finding::Holds, Method::Experiment) => "experiment",
        (Finding::Holds, Method::Source) => "cited source",
        (Finding::Fails, Method::Proof) => "refutation",
        (Finding::Fails, Method::Formal) => "formal refutation",
        (Finding::Fails, Method::Computation) => "refutation by computation",
        (Finding::Fails, Method::Experiment) => "refutation by experiment",
        (Finding::Fails, Method::Source) => "cited refutation",
    }
}

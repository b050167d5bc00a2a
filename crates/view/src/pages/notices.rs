//! What a reader must know before reading on.

use cairn_core::ledger::{Authorization, Mission, Revision};
use cairn_core::record::Decision;
use cairn_core::standing::{Assessed, EvidenceState, PremiseState, Standing};
use serde::Serialize;

use super::Catalogue;
use super::link::is_unsealed;
use crate::card::numbered;
use crate::standing::shown_standing;
use crate::{Phrase, RedactedCard, Span, Tone};

const MOST_REVISIONS: usize = 4;
const MOST_EVIDENCE: usize = 8;

#[derive(Serialize)]
pub struct Notice {
    pub tone: Tone,
    pub head: &'static str,
    pub text: Phrase,
}

impl Notice {
    pub(super) fn new(tone: Standing, head: &'static str, text: impl Into<Phrase>) -> Self {
        Self { tone: Tone(tone), head, text: text.into() }
    }
}

pub(super) fn of_record<'a>(catalogue: &Catalogue<'a>, record: Revision<'a>) -> Vec<Notice> {
    let assessed = catalogue.assessed;
    let mut notices = vec![];
    if is_unsealed(record) {
        let text = "This is a draft: nobody has signed it, and no build publishes it.";
        notices.push(Notice::new(Standing::Candidate, "Unsealed", text));
    }
    notices.extend(not_counted(catalogue, record));
    match record.claim().map(|_| shown_standing(assessed, record)) {
        Some(Standing::Refuted) => {
            let text = "Admitted evidence shows that this statement fails as it is written.";
            notices.push(Notice::new(Standing::Refuted, "Refuted", text));
        }
        Some(Standing::Contested) => {
            notices.push(Notice::new(Standing::Contested, "Contested", "Do not rely on this statement."));
        }
        _ => {}
    }
    if assessed.is_withdrawn(record) {
        let text = "It is kept for the record, and nothing can rest on it.";
        notices.push(Notice::new(Standing::Withdrawn, "Withdrawn", text));
    }
    notices.extend(fall(assessed, record));
    notices.extend(redacted(assessed, record));
    notices.extend(joined_to_newer(catalogue, record).or_else(|| other_revisions(catalogue, record)));
    notices
}

fn redacted(assessed: &Assessed, record: Revision) -> Option<Notice> {
    let files = RedactedCard::of_record(assessed, record);
    let text = Phrase::join(files.iter().map(RedactedCard::line), "; ");
    (!files.is_empty()).then(|| Notice::new(Standing::Open, "A file was redacted", text))
}

fn not_counted(catalogue: &Catalogue, record: Revision) -> Option<Notice> {
    let reason = match catalogue.assessed.authority.authorization(record) {
        Authorization::Counts | Authorization::Unsealed => return None,
        Authorization::Invalid => "It breaks a rule of the ledger.".into(),
        Authorization::Void(revocation) => Phrase::from("Its key was revoked by ")
            .and(catalogue.mention(record.ledger().get(revocation)))
            .and("."),
        Authorization::Lacks(_) => "Its key has not been granted the right to sign it.".into(),
    };
    Some(Notice::new(Standing::Unauthorized, "This record does not count", reason))
}

/// For whoever follows an old citation: a claim that is not decided, though evidence for it was once admitted.
fn fall<'a>(assessed: &'a Assessed, claim: Revision<'a>) -> Option<Notice> {
    if claim.claim().is_none() || assessed.standing(claim).is_decided() || assessed.is_withdrawn(claim) {
        return None;
    }
    let blockers = assessed.blocked_by(claim);
    let admits = |opinion: Revision| {
        assessed.authority.counts(opinion)
            && opinion.verdict().is_some_and(|verdict| verdict.decision == Decision::Admit)
    };
    let has_lapsed = |evidence: Revision| {
        let is_admitted =
            matches!(assessed.judge(evidence).state, EvidenceState::Effective | EvidenceState::Disputed);
        !is_admitted && evidence.cited_in("evidence").any(admits)
    };
    let mut lapsed =
        Vec::from_iter(assessed.evidence_on(claim).into_iter().filter(|&evidence| has_lapsed(evidence)));
    // Evidence whose own later revision is admitted has only been revised.
    let is_effective = |evidence| assessed.judge(evidence).state == EvidenceState::Effective;
    let is_on_claim = |evidence: &Revision| {
        evidence.object().is_some_and(|now| assessed.statement(now) == assessed.statement(claim))
    };
    lapsed.retain(|&evidence| !assessed.successors(evidence).filter(is_on_claim).any(is_effective));
    let has_moved_on = |&evidence: &Revision| {
        let mut addressed = assessed.successors(evidence).filter_map(Revision::object);
        !assessed.is_withdrawn(evidence)
            && addressed.any(|now| assessed.statement(now) != assessed.statement(claim))
    };
    let (head, text) = if blockers
        .iter()
        .any(|&premise| assessed.premise_state(premise) == PremiseState::Lost)
    {
        ("A premise has fallen", "Evidence that was admitted for this statement can no longer support it.")
    } else if !lapsed.is_empty() && lapsed.iter().all(has_moved_on) {
        ("Its evidence has moved to later words", "Nobody has vouched that those mean the same as these.")
    } else if !lapsed.is_empty() {
        ("This is not established", "Evidence that a verdict admitted does not stand now.")
    } else if !blockers.is_empty() {
        ("This is not established", "Its argument rests on claims that are not.")
    } else {
        return None;
    };
    Some(Notice::new(Standing::Conditional, head, text))
}

/// Leads on from a wording or a name that a rewording has replaced, without casting doubt on it.
fn joined_to_newer<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> Option<Notice> {
    let assessed = catalogue.assessed;
    claim.claim()?;
    let newest = assessed.newest_wording(claim);
    if newest.wording() == claim.wording() && assessed.renamed_by(claim).is_none()
        || assessed.is_listed(claim)
    {
        return None;
    }
    if assessed.is_reworded(claim) {
        let current = assessed.current_wordings(claim).pop()?;
        let text = Phrase::from("The newest has its own standing: ").and(catalogue.link(current));
        return Some(Notice::new(Standing::Conditional, "This is an earlier wording", text));
    }
    let head = if newest.name == claim.name { "This has been reworded" } else { "This has been renamed" };
    let label = Span::Code(if newest.name == claim.name { numbered(newest) } else { newest.to_string() });
    let text = Phrase::from("It is the same statement as ")
        .and(Phrase::link(catalogue.path(newest), label))
        .and(".");
    Some(Notice::new(Standing::Open, head, text))
}

fn other_revisions<'a>(catalogue: &Catalogue<'a>, record: Revision<'a>) -> Option<Notice> {
    let assessed = catalogue.assessed;
    let link = |other: Revision| {
        let link = catalogue.link_to(other);
        Phrase::link(link.path.clone(), format!("revision {}", other.number()))
            .and(" ")
            .and(link.badge.clone())
    };
    let others = assessed.successors(record).rev().filter(|&other| other != record);
    let others = Phrase::join(others.take(MOST_REVISIONS).map(link), ", ");
    if others.is_empty() {
        return None;
    }
    let (tone, head, lead) = if assessed.authority.is_current(record) {
        (Standing::Contested, "Forked", "Another revision is current too: ")
    } else if record.claim().is_some() && assessed.is_reworded(record) {
        (Standing::Conditional, "This is an earlier wording", "The newest has its own standing: ")
    } else {
        (Standing::Open, "This is not the current revision", "See ")
    };
    Some(Notice::new(tone, head, Phrase::from(lead).and(others)))
}

/// Of unadmitted evidence that would decide a claim.
pub(super) fn claimed_complete(catalogue: &Catalogue, evidence: &[Revision]) -> Vec<Notice> {
    if evidence.is_empty() {
        return vec![];
    }
    let links =
        Phrase::join(evidence.iter().take(MOST_EVIDENCE).map(|&evidence| catalogue.mention(evidence)), ", ");
    let text =
        Phrase::from("No verdict has admitted ").and(links).and(", and the standing does not reflect it.");
    vec![Notice::new(Standing::Candidate, "A complete result is claimed, and is unverified", text)]
}

pub(super) fn of_mission(catalogue: &Catalogue, mission: &Mission) -> Vec<Notice> {
    let assessed = catalogue.assessed;
    let mission_record = assessed.mission_record(mission);
    let mut notices = vec![];
    if assessed.successors(mission_record).nth(1).is_some() {
        let text = Phrase::from("Its ")
            .and(Phrase::link(catalogue.path(mission_record), "mission record"))
            .and(" has more than one current revision; the targets of all are shown.");
        notices.push(Notice::new(Standing::Contested, "Forked", text));
    }
    let targets = assessed.targets(mission);
    let is_decided =
        !targets.is_empty() && targets.iter().all(|&target| assessed.standing(target).is_decided());
    if is_decided && !assessed.is_settled(mission) {
        let level = assessed.settle_level(mission);
        let text = format!("Its targets are decided, but it asks for assurance at the level {level}.");
        notices.push(Notice::new(Standing::Conditional, "Not settled", text));
    }
    notices
}

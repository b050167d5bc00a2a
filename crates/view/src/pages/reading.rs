//! The whole argument for a target, each claim after those that it rests on.

use std::collections::BTreeMap;

use cairn_core::chain::Name;
use cairn_core::ledger::{Mission, Revision, RevisionId};
use cairn_core::standing::{Assessed, EvidenceState};
use cairn_diagnostic::Result;
use foldhash::HashSet;
use indexmap::IndexSet;
use serde::Serialize;

use super::lead_in::{LeadIns, rank};
use super::{Bounded, Catalogue, Emit, LeadIn, Link, PageCard, Pager, RecordCard, Shared, StatementCard};
use crate::evidence::defect;
use crate::explain::explain_to_a_stranger;
use crate::{Phrase, Share, Span, State, Text, address};

const STEPS_PER_PAGE: usize = 150;
const MOST_EVIDENCE: usize = 6;
/// Many targets over one long argument would repeat it for each. A mission's later targets get no reading once
/// its readings have this many steps, plus one for each of its records.
const SPARE_STEPS: usize = 5_000;

/// By target, the claims of its argument.
pub(super) type Readings<'a> = BTreeMap<RevisionId, Vec<Revision<'a>>>;

#[derive(Serialize)]
pub struct ReadingPage {
    pub target: Shared<Link>,
    /// Its own address, which is permanent.
    pub path: String,
    pub why: String,
    pub total: usize,
    pub tally: Vec<Share>,
    pub steps: Vec<ReadingStep>,
    pub pager: Pager,
}

#[derive(Serialize)]
pub struct ReadingStep {
    pub number: usize,
    /// The addresses of its claim's revisions. On this page, a link to one of them leads to the step.
    pub paths: Vec<String>,
    pub lead_in: Option<LeadIn>,
    pub claim: Shared<StatementCard>,
    pub evidence: Bounded<Shared<RecordCard>>,
    /// Where it does not stand: the proofs that were withdrawn or rejected, each with why.
    pub set_aside: Bounded<Phrase>,
    /// Why it is no finished step.
    pub gap: Option<String>,
}

/// Each target that has a reading, with the number of each of its pages.
pub(super) fn pages<'a>(catalogue: &Catalogue<'a>, mission: &'a Mission) -> Vec<(Revision<'a>, usize)> {
    let mut pages = vec![];
    for (&target, claims) in readings(catalogue, mission) {
        let target = catalogue.assessed.ledger.get(target);
        pages.extend((1..=claims.len().div_ceil(STEPS_PER_PAGE)).map(|number| (target, number)));
    }
    pages
}

pub(super) fn emit<'a>(
    catalogue: &Catalogue<'a>,
    target: Revision<'a>,
    number: usize,
    emit: Emit,
) -> Result<()> {
    let assessed = catalogue.assessed;
    let claims = &readings(catalogue, target.mission())[&target.id()];
    let stem = stem(catalogue, target);
    let target = assessed.as_now_worded(target);
    let shown = claims.iter().zip(1..).skip((number - 1) * STEPS_PER_PAGE).take(STEPS_PER_PAGE);
    let path = address::list(&stem, number);
    let mut lead_ins = LeadIns::new(catalogue);
    let page = ReadingPage {
        path: path.clone(),
        target: catalogue.link_to(target),
        why: explain_to_a_stranger(assessed, target),
        total: claims.len(),
        tally: Share::tally(assessed, claims.iter().copied()),
        steps: shown
            .filter_map(|(&claim, number)| step(catalogue, claim, number, lead_ins.of(claim)))
            .collect(),
        pager: Pager::of_list(&stem, number, claims.len().div_ceil(STEPS_PER_PAGE)),
    };
    emit(catalogue.page(target.mission(), path, PageCard::Reading(Box::new(page))))
}

fn step<'a>(
    catalogue: &Catalogue<'a>,
    claim: Revision<'a>,
    number: usize,
    lead_in: Option<LeadIn>,
) -> Option<ReadingStep> {
    let assessed = catalogue.assessed;
    let show = |evidence| Some(catalogue.record_card(evidence));
    let same = assessed.joined_revisions(claim).filter(|&same| assessed.authority.counts(same));
    let why_set_aside = |evidence| Some(why_set_aside(catalogue, evidence));
    Some(ReadingStep {
        number,
        paths: same.map(|same| catalogue.path(same)).collect(),
        lead_in,
        set_aside: Bounded::new(
            &set_aside(assessed, claim),
            MOST_EVIDENCE,
            || catalogue.path(claim),
            why_set_aside,
        ),
        claim: catalogue.statement(claim)?,
        evidence: Bounded::new(&support(assessed, claim), MOST_EVIDENCE, || catalogue.path(claim), show),
        gap: (!assessed.standing(claim).is_decided()).then(|| explain_to_a_stranger(assessed, claim)),
    })
}

pub(super) fn path<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> Option<String> {
    let (assessed, readings) = (catalogue.assessed, readings(catalogue, claim.mission()));
    let mut wordings = [claim]
        .into_iter()
        .chain(assessed.joined_revisions(claim))
        .map(|same| assessed.representative(same.wording()));
    let target = wordings.find(|target| readings.contains_key(&target.id()))?;
    Some(address::list(&stem(catalogue, target), 1))
}

/// After the first revision of the wording that was pinned, so that no later change moves it.
fn stem(catalogue: &Catalogue, target: Revision) -> String {
    let first = target.ledger().get(target.wording().first());
    catalogue.stem(target.mission(), &format!("read-{}", first.pinned()))
}

fn readings<'c, 'a>(catalogue: &'c Catalogue<'a>, mission: &'a Mission) -> &'c Readings<'a> {
    let assessed = catalogue.assessed;
    let index = catalogue.index.of(mission);
    index.readings.get_or_init(|| {
        let mut readings = Readings::new();
        let mut steps = 0;
        for target in ever_targeted(assessed, mission).into_iter().map(|id| assessed.ledger.get(id)) {
            if steps > SPARE_STEPS + index.newest.len() {
                break;
            }
            let claims = in_order(catalogue, assessed.as_now_worded(target));
            steps += claims.len();
            if claims.len() > 1 || !assessed.evidence_on(target).is_empty() {
                readings.insert(target.id(), claims);
            }
        }
        readings
    })
}

/// Each wording that a revision of the mission has pinned as a target, the latest first. Their addresses stay.
fn ever_targeted<'a>(assessed: &'a Assessed, mission: &'a Mission) -> IndexSet<RevisionId> {
    let mut targets = IndexSet::new();
    for record in assessed.ledger.named(mission, &Name::mission()).rev() {
        if let Some(fields) = record.record().mission_fields().filter(|_| assessed.authority.counts(record)) {
            targets.extend(
                record
                    .follow_all(&fields.targets)
                    .map(|target| assessed.representative(target.wording()).id()),
            );
        }
    }
    targets
}

/// The evidence that has been admitted or, where there is none, that waits for a verdict.
fn support<'a>(assessed: &'a Assessed, claim: Revision) -> Vec<Revision<'a>> {
    let in_state = |states: &[EvidenceState]| {
        let found = assessed.live_evidence(claim).filter(|(_, state)| states.contains(state));
        Vec::from_iter(found.map(|(evidence, _)| evidence))
    };
    let admitted = in_state(&[EvidenceState::Effective, EvidenceState::Disputed]);
    if admitted.is_empty() { in_state(&[EvidenceState::Unadmitted]) } else { admitted }
}

fn set_aside<'a>(assessed: &'a Assessed, claim: Revision<'a>) -> Vec<Revision<'a>> {
    if assessed.standing(claim).is_decided() {
        return vec![];
    }
    let has_fallen = |&evidence: &Revision| {
        let state = assessed.judge(evidence).state;
        matches!(state, EvidenceState::Withdrawn | EvidenceState::Rejected | EvidenceState::LostRun)
            && !assessed.authority.is_replaced(evidence)
    };
    assessed.evidence_on(claim).into_iter().filter(has_fallen).collect()
}

/// `Proof withdrawn`, and the reason that was given.
fn why_set_aside<'a>(catalogue: &Catalogue<'a>, evidence: Revision<'a>) -> Phrase {
    let assessed = catalogue.assessed;
    let link = Phrase::link(catalogue.path(evidence), catalogue.noun(evidence));
    let line = link.and(" ").and(State::of(assessed, evidence));
    let withdrawal = assessed.withdrawals(evidence).next();
    let rejection = || {
        let current = evidence.cited_in("evidence").filter(|&opinion| assessed.authority.is_current(opinion));
        current.filter(|opinion| opinion.verdict().is_some()).find(|&verdict| defect(verdict).is_some())
    };
    let Some(cause) = withdrawal.or_else(rejection) else { return line };
    let reason = defect(cause).unwrap_or(cause.record().body()).trim();
    let first_paragraph = reason.split("\n\n").next().unwrap_or(reason);
    line.and(" ").and(Span::Aside(Text::of(cause, first_paragraph).into()))
}

/// As its sections have them, where that keeps each claim after those that it rests on. The target is last.
fn in_order<'a>(catalogue: &Catalogue<'a>, target: Revision<'a>) -> Vec<Revision<'a>> {
    let mut claims = with_premises_first(catalogue.assessed, &[target]);
    let beneath = claims.len() - 1;
    if claims.iter().all(|&claim| rank(catalogue, target.mission(), claim).is_none()) {
        return claims;
    }
    // A claim that is in no section comes when it is first needed.
    claims[..beneath]
        .sort_by_cached_key(|&claim| rank(catalogue, target.mission(), claim).unwrap_or(usize::MAX));
    let mut claims = with_premises_first(catalogue.assessed, &claims);
    // A cycle through the target can have brought it forward.
    claims.sort_by_key(|&claim| catalogue.assessed.statement(claim) == catalogue.assessed.statement(target));
    claims
}

/// Each of these claims in turn, after all that it rests on.
fn with_premises_first<'a>(assessed: &'a Assessed, claims: &[Revision<'a>]) -> Vec<Revision<'a>> {
    enum Work<'a> {
        Open(Revision<'a>),
        /// All that it rests on has been placed.
        Place(Revision<'a>),
    }
    let mut order = vec![];
    let mut seen = HashSet::default();
    let mut work = Vec::from_iter(claims.iter().rev().copied().map(Work::Open));
    while let Some(next) = work.pop() {
        match next {
            Work::Place(claim) => order.push(claim),
            Work::Open(claim) if seen.insert(assessed.statement(claim)) => {
                work.push(Work::Place(claim));
                let premises =
                    [claim].into_iter().chain(support(assessed, claim)).flat_map(Revision::own_premises);
                let below = Vec::from_iter(premises.filter_map(|premise| premise.claim()));
                work.extend(
                    below.into_iter().rev().map(|premise| Work::Open(assessed.newest_wording(premise))),
                );
            }
            Work::Open(_) => {}
        }
    }
    order
}

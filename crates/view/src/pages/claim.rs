//! What a claim's page has beyond any record's: why it stands so, its evidence, and its neighbours.

use cairn_core::ledger::Revision;
use cairn_core::scope::Region;
use cairn_core::standing::{EvidenceState, Standing};
use foldhash::HashSet;
use serde::Serialize;

use super::formal::{self, FormalStatement};
use super::index::{distinct, premises};
use super::link::is_unsealed;
use super::lists::Overflow;
use super::notices::{self, Notice};
use super::{
    Bounded, BoundsTable, Catalogue, Coverage, Facts, Link, RecordCard, Shared, bounds, coverage, facts,
    reading,
};
use crate::explain::explain_to_a_stranger;
use crate::rewording::rewordings_of;
use crate::standing::{shown_standing, stands};
use crate::{Difference, Phrase, Span, StandingCard, Text};

const MOST_EVIDENCE: usize = 20;
const MOST_LISTED: usize = 8;
const MOST_NEIGHBOURS: usize = 30;

#[derive(Serialize)]
pub struct Argument {
    pub why: String,
    pub notices: Vec<Notice>,
    pub formal: Option<FormalStatement>,
    pub coverage: Option<Coverage>,
    /// For the definition of a number.
    pub bounds: Option<BoundsTable>,
    pub evidence: Bounded<Judged>,
    pub set_aside: Bounded<Judged>,
    /// Newest first.
    pub rewordings: Bounded<Judged>,
    /// The claim itself, between its premises and its users.
    pub centre: Shared<Link>,
    pub premises: Bounded<Shared<Link>>,
    pub users: Bounded<Shared<Link>>,
    /// Where the map shows it, from the mission's folder.
    pub map: Option<String>,
    pub reading: Option<String>,
    /// None for a draft.
    pub citation: Option<Citation>,
}

#[derive(Serialize)]
pub struct Judged {
    pub record: Shared<RecordCard>,
    pub judgments: Bounded<Shared<RecordCard>>,
}

/// What a bibliography says of a claim.
#[derive(Serialize)]
pub struct Citation {
    pub key: String,
    pub authors: Vec<Phrase>,
    pub title: Text,
    pub year: String,
    pub note: Phrase,
    pub path: String,
}

pub(super) fn argument<'a>(
    catalogue: &Catalogue<'a>,
    claim: Revision<'a>,
    overflow: &mut Overflow<'_, 'a>,
) -> Argument {
    let assessed = catalogue.assessed;
    let (evidence, set_aside) = evidence(catalogue, claim);
    let judged = |evidence| {
        Some(Judged {
            record: catalogue.record_card(evidence),
            judgments: catalogue.some_judgments(evidence),
        })
    };
    let link = |other| Some(catalogue.link_to(other));
    let rewordings = rewordings_of(assessed, claim);
    let premises = premises(assessed, claim);
    let is_mapped = catalogue.index.is_newest(claim) && !premises.is_empty();
    Argument {
        why: explain_to_a_stranger(assessed, claim),
        notices: notices::claimed_complete(catalogue, &assessed.claimed_complete(claim)),
        formal: formal::statement(catalogue, claim),
        coverage: coverage(catalogue, claim),
        bounds: bounds::of_quantity(catalogue, claim, overflow),
        evidence: overflow.cut("Evidence", &evidence, MOST_EVIDENCE, judged),
        set_aside: overflow.cut("Evidence set aside", &set_aside, MOST_EVIDENCE, judged),
        rewordings: Bounded::new(
            &rewordings,
            MOST_LISTED,
            || catalogue.path(rewordings[MOST_LISTED]),
            judged,
        ),
        centre: catalogue.link_to(claim),
        premises: overflow.cut("Premises", &premises, MOST_NEIGHBOURS, link),
        users: overflow.cut("Users", &catalogue.index.users(claim), MOST_NEIGHBOURS, link),
        map: is_mapped.then(|| format!("@map.html#{claim}")),
        reading: reading::path(catalogue, claim),
        citation: citation(catalogue, claim),
    }
}

/// The evidence that supports the claim or may yet, and the rest.
fn evidence<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> (Vec<Revision<'a>>, Vec<Revision<'a>>) {
    let assessed = catalogue.assessed;
    let mut all = assessed.evidence_on(claim);
    // What refutes it comes first, so that no bound on the list hides it.
    let witnesses = HashSet::from_iter(assessed.witnesses(claim).map(|(evidence, _)| evidence.id()));
    all.sort_by_cached_key(|&evidence| {
        (!witnesses.contains(&evidence.id()), assessed.judge(evidence).state, evidence)
    });
    all.into_iter().partition(|&evidence| is_in_play(assessed.judge(evidence).state))
}

/// Whether evidence in this state is admitted, or waits for a verdict.
pub(super) fn is_in_play(state: EvidenceState) -> bool {
    matches!(state, EvidenceState::Effective | EvidenceState::Disputed | EvidenceState::Unadmitted)
}

/// The particulars of why it stands so.
pub(super) fn grounds<'a>(
    catalogue: &Catalogue<'a>,
    claim: Revision<'a>,
    overflow: &mut Overflow<'_, 'a>,
) -> Facts {
    let assessed = catalogue.assessed;
    let mut grounds = summary(catalogue, claim);

    let blockers = assessed.blocked_by(claim);
    let blocking = distinct(assessed, blockers.iter().filter_map(|premise| premise.claim()));
    let absent = blockers.iter().filter(|premise| premise.claim().is_none()).take(MOST_LISTED);
    let absent = absent.map(|&premise| facts::premise(catalogue, premise));
    grounds.add("Waits on", overflow.links("Blockers", &blocking).values().chain(absent));

    let (first_open, has_more) = assessed.some_first_open(claim);
    let more = has_more.then(|| {
        Phrase::from("and more, which ").and(Span::Code(format!("cairn why {claim}"))).and(" lists")
    });
    grounds
        .add("First open dependencies", first_open.into_iter().map(|open| catalogue.link(open)).chain(more));

    grounds.add("Assumed by", overflow.links("Assumed by", &assessed.assumed_by(claim)).values());

    let withdrawals = assessed.joined_revisions(claim).flat_map(|same| same.cited_in("of"));
    let withdrawals =
        Vec::from_iter(withdrawals.filter(|&withdrawal| assessed.authority.is_current(withdrawal)));
    grounds.add("Withdrawal", overflow.links("Withdrawals", &withdrawals).values());

    let lingering = assessed.lingering_on(claim).into_iter().take(MOST_LISTED);
    grounds.add("Still counts in conflicts", lingering.map(|record| catalogue.link(record)));
    grounds.add(
        "The newest wording",
        Difference::since(assessed, claim).map(|since| Span::Difference(since.difference)),
    );

    let earlier = assessed.earlier(claim).into_iter().rev().take(MOST_LISTED);
    grounds.add("Earlier wordings", earlier.map(|earlier| catalogue.link(earlier)));
    grounds
}

/// What goes with the statement wherever it is the subject: where it holds, what refutes it, and what that leaves open.
pub(super) fn summary<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> Facts {
    let assessed = catalogue.assessed;
    let standing = shown_standing(assessed, claim);
    let mut summary = Facts::default();
    if standing == Standing::Unauthorized {
        return summary;
    }
    if !stands(standing) && claim.scope().is_some_and(|scope| !scope.is_single()) {
        let pieces = assessed.covered(claim);
        let more = (pieces.len() > MOST_LISTED).then(|| "and more".into());
        summary.add("Holds for", pieces.iter().take(MOST_LISTED).map(Phrase::from).chain(more));
    }

    let witnesses = Vec::from_iter(assessed.witnesses(claim).take(MOST_LISTED).map(|(evidence, _)| evidence));
    summary.add("Refuted by", witnesses.iter().map(|&evidence| catalogue.link(evidence)));
    let mut left_open = vec![];
    for witness in witnesses {
        let texts = witness.record().evidence().into_iter().flat_map(|evidence| &evidence.leaves_open);
        left_open.extend(texts.map(|text| Text::of(witness, text)));
    }
    summary.add("Left open", left_open);

    let replicas = assessed.differing_replicas(claim);
    summary.add(
        "Replicas that differ",
        replicas.into_iter().take(MOST_LISTED).map(|replica| catalogue.link(replica)),
    );

    let models = assessed.models_behind(claim);
    let more =
        (models.len() > MOST_LISTED).then(|| format!("and {} more", models.len() - MOST_LISTED).into());
    let keys =
        models.map(|(mission, key)| catalogue.key_link(&assessed.ledger.missions()[mission.get()], key));
    let keys = Phrase::join(keys.take(MOST_LISTED).chain(more), ", ");
    summary.add("Models behind it", (!keys.is_empty()).then_some(keys));
    summary
}

fn coverage(catalogue: &Catalogue, claim: Revision) -> Option<Coverage> {
    let assessed = catalogue.assessed;
    let scope = claim.claim()?.scope();
    if scope.is_single() || shown_standing(assessed, claim) == Standing::Unauthorized {
        return None;
    }
    let witnesses = Vec::from_iter(assessed.witnesses(claim).map(|(_, scope)| scope));
    coverage::picture(scope, &Region::from_iter(&assessed.covered(claim)), &witnesses)
}

fn citation(catalogue: &Catalogue, claim: Revision) -> Option<Citation> {
    if is_unsealed(claim) {
        return None;
    }
    let standing = StandingCard::of(catalogue.assessed, claim)?.in_words();
    let mission_title = catalogue.title(catalogue.assessed.mission_record(claim.mission()));
    let attribution = catalogue.assessed.attribution(claim);
    let mut authors =
        Vec::from_iter(attribution.authors.iter().map(|person| Phrase::from(person.to_string())));
    if authors.is_empty() {
        authors.push(Phrase::from("Contributors to ").and(mission_title));
    }
    Some(Citation {
        key: format!("{}:{}:{}", claim.mission().name, claim.name, claim.entry().id().short()),
        authors,
        title: catalogue.title(claim),
        year: attribution.date.year().to_string(),
        note: Phrase::from(format!("{} {}; ", catalogue.noun(claim), claim.exact()))
            .and(standing)
            .and(" when cited"),
        path: catalogue.permanent(claim),
    })
}

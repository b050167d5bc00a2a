//! A mission's page: what it is after, how far it has come, and what is left.

use cairn_core::ledger::{Mission, Revision};
use cairn_core::record::{Content, Kind};
use cairn_core::standing::Standing;
use cairn_diagnostic::Result;
use foldhash::HashSet;
use serde::Serialize;

use super::history::Event;
use super::index::distinct;
use super::lists::Overflow;
use super::notices::{self, Notice};
use super::{
    Body, Bounded, BoundsTable, Catalogue, Emit, Facts, PageCard, RecordCard, Shared, StatementCard, bounds,
    claim, contents, credits, facts, reading, unused,
};
use crate::explain::explain_to_a_stranger;
use crate::{Phrase, Share, Span, address};

const MOST_CARDS: usize = 12;
const MOST_TARGETS: usize = 30;
const MOST_CHANGES: usize = 10;
/// Of those, how many may be claims that are merely new.
const MOST_NEW: usize = 4;
const MOST_KEYS: usize = 200;

#[derive(Serialize)]
pub struct MissionPage {
    pub objective: Body,
    pub settled: bool,
    pub notices: Vec<Notice>,
    pub tally: Vec<Share>,
    /// Where reading starts.
    pub contents: Option<String>,
    pub bounds: Bounded<BoundsTable>,
    pub targets: Bounded<Featured>,
    /// Where there are no targets, the results that nothing else uses.
    pub unused: Bounded<Phrase>,
    pub first_open: Bounded<Shared<StatementCard>>,
    /// The first open dependencies in missions that the ledger lacks.
    pub absent: Vec<Phrase>,
    pub sections: Vec<(&'static str, Bounded<Shared<RecordCard>>)>,
    pub refuted: Bounded<Featured>,
    pub changes: Vec<Phrase>,
    pub tags: Bounded<Phrase>,
    pub checkpoints: Bounded<Shared<RecordCard>>,
    pub facts: Facts,
    pub set_aside: Bounded<Phrase>,
}

/// A claim with why it stands so.
#[derive(Serialize)]
pub struct Featured {
    pub claim: Shared<StatementCard>,
    pub why: String,
    pub notices: Vec<Notice>,
    pub facts: Facts,
    pub reading: Option<String>,
}

pub(super) fn emit<'a>(catalogue: &Catalogue<'a>, mission: &'a Mission, emit: Emit) -> Result<()> {
    let assessed = catalogue.assessed;
    let mission_record = assessed.mission_record(mission);
    let targets = assessed.targets(mission);
    let mut overflow = Overflow::new(catalogue, mission_record, catalogue.stem(mission, "list-"));
    let featured = |claim| featured(catalogue, claim);
    let card = |record| Some(catalogue.record_card(record));

    let open = assessed.first_open(targets.iter().copied());
    let absent = open.iter().filter(|premise| premise.claim().is_none()).take(MOST_CARDS);
    let open_here = distinct(assessed, open.iter().filter_map(|premise| premise.claim()));
    let checkpoints = Vec::from_iter(assessed.current(mission, Kind::Checkpoint).rev());
    let set_aside =
        assessed.ledger.records_of(mission).rev().filter(|&record| is_set_aside(catalogue, record));
    let unused = if targets.is_empty() { unused::results(catalogue, mission) } else { vec![] };

    let page = MissionPage {
        objective: catalogue.body(mission_record),
        settled: assessed.is_settled(mission),
        notices: notices::of_mission(catalogue, mission),
        tally: tally(catalogue, mission),
        contents: contents::start(catalogue, mission).map(|start| catalogue.path(start)),
        bounds: bounds::of_mission(catalogue, mission, &mut overflow),
        targets: overflow.cut("Targets", &targets, MOST_TARGETS, featured),
        unused: overflow.links("Unused results", &unused),
        first_open: overflow
            .cut("First open dependencies", &open_here, MOST_CARDS, |claim| catalogue.statement(claim)),
        absent: absent.map(|&premise| facts::premise(catalogue, premise)).collect(),
        sections: direction(catalogue, mission)
            .map(|(heading, records)| (heading, overflow.cut(heading, &records, MOST_CARDS, card)))
            .into(),
        refuted: overflow.cut("Refuted", &refuted(catalogue, mission, &targets), MOST_CARDS, featured),
        changes: changes(catalogue, mission),
        tags: contents::tags(catalogue, mission),
        checkpoints: overflow.cut("Checkpoints", &checkpoints, MOST_CARDS, card),
        facts: particulars(catalogue, mission, &mut overflow),
        set_aside: overflow.links("Set aside", &Vec::from_iter(set_aside)),
    };
    let path = address::mission(catalogue.folder(mission));
    emit(catalogue.page(mission, path, PageCard::Mission(Box::new(page))))?;
    overflow.emit(emit)
}

fn featured<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> Option<Featured> {
    let assessed = catalogue.assessed;
    let mut facts = claim::summary(catalogue, claim);
    if assessed.is_reworded(claim) {
        facts.add(
            "Reworded as",
            assessed.current_wordings(claim).into_iter().map(|newer| catalogue.link(newer)),
        );
    }
    Some(Featured {
        claim: catalogue.statement(claim)?,
        why: explain_to_a_stranger(assessed, claim),
        notices: notices::claimed_complete(catalogue, &assessed.awaited(claim)),
        facts,
        reading: reading::path(catalogue, claim),
    })
}

/// How many of its claims have each standing.
pub(super) fn tally(catalogue: &Catalogue, mission: &Mission) -> Vec<Share> {
    Share::tally(catalogue.assessed, catalogue.index.of(mission).claims())
}

/// The records that say where the work is going, under their headings.
fn direction<'a>(catalogue: &Catalogue<'a>, mission: &'a Mission) -> [(&'static str, Vec<Revision<'a>>); 3] {
    let current = |kind| catalogue.assessed.current(mission, kind);
    let exposed =
        current(Kind::Context).filter(|record| record.context().is_some_and(|context| context.exposed));
    let mut branches = Vec::from_iter(current(Kind::Branch).rev());
    branches.sort_by_key(|record| record.branch().map(|branch| branch.state));
    [
        ("Strategy", current(Kind::Strategy).rev().collect()),
        ("Context", exposed.collect()),
        ("Branches", branches),
    ]
}

/// Newest first, and without the targets, which are shown anyway.
fn refuted<'a>(catalogue: &Catalogue<'a>, mission: &'a Mission, targets: &[Revision]) -> Vec<Revision<'a>> {
    let assessed = catalogue.assessed;
    let aimed_at = HashSet::from_iter(targets.iter().map(|&target| assessed.statement(target)));
    let refuted = assessed.ledger.records_of(mission).rev().filter(|&record| {
        record.claim().is_some()
            && assessed.standing(record) == Standing::Refuted
            && !aimed_at.contains(&assessed.statement(record))
    });
    distinct(assessed, refuted)
}

fn is_set_aside(catalogue: &Catalogue, record: Revision) -> bool {
    let assessed = catalogue.assessed;
    match &record.content {
        _ if !assessed.authority.counts(record) => true,
        _ if assessed.authority.is_replaced(record) => false,
        Content::Evidence(_) | Content::Rewording(_) => !claim::is_in_play(assessed.judge(record).state),
        _ => assessed.is_withdrawn(record),
    }
}

fn changes(catalogue: &Catalogue, mission: &Mission) -> Vec<Phrase> {
    let mut rows = vec![];
    let mut new_claims = 0;
    for event in
        catalogue.history().events.iter().filter(|event| event.claim.mission().index == mission.index)
    {
        if event.before.is_none() {
            new_claims += 1;
        }
        if event.before.is_some() || new_claims <= MOST_NEW {
            rows.push(change(catalogue, event));
        }
        if rows.len() == MOST_CHANGES {
            break;
        }
    }
    rows
}

fn change(catalogue: &Catalogue, event: &Event) -> Phrase {
    let when = if event.first == event.last { " on " } else { " by " };
    let date = Phrase::link(catalogue.log_path(event.last), catalogue.date(event.last));
    catalogue.link(event.claim).and(Span::Break).and(Span::Aside(event.describe().and(when).and(date)))
}

fn particulars<'a>(
    catalogue: &Catalogue<'a>,
    mission: &'a Mission,
    overflow: &mut Overflow<'_, 'a>,
) -> Facts {
    let assessed = catalogue.assessed;
    let mission_record = assessed.mission_record(mission);
    let mut facts = Facts::default();

    let keys = assessed.authority.keys(mission).take(MOST_KEYS);
    facts.add("Keys", [Phrase::join(keys.map(|(key, _)| catalogue.key_link(mission, key)), ", ")]);

    facts.add("Credits", [Phrase::link(credits::path(catalogue, mission), "Who did what")]);
    let continued = assessed.with_continued(mission).into_iter().skip(1);
    let link = |older| {
        Phrase::link(
            address::mission(catalogue.folder(older)),
            catalogue.title(assessed.mission_record(older)),
        )
    };
    facts.add(
        "Continues",
        continued.map(|older| link(older).and(" ").and(Span::Code(older.name.to_string()))),
    );

    let rules = Phrase::from("A verdict needs the ")
        .and(Phrase::link(format!("{}#assurance", address::LEGEND), "level"))
        .and(format!(
            " {}; a target is settled at {}.",
            assessed.admission(mission),
            assessed.settle_level(mission)
        ));
    facts.add("Rules", [rules, Phrase::link(catalogue.path(mission_record), "The mission record")]);

    let kinds = [
        (Kind::Context, "All contexts"),
        (Kind::Technique, "Techniques"),
        (Kind::Run, "Runs"),
        (Kind::Comment, "Comments"),
        (Kind::Withdrawal, "Withdrawals"),
        (Kind::Grant, "Grants"),
        (Kind::Revoke, "Revocations"),
    ];
    let mut lists = vec![];
    for (kind, heading) in kinds {
        let newest = catalogue.index.of(mission).newest.iter().copied();
        let all = Vec::from_iter(newest.filter(|record| record.kind() == kind));
        if !all.is_empty() {
            lists.push(Phrase::link(overflow.page(heading, &all), heading).and(format!(" ({})", all.len())));
        }
    }
    facts.add("Lists", (!lists.is_empty()).then(|| Phrase::join(lists, ", ")));
    facts.add("Licence", mission_record.mission_fields().and_then(|fields| fields.license.as_deref()));
    facts.add("Identity", [Span::Code(mission.id.to_string())]);
    facts
}

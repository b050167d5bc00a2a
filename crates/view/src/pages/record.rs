//! The page of one revision. That of a name's newest revision is also the name's page.

use cairn_core::ledger::Revision;
use cairn_core::record::Reach;
use cairn_diagnostic::Result;
use foldhash::HashSet;
use serde::Serialize;

use super::link::is_unsealed;
use super::lists::Overflow;
use super::notices::{self, Notice};
use super::part::topic;
use super::{
    Argument, Bounded, BranchRuns, Catalogue, Emit, Facts, Link, PageCard, RecordCard, RunCard, Shared,
    Signed, StatementCard, branch, claim, contents, facts, formal, run,
};
use crate::comment::conversation;
use crate::wording::{Versions, revision_versions};
use crate::{Card, Phrase, address};

/// Revisions that are listed on each side of the one shown.
const NEAR_REVISIONS: usize = 4;
/// A longer statement is linked to, not repeated on the page of each piece of its evidence.
const LONGEST_REPEATED: usize = 16 * 1024;
const MOST_EMBEDDED: usize = 300;
const MOST_JUDGMENTS: usize = 30;
const MOST_COMMENTS: usize = 100;

#[derive(Serialize)]
pub struct RecordPage {
    pub heading: Phrase,
    pub reference: String,
    pub notices: Vec<Notice>,
    pub record: Shared<RecordCard>,
    /// For a context: the claims that it mentions on lines of their own, which are shown in full.
    pub embedded: Vec<(Shared<Link>, Shared<StatementCard>)>,
    /// The record itself, or the claim that it is evidence for.
    pub claim: Option<Shared<StatementCard>>,
    pub about: Facts,
    pub judgments: Option<Bounded<Shared<RecordCard>>>,
    pub comments: Bounded<CommentRow>,
    pub related: Vec<(&'static str, Bounded<Phrase>)>,
    pub revisions: Option<Bounded<RevisionRow>>,
    pub tags: Vec<Phrase>,
    pub label: Option<String>,
    /// None for a draft.
    pub permanent: Option<String>,
    /// For a claim.
    pub argument: Option<Argument>,
    pub run: Option<RunCard>,
    /// For a branch.
    pub runs: Option<BranchRuns>,
}

#[derive(Serialize)]
pub struct CommentRow {
    /// 0 unless it is a reply.
    pub depth: usize,
    /// What opens a thread is on, unless that is the very revision of the page.
    pub on: Option<Phrase>,
    pub record: Shared<RecordCard>,
}

#[derive(Serialize)]
pub struct RevisionRow {
    pub number: u32,
    pub path: String,
    pub is_shown: bool,
    pub badge: Phrase,
    pub signed: Shared<Signed>,
    /// The revision that it replaces, and itself.
    pub versions: Shared<Versions>,
}

/// A record that the preview shows as if it were sealed.
#[derive(Serialize)]
pub struct Draft {
    pub name: String,
    pub path: String,
}

impl Catalogue<'_> {
    pub fn drafts(&self) -> Vec<Draft> {
        let ledger = &self.assessed.ledger;
        let draft = |record: Revision| Draft {
            name: record.to_string(),
            path: address::newest(self.folder(record.mission()), &record.name),
        };
        ledger.revisions().filter(|&record| is_unsealed(record)).map(draft).collect()
    }
}

pub(super) fn emit<'a>(catalogue: &Catalogue<'a>, record: Revision<'a>, emit: Emit) -> Result<()> {
    let permanent = catalogue.permanent(record);
    let is_claim = record.claim().is_some();
    // Revisions that are one wording have the same lists, so one of them emits those for all.
    let owner = if is_claim { catalogue.assessed.representative(record.wording()) } else { record };
    let mut overflow = Overflow::new(catalogue, owner, address::beside(&catalogue.permanent(owner)));
    let stated = stated_claim(record);
    let card = RecordPage {
        heading: heading(catalogue, record),
        reference: if record.number() > 1 {
            format!("{record}@{}", record.number())
        } else {
            record.to_string()
        },
        notices: notices::of_record(catalogue, record),
        record: catalogue.record_card(record),
        embedded: embedded(catalogue, record),
        claim: stated.and_then(|claim| catalogue.statement(claim)),
        about: if is_claim {
            claim::grounds(catalogue, record, &mut overflow)
        } else {
            about(catalogue, record, stated, &mut overflow)
        },
        judgments: (!is_claim).then(|| {
            let show = |judgment| Some(catalogue.record_card(judgment));
            overflow.cut("Judgments", &catalogue.judgments(record), MOST_JUDGMENTS, show)
        }),
        comments: comments(catalogue, record, &mut overflow),
        related: related(catalogue, record, &mut overflow),
        revisions: revisions(catalogue, record),
        tags: contents::tag_links(catalogue, record),
        label: record.label.clone(),
        permanent: (!is_unsealed(record)).then(|| permanent.clone()),
        argument: is_claim.then(|| claim::argument(catalogue, record, &mut overflow)),
        run: run::card(catalogue, record),
        runs: branch::runs(catalogue, record),
    };
    let mut page = catalogue.page(record.mission(), permanent, PageCard::Record(Box::new(card)));
    page.alias = catalogue.index.is_newest(record).then(|| catalogue.path(record));
    emit(page)?;
    if record == owner { overflow.emit(emit) } else { Ok(()) }
}

/// The claim whose statement the record's page shows.
fn stated_claim(record: Revision<'_>) -> Option<Revision<'_>> {
    if record.claim().is_some() {
        return Some(record);
    }
    record.evidence()?;
    record.object().filter(|claim| claim.body().len() <= LONGEST_REPEATED)
}

/// A record with no title of its own is called after what it is about.
fn heading(catalogue: &Catalogue, record: Revision) -> Phrase {
    let Some(object) = record.object().filter(|_| record.title.is_none()) else {
        return catalogue.title(record).into();
    };
    let noun = catalogue.noun(record);
    if record.review().is_some() || record.verdict().is_some() {
        Phrase::from(format!("{noun} on {}: ", object.kind())).and(catalogue.title(topic(record)))
    } else {
        Phrase::from(format!("{noun}: ")).and(catalogue.title(object))
    }
}

fn embedded<'a>(
    catalogue: &Catalogue<'a>,
    context: Revision<'a>,
) -> Vec<(Shared<Link>, Shared<StatementCard>)> {
    let embed = |written| {
        let statement = catalogue.statement(catalogue.assessed.mention(context, written)?)?;
        Some((catalogue.mentioned(context, written)?, statement))
    };
    contents::mentioned_alone(context).filter_map(embed).take(MOST_EMBEDDED).collect()
}

fn comments<'a>(
    catalogue: &Catalogue<'a>,
    record: Revision<'a>,
    overflow: &mut Overflow<'_, 'a>,
) -> Bounded<CommentRow> {
    // A thread is shown whole under what it is about. The page of each comment in it would only repeat the rest.
    let all = if record.comment().is_some() {
        catalogue.assessed.comments_on(record).into_iter().map(|reply| (0, reply)).collect()
    } else {
        conversation(catalogue.assessed, record)
    };
    let row = |(depth, comment): (usize, Revision<'a>)| {
        let subject = comment.object().filter(|&subject| depth == 0 && subject != record);
        let link =
            |subject| Phrase::link(catalogue.path(subject), Card::of(catalogue.assessed, subject).name);
        Some(CommentRow { depth, on: subject.map(link), record: catalogue.record_card(comment) })
    };
    let whole_list = || overflow.page("Comments", &Vec::from_iter(all.iter().map(|&(_, comment)| comment)));
    Bounded::new(&all, MOST_COMMENTS, whole_list, row)
}

/// What a record is about, and what uses it.
fn about<'a>(
    catalogue: &Catalogue<'a>,
    record: Revision<'a>,
    stated: Option<Revision>,
    overflow: &mut Overflow<'_, 'a>,
) -> Facts {
    let mut about = Facts::default();
    formal::add_declarations(&mut about, catalogue.assessed, record);
    let objects = std::iter::successors(record.object(), |object| object.object()).take(2);
    for object in objects.filter(|&object| Some(object) != stated) {
        about.add(if object.claim().is_some() { "Claim" } else { "About" }, [catalogue.link(object)]);
    }
    // Fields pin one revision, but a branch or a context is the same thing in all of them.
    let mut revisions = vec![record];
    if catalogue.index.is_newest(record) {
        revisions.extend(record.namesakes().filter(|other| other.line() == record.line()));
    }
    let mut users = vec![];
    for (user, at) in revisions.into_iter().flat_map(Revision::cited_by) {
        let slot = user.citation(at).slot;
        let is_shown_elsewhere = slot.reach == Reach::Aside || ["evidence", "of", "on"].contains(&slot.field);
        if !is_shown_elsewhere && catalogue.index.is_newest(user) {
            users.push(user);
        }
    }
    users.sort_unstable();
    users.dedup();
    about.add("Named by", overflow.links("Named by", &users).values());
    about
}

/// What the record is tied to without relying on it, or being relied on.
fn related<'a>(
    catalogue: &Catalogue<'a>,
    record: Revision<'a>,
    overflow: &mut Overflow<'_, 'a>,
) -> Vec<(&'static str, Bounded<Phrase>)> {
    let mut related = vec![];
    for (label, references) in [("Background", &record.background), ("Suggested by", &record.recognizes)] {
        let links = references.iter().map(|&reference| facts::cited(catalogue, record, reference));
        related.push((label, Bounded::whole(links.collect())));
    }
    let same = if record.claim().is_some() { Vec::from_iter(record.restatements()) } else { vec![record] };
    let citing = |field| {
        let users = same.iter().flat_map(|same| same.cited_in(field));
        Vec::from_iter(users.filter(|&user| catalogue.index.is_newest(user)))
    };
    // A proof that mentions its premise is listed as resting on it.
    let relying = HashSet::from_iter(citing("relies_on").into_iter().map(Revision::id));
    let mentions = catalogue
        .index
        .mentions(record)
        .filter(|user| user.evidence().is_none() || !relying.contains(&user.id()));
    let others = [
        ("Background to", citing("background")),
        ("It suggested", citing("recognizes")),
        ("Mentioned in", mentions.collect()),
    ];
    for (label, records) in others {
        related.push((label, overflow.links(label, &records)));
    }
    related.retain(|(_, list)| !list.items.is_empty());
    related
}

/// The nearest revisions of its name, newest first.
fn revisions<'a>(catalogue: &Catalogue<'a>, record: Revision<'a>) -> Option<Bounded<RevisionRow>> {
    record.namesakes().nth(1)?;
    let all = Vec::from_iter(record.namesakes().rev());
    let from = all.iter().position(|&other| other == record)?.saturating_sub(NEAR_REVISIONS);
    let most = 2 * NEAR_REVISIONS + 1;
    let row = |other: Revision| {
        let versions = || {
            let replaced = other.revises().next_back();
            Shared::new(replaced.map(|old| revision_versions(old, other)).unwrap_or_default())
        };
        Some(RevisionRow {
            number: other.number(),
            path: catalogue.permanent(other),
            is_shown: other == record,
            badge: catalogue.link_to(other).badge.clone(),
            signed: catalogue.signed(other.entry_index()),
            versions: catalogue.versions.get(other.id().get(), versions),
        })
    };
    Some(Bounded::new(&all[from..], most, || catalogue.path(all[from + most]), row))
}

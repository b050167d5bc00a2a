//! Search over the newest revisions. The site answers from an index of the same terms, in the same order.

mod excerpt;
mod query;
mod rank;
mod searchable;
mod symbols;
mod terms;

use cairn_core::ledger::{Mission, Revision};
use cairn_core::record::run::{STDIN, STDOUT};
use cairn_core::standing::Assessed;
use rayon::prelude::*;
use serde::Serialize;

use query::Query;
pub use query::can_be_misspelt;
use rank::Postings;
pub use searchable::Searchable;

use crate::Card;

/// The attachments of a run that are searched: what it printed, and the script or cells that it was given.
pub(crate) const STREAMS: [&str; 2] = [STDOUT, STDIN];

/// Gives the bytes of a record's attachment.
pub type ReadAttachment<'a> = dyn Fn(Revision, &str) -> Option<Vec<u8>> + Sync + 'a;

/// The records that answer a query, best first. A hit's card is made when it is asked for.
pub struct Hits<'a> {
    assessed: &'a Assessed,
    read: &'a ReadAttachment<'a>,
    query: Query,
    pub records: Vec<Revision<'a>>,
}

#[derive(Serialize)]
pub struct HitCard {
    #[serde(flatten)]
    pub card: Card,
    pub excerpt: String,
    /// A part of a statement can say more than the whole, so this must be said with it.
    pub excerpt_is_cut: bool,
}

impl HitCard {
    pub fn excerpt_in_words(&self) -> String {
        let caution =
            if self.excerpt_is_cut && self.card.claim.is_some() { " (part of the statement)" } else { "" };
        format!("{}{caution}", self.excerpt)
    }
}

impl<'a> Hits<'a> {
    /// A query that starts with `mission/` is for that mission, and one that ends in `@2` is for any revision.
    pub fn of(
        assessed: &'a Assessed,
        mission: Option<&Mission>,
        typed: &str,
        read: &'a ReadAttachment<'a>,
    ) -> Self {
        let (named_mission, typed) = split_reference(assessed, typed);
        let mut hits = Self { assessed, read, query: Query::new(typed), records: vec![] };

        let records = searched_records(assessed);
        let weigh = |&record: &Revision| {
            let mut weights = vec![];
            let keep = |term: &str, weight| weights.push((term.to_owned(), weight));
            hits.searchable(record).each_weight(|term| hits.query.concerns(term), keep);
            weights
        };
        let weights: Vec<_> = records.par_iter().map(weigh).collect();
        let mut postings = Postings::default();
        for (number, weights) in weights.into_iter().enumerate() {
            for (term, weight) in weights {
                postings.entry(term).or_default().push((number, weight));
            }
        }
        let kinds: Vec<_> = records.iter().map(|record| record.kind()).collect();
        hits.records =
            rank::rank(&hits.query, &postings, &kinds).into_iter().map(|number| records[number]).collect();
        for mission in mission.into_iter().chain(named_mission) {
            hits.records.retain(|record| record.mission().index == mission.index);
        }
        hits
    }

    pub fn card(&self, record: Revision) -> HitCard {
        let is_match =
            |term: &str| self.query.words.iter().any(|word| !word.is_optional && word.likeness(term) > 0.0);
        let (excerpt, excerpt_is_cut) = excerpt::excerpt(&self.searchable(record).text(), is_match);
        HitCard { card: Card::of(self.assessed, record), excerpt, excerpt_is_cut }
    }

    fn searchable(&self, record: Revision) -> Searchable {
        let mut searchable = Searchable::of(self.assessed, record);
        for stream in STREAMS {
            let is_attached = record.run().is_some() && record.attachments().any(|(path, _)| path == stream);
            if is_attached && let Some(bytes) = (self.read)(record, stream) {
                searchable.add_stream(&bytes);
            }
        }
        searchable
    }
}

/// The newest revisions of each name, oldest first.
pub(crate) fn searched_records(assessed: &Assessed) -> Vec<Revision<'_>> {
    let is_newest = |&record: &Revision| {
        assessed.authority.is_current(record)
            || assessed.newest(record.mission(), &record.name).contains(&record)
    };
    let unreplaced = assessed.ledger.revisions().filter(|&record| !assessed.authority.is_replaced(record));
    unreplaced.filter(is_newest).collect()
}

fn split_reference<'a, 't>(assessed: &'a Assessed, typed: &'t str) -> (Option<&'a Mission>, &'t str) {
    let typed = typed.trim();
    let typed = match typed.rsplit_once('@') {
        Some((name, revision)) if revision.bytes().all(|byte| byte.is_ascii_hexdigit()) => name,
        _ => typed,
    };
    let Some((start, rest)) = typed.split_once('/') else { return (None, typed) };
    match assessed.ledger.missions().iter().find(|mission| mission.name.eq_ignore_ascii_case(start)) {
        Some(mission) => (Some(mission), rest),
        None => (None, typed),
    }
}

//! The site, divided into parts whose pages are made independently, in any order and on any thread.

use std::collections::BTreeMap;

use cairn_core::ledger::{Mission, Revision};
use cairn_diagnostic::Result;

use super::{
    Attachment, Catalogue, Emit, Page, PageCard, RecordKey, SearchDocuments, contents, credits, feed, front,
    keys, log, map, mission, reading, record, sitemap,
};
use crate::{Status, address};

/// Records that share a part also share their rendered text, which is dropped after it.
const RECORDS_PER_PART: usize = 96;

pub struct Part<'a>(Pages<'a>);

enum Pages<'a> {
    Records(Vec<Revision<'a>>),
    Mission(&'a Mission),
    Claims(&'a Mission),
    Keys(&'a Mission),
    Credits(&'a Mission),
    /// One page, by its number.
    Log(&'a Mission, usize),
    /// One page of a target's argument, by its number.
    Reading(Revision<'a>, usize),
    /// Of one mission, or of the whole ledger.
    Map(Option<&'a Mission>),
    Search,
    Front,
    Feed,
    Status,
    Sitemap,
    Assets,
    Attachment(Attachment),
    Bundle(Revision<'a>),
}

impl<'a> Catalogue<'a> {
    pub fn parts(&self) -> Vec<Part<'a>> {
        // Found now: a thread that began this inside a part could steal another part that waits for it.
        self.history();
        let ledger = &*self.assessed.ledger;
        let mut parts = vec![
            Pages::Search,
            Pages::Map(None),
            Pages::Front,
            Pages::Feed,
            Pages::Status,
            Pages::Sitemap,
            Pages::Assets,
        ];
        parts.extend(self.attachments().into_values().map(Pages::Attachment));
        parts.extend(self.offered_checkpoints().map(Pages::Bundle));
        // A mission's parts stay together, so that two threads seldom create files in one folder.
        for mission in ledger.missions() {
            parts.extend([
                Pages::Mission(mission),
                Pages::Claims(mission),
                Pages::Keys(mission),
                Pages::Credits(mission),
                Pages::Map(Some(mission)),
            ]);
            parts.extend(log_parts(mission));
            parts.extend(self.reading_parts(mission));
            let mut records = Vec::from_iter(ledger.records_of(mission));
            records.sort_by_cached_key(|&record| topic(record).wording());
            parts.extend(records.chunks(RECORDS_PER_PART).map(|records| Pages::Records(records.into())));
        }
        parts.into_iter().map(Part).collect()
    }

    /// The parts that may hold `path`.
    pub fn parts_at(&self, path: &str) -> Vec<Part<'a>> {
        let parts = match path.split_once('/') {
            None if path.starts_with("sitemap") => vec![Pages::Sitemap],
            None if path == address::NO_JEKYLL => vec![Pages::Assets],
            None => vec![Pages::Front],
            Some((address::OWN, file)) => Vec::from_iter(self.own_part_at(path, file)),
            Some((folder, file)) => match self.assessed.ledger.mission(folder.trim_end_matches('@')) {
                Some(mission) => self.mission_parts_at(mission, path, file),
                None => vec![],
            },
        };
        parts.into_iter().map(Part).collect()
    }

    fn own_part_at(&self, path: &str, file: &str) -> Option<Pages<'a>> {
        Some(match file {
            _ if file.starts_with("files/") => Pages::Attachment(self.attachments().remove(path)?),
            _ if file.starts_with("search/") || file == "search.html" => Pages::Search,
            _ if file.starts_with("map/") || file == "map.html" => Pages::Map(None),
            _ if path == address::FEED => Pages::Feed,
            _ if path == address::STATUS => Pages::Status,
            _ if file.ends_with(".html") => Pages::Front,
            _ => Pages::Assets,
        })
    }

    fn mission_parts_at(&self, mission: &'a Mission, path: &str, file: &str) -> Vec<Pages<'a>> {
        if file.ends_with(".zip") {
            let checkpoints =
                self.offered_checkpoints().filter(|&checkpoint| self.bundle_path(checkpoint) == path);
            return checkpoints.map(Pages::Bundle).collect();
        }
        let (stem, _) = file.split_once(['-', '.']).unwrap_or((file, ""));
        match stem.strip_prefix('@').and_then(|stem| stem.split('@').next()) {
            Some("list") => vec![Pages::Mission(mission)],
            Some("claims" | "tag") => vec![Pages::Claims(mission)],
            Some("key") => vec![Pages::Keys(mission)],
            Some("credits") => vec![Pages::Credits(mission)],
            Some("log") => log_parts(mission).collect(),
            Some("read") => self.reading_parts(mission).collect(),
            Some("map") => vec![Pages::Map(Some(mission))],
            Some(_) => vec![],
            None if file == "index.html" => vec![Pages::Mission(mission)],
            None => vec![Pages::Records(self.records_at(mission, path, file))],
        }
    }

    /// The revision whose page this is or, for one of a page's long lists, every revision of its name.
    fn records_at(&self, mission: &'a Mission, path: &str, file: &str) -> Vec<Revision<'a>> {
        let name = file.strip_suffix(".html").and_then(|stem| stem.split('@').next()?.parse().ok());
        let all = Vec::from_iter(name.iter().flat_map(|name| self.assessed.ledger.named(mission, name)));
        match all.iter().find(|&&record| self.path(record) == path || self.permanent(record) == path) {
            Some(&record) => vec![record],
            None => all,
        }
    }

    /// The folder that has all of the part's pages, if they are one mission's.
    pub fn folder_of(&self, part: &Part<'a>) -> Option<&str> {
        let mission = match part.0 {
            Pages::Records(ref records) => records.first()?.mission(),
            Pages::Reading(target, _) => target.mission(),
            Pages::Mission(mission)
            | Pages::Claims(mission)
            | Pages::Keys(mission)
            | Pages::Credits(mission)
            | Pages::Log(mission, _)
            | Pages::Map(Some(mission)) => mission,
            _ => return None,
        };
        Some(self.folder(mission))
    }

    /// Makes the part's cards, one at a time.
    pub fn emit<'c>(&'c self, part: &Part<'a>, emit: Emit<'_, 'c>) -> Result<()> {
        match part.0 {
            Pages::Records(ref records) => {
                records.iter().try_for_each(|&record| record::emit(self, record, emit))
            }
            Pages::Mission(mission) => mission::emit(self, mission, emit),
            Pages::Claims(mission) => contents::emit(self, mission, emit),
            Pages::Keys(mission) => keys::emit(self, mission, emit),
            Pages::Credits(mission) => credits::emit(self, mission, emit),
            Pages::Log(mission, number) => log::emit(self, mission, number, emit),
            Pages::Reading(target, number) => reading::emit(self, target, number, emit),
            Pages::Map(mission) => map::emit(self, mission, emit),
            Pages::Search => {
                emit(Page::of_ledger(address::SEARCH, PageCard::Search(SearchDocuments::new(self))))
            }
            Pages::Front => front::emit(self, emit),
            Pages::Feed => emit(Page::of_ledger(address::FEED, PageCard::Feed(feed::card(self)))),
            Pages::Status => {
                let status = Status::of(self.assessed, self.assessed.ledger.missions());
                emit(Page::of_ledger(address::STATUS, PageCard::Status(status)))
            }
            Pages::Sitemap => sitemap::emit(self, emit),
            Pages::Assets => emit(Page::of_ledger(address::OWN, PageCard::Assets)),
            Pages::Attachment(ref file) => {
                emit(Page::of_ledger(&file.path, PageCard::Attachment(file.clone())))
            }
            Pages::Bundle(checkpoint) => emit(Page::of_ledger(
                self.bundle_path(checkpoint),
                PageCard::Bundle(RecordKey(checkpoint.id())),
            )),
        }
    }

    fn reading_parts(&self, mission: &'a Mission) -> impl Iterator<Item = Pages<'a>> {
        reading::pages(self, mission).into_iter().map(|(target, number)| Pages::Reading(target, number))
    }

    /// By address, so that equal attachments are one file.
    fn attachments(&self) -> BTreeMap<String, Attachment> {
        let ledger = &*self.assessed.ledger;
        let mut attachments = BTreeMap::new();
        for entry in ledger.chain.indices() {
            // Most entries have none, and this is quicker than asking each of their records.
            if !ledger.chain[entry].manifest().files.iter().any(|(path, _)| path.contains('/')) {
                continue;
            }
            for record in ledger.records_in(entry) {
                let files = record.attachments().map(|(name, hash)| Attachment::of(record, name, hash));
                attachments.extend(files.map(|file| (file.path.clone(), file)));
            }
        }
        attachments
    }

    fn offered_checkpoints(&self) -> impl Iterator<Item = Revision<'a>> {
        self.bundles.iter().map(|&id| self.assessed.ledger.get(id))
    }

    pub(super) fn bundle_path(&self, checkpoint: Revision) -> String {
        address::bundle(&self.permanent(checkpoint))
    }
}

fn log_parts(mission: &Mission) -> impl Iterator<Item = Pages<'_>> {
    (1..=log::page_count(mission)).map(move |number| Pages::Log(mission, number))
}

/// The claim that evidence, or a judgment of it, is about. Any other record is its own topic.
pub(super) fn topic(record: Revision) -> Revision {
    std::iter::successors(Some(record), |record| record.object()).take(3).last().unwrap_or(record)
}

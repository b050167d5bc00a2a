//! How a record is named and linked to. A link to a claim carries its standing, with all that limits it.

use cairn_core::chain::{EntryIndex, PublicKey};
use cairn_core::ledger::{Mission, Revision};
use serde::Serialize;

use super::log::ENTRIES_PER_PAGE;
use super::{Catalogue, Shared};
use crate::{Phrase, Signer, Span, StandingCard, State, Text, Tone, address};

#[derive(Clone, Serialize)]
pub struct Link {
    pub path: String,
    pub title: Text,
    /// Only a claim has one.
    pub tone: Option<Tone>,
    /// A claim's standing with its limits, or another record's state if that is worth saying.
    pub badge: Phrase,
}

/// Who signed an entry.
#[derive(Serialize)]
pub struct Signed {
    pub signer: Signer,
    pub key_path: String,
    pub date: String,
    pub log_path: String,
    pub unsealed: bool,
}

/// What each of a mission's pages knows of it.
#[derive(Serialize)]
pub struct MissionHeading {
    pub name: String,
    pub title: Text,
    pub path: String,
}

impl Catalogue<'_> {
    pub(super) fn folder(&self, mission: &Mission) -> &str {
        &self.index.of(mission).folder
    }

    /// The start of the address of one of a mission's own pages.
    pub(super) fn stem(&self, mission: &Mission, page: &str) -> String {
        [self.folder(mission), "/@", page].concat()
    }

    pub(super) fn permanent(&self, record: Revision) -> String {
        address::revision(self.folder(record.mission()), &record.name, record.entry().id())
    }

    /// The plainest address that shows this revision.
    pub(super) fn path(&self, record: Revision) -> String {
        if self.index.is_newest(record) {
            address::newest(self.folder(record.mission()), &record.name)
        } else {
            self.permanent(record)
        }
    }

    pub(super) fn link_to(&self, record: Revision) -> Shared<Link> {
        self.links.get(record.id().get(), || Shared::new(self.new_link(record)))
    }

    fn new_link(&self, record: Revision) -> Link {
        let claim = StandingCard::of(self.assessed, record);
        let badge = match &claim {
            Some(claim) => claim.badge(unsealed_caution(record)),
            None => State::of(self.assessed, record).if_notable().map(Phrase::from).unwrap_or_default(),
        };
        Link {
            path: self.path(record),
            title: self.title(record),
            tone: claim.map(|claim| claim.tone()),
            badge,
        }
    }

    /// A link with its badge.
    pub(super) fn link(&self, record: Revision) -> Phrase {
        Span::Record(self.link_to(record)).into()
    }

    /// A link in running text.
    pub(super) fn mention(&self, record: Revision) -> Phrase {
        Span::Mention(self.link_to(record)).into()
    }

    pub(super) fn key_stem(&self, mission: &Mission, key: &PublicKey) -> String {
        let known = self.index.of(mission).key_stems.get(key).cloned();
        known.unwrap_or_else(|| address::key_stem(self.folder(mission), key))
    }

    pub(super) fn key_link(&self, mission: &Mission, key: &PublicKey) -> Phrase {
        let path = address::list(&self.key_stem(mission, key), 1);
        Phrase::link(path, Signer::of(self.assessed, mission, key).to_string())
    }

    pub(super) fn log_path(&self, entry: EntryIndex) -> String {
        let ledger = &self.assessed.ledger;
        let mission = ledger.mission_of(entry);
        let page = mission.entries.partition_point(|&earlier| earlier < entry) / ENTRIES_PER_PAGE + 1;
        format!("{}@{page}.html#{}", self.stem(mission, "log"), ledger.chain[entry].id().short())
    }

    pub(super) fn signed(&self, index: EntryIndex) -> Shared<Signed> {
        self.signatures.get(index.get(), || Shared::new(self.new_signed(index)))
    }

    fn new_signed(&self, index: EntryIndex) -> Signed {
        let mission = self.assessed.ledger.mission_of(index);
        let entry = &self.assessed.ledger.chain[index];
        let key = &entry.manifest().author;
        Signed {
            signer: Signer::of(self.assessed, mission, key),
            key_path: address::list(&self.key_stem(mission, key), 1),
            date: self.date(index),
            log_path: self.log_path(index),
            unsealed: entry.signature().is_none(),
        }
    }

    pub(super) fn date(&self, entry: EntryIndex) -> String {
        self.assessed.ledger.chain[entry].manifest().time.strftime("%F").to_string()
    }

    pub(super) fn heading(&self, mission: &Mission) -> MissionHeading {
        MissionHeading {
            name: mission.name.to_string(),
            title: self.title(self.assessed.mission_record(mission)),
            path: address::mission(self.folder(mission)),
        }
    }
}

/// Whether it is only a draft, which the preview shows as if it were sealed.
pub(super) fn is_unsealed(record: Revision) -> bool {
    record.entry().signature().is_none()
}

pub(super) fn unsealed_caution(record: Revision) -> Option<&'static str> {
    is_unsealed(record).then_some("an unsealed draft")
}

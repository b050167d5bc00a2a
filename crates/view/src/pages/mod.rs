//! A card for each page of the site. A page depends on its card and the templates, and on nothing else.
//!
//! A [`Catalogue`] divides the site into [`Part`]s, and makes the cards of one part when it is asked for them.

mod bounds;
mod branch;
mod bundle;
mod claim;
mod contents;
mod coverage;
mod credits;
mod facts;
mod feed;
mod fingerprint;
mod formal;
mod front;
mod history;
mod index;
mod keys;
mod lead_in;
mod link;
mod lists;
mod log;
mod map;
mod mission;
mod notices;
pub mod paper;
mod part;
mod prose;
mod reading;
mod record;
mod run;
mod search;
mod shared;
mod shown;
mod sitemap;
mod titles;
mod unused;

use std::sync::OnceLock;

use cairn_core::ledger::{Mission, RevisionId};
use cairn_core::standing::Assessed;
use cairn_diagnostic::Result;
use serde::Serialize;

pub use bounds::{BoundRow, BoundsTable, Plot, PlotLine, PlotPoint};
pub use branch::{BranchRun, BranchRuns};
pub use claim::{Argument, Citation, Judged};
pub use coverage::{Cell as CoverageCell, Coverage};
pub use facts::{Fact, Facts};
pub use feed::{Feed, FeedEntry};
pub use fingerprint::Fingerprint;
pub use formal::{FormalStatement, ShownDeclaration};
pub use front::{FrontPage, MissionSummary};
pub use lead_in::LeadIn;
pub use link::{Link, MissionHeading, Signed};
pub use lists::{Bounded, ListPage, Pager};
pub use log::{LogPage, LogRow};
pub use map::{MapNode, MapPage};
pub use mission::{Featured, MissionPage};
pub use notices::Notice;
pub use part::Part;
pub use prose::{Attachment, Body, FormulaPlace, RecordKey};
pub use reading::{ReadingPage, ReadingStep};
pub use record::{CommentRow, Draft, RecordPage, RevisionRow};
pub use run::{RunCard, RunFile, RunFiles, RunStream, RunsOfHolder};
pub use search::{SearchDocument, SearchDocuments};
pub use shared::Shared;
pub use shown::{RecordCard, StatementCard};
pub use sitemap::Sitemap;

use crate::Status;
use crate::wording::Versions;
use history::History;
use index::Index;
use shared::Recent;

/// The pages of one ledger.
pub struct Catalogue<'a> {
    assessed: &'a Assessed,
    /// The checkpoints that can be downloaded.
    bundles: Vec<RevisionId>,
    index: Index<'a>,
    history: OnceLock<History<'a>>,
    links: Recent<Shared<Link>>,
    signatures: Recent<Shared<Signed>>,
    records: Recent<Shared<RecordCard>>,
    statements: Recent<Option<Shared<StatementCard>>>,
    /// By the newer of the two.
    versions: Recent<Shared<Versions>>,
}

/// What is published at one address.
#[derive(Serialize)]
pub struct Page<'a> {
    /// From the site's root.
    pub path: String,
    /// A second address with the same bytes.
    pub alias: Option<String>,
    /// None for the ledger's own pages.
    pub mission: Option<MissionHeading>,
    pub card: PageCard<'a>,
}

#[derive(Serialize)]
pub enum PageCard<'a> {
    Record(Box<RecordPage>),
    Mission(Box<MissionPage>),
    List(ListPage),
    Log(LogPage),
    Reading(Box<ReadingPage>),
    Front(FrontPage),
    Legend,
    Map(MapPage),
    MapData(Vec<MapNode>),
    Search(SearchDocuments<'a>),
    Feed(Feed),
    Sitemap(Sitemap),
    Status(Status<'a>),
    /// The theme's files, which lie beside the path.
    Assets,
    Attachment(Attachment),
    Bundle(RecordKey),
}

/// Is given each page of a part, as soon as its card is made.
pub type Emit<'e, 'c> = &'e mut dyn FnMut(Page<'c>) -> Result<()>;

impl<'a> Catalogue<'a> {
    pub fn new(assessed: &'a Assessed, bundles: Vec<RevisionId>) -> Self {
        const RECENT: usize = 256;
        Self {
            assessed,
            bundles,
            index: Index::new(assessed),
            history: OnceLock::new(),
            // A link is small, and any page may have it.
            links: Recent::with_places(assessed.ledger.size()),
            signatures: Recent::with_places(RECENT),
            records: Recent::with_places(RECENT),
            statements: Recent::with_places(RECENT),
            versions: Recent::with_places(RECENT),
        }
    }

    fn history(&self) -> &History<'a> {
        self.history.get_or_init(|| History::recent(self.assessed))
    }

    fn page<'c>(&self, mission: &Mission, path: String, card: PageCard<'c>) -> Page<'c> {
        Page { path, alias: None, mission: Some(self.heading(mission)), card }
    }
}

impl<'c> Page<'c> {
    fn of_ledger(path: impl Into<String>, card: PageCard<'c>) -> Self {
        Self { path: path.into(), alias: None, mission: None, card }
    }
}

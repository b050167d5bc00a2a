//! The front page, and the legend.

use cairn_core::ledger::Mission;
use cairn_diagnostic::Result;
use serde::Serialize;

use super::{Catalogue, Emit, Link, MissionHeading, Page, PageCard, Pager, Shared, mission};
use crate::{Share, address};

const MISSIONS_PER_PAGE: usize = 100;
const MOST_TARGETS: usize = 6;

#[derive(Serialize)]
pub struct FrontPage {
    pub missions: Vec<MissionSummary>,
    pub pager: Pager,
}

#[derive(Serialize)]
pub struct MissionSummary {
    pub heading: MissionHeading,
    pub settled: bool,
    pub targets: Vec<Shared<Link>>,
    /// How many targets are left out.
    pub more: usize,
    pub tally: Vec<Share>,
}

pub(super) fn emit(catalogue: &Catalogue, emit: Emit) -> Result<()> {
    let missions = catalogue.assessed.ledger.missions();
    let count = missions.len().div_ceil(MISSIONS_PER_PAGE).max(1);
    let path = |page| if page == 1 { address::FRONT_PAGE.into() } else { address::list("@/missions", page) };
    for number in 1..=count {
        let shown = missions.chunks(MISSIONS_PER_PAGE).nth(number - 1).unwrap_or_default();
        let page = FrontPage {
            missions: shown.iter().map(|mission| summary(catalogue, mission)).collect(),
            pager: Pager::new(number, count, path),
        };
        emit(Page::of_ledger(path(number), PageCard::Front(page)))?;
    }
    emit(Page::of_ledger(address::LEGEND, PageCard::Legend))
}

fn summary(catalogue: &Catalogue, mission: &Mission) -> MissionSummary {
    let targets = catalogue.assessed.targets(mission);
    MissionSummary {
        heading: catalogue.heading(mission),
        settled: catalogue.assessed.is_settled(mission),
        targets: targets.iter().take(MOST_TARGETS).map(|&claim| catalogue.link_to(claim)).collect(),
        more: targets.len().saturating_sub(MOST_TARGETS),
        tally: mission::tally(catalogue, mission),
    }
}

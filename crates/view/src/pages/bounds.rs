//! The table of a number's best bounds, and the plot of how they came about.

use cairn_core::ledger::{Mission, Revision};
use cairn_core::record::Side;
use cairn_core::scope::Number;
use serde::Serialize;

use super::lists::Overflow;
use super::{Bounded, Catalogue, Link, Shared};
use crate::bounds::{BoundCard, Leader, Table, best_elsewhere};
use crate::{Phrase, Text};

const MOST_ROWS: usize = 30;
const MOST_TABLES: usize = 12;
const MOST_LINES: usize = 6;
const MOST_POINTS: usize = 200;
/// Values that span at least this many powers of ten get a logarithmic axis.
const LOGARITHMIC_FROM: f64 = 2.0;

#[derive(Serialize)]
pub struct BoundsTable {
    pub quantity: Shared<Link>,
    pub best: Bounded<BoundRow>,
    /// Those that would be better, but are not established.
    pub claimed: Bounded<BoundRow>,
    /// What other missions have shown. Only the number's own page has these, the earlier bounds and the plot.
    pub elsewhere: Bounded<BoundRow>,
    /// Those that were once the best, newest first.
    pub earlier: Bounded<BoundRow>,
    pub plot: Option<Plot>,
}

#[derive(Serialize)]
pub struct BoundRow {
    /// `≤ 246`.
    pub inequality: String,
    /// What it assumes.
    pub conditions: Vec<Phrase>,
    pub claim: Phrase,
    pub authors: Vec<String>,
    pub date: String,
}

/// Each coordinate is between 0 and 1, from the earliest time and from the least value.
#[derive(Serialize)]
pub struct Plot {
    pub is_logarithmic: bool,
    pub lines: Vec<PlotLine>,
}

#[derive(Serialize)]
pub struct PlotLine {
    /// `at most, assuming eh`.
    pub label: String,
    pub is_conditional: bool,
    /// Oldest first.
    pub points: Vec<PlotPoint>,
}

#[derive(Serialize)]
pub struct PlotPoint {
    pub x: f64,
    pub y: f64,
    pub value: String,
    pub date: String,
}

/// For a number's own page. None for any other claim.
pub(super) fn of_quantity<'a>(
    catalogue: &Catalogue<'a>,
    quantity: Revision<'a>,
    overflow: &mut Overflow<'_, 'a>,
) -> Option<BoundsTable> {
    let assessed = catalogue.assessed;
    if !quantity.claim()?.is_definition() || assessed.bounds_on(quantity).is_empty() {
        return None;
    }
    let table = Table::of(assessed, quantity.mission(), quantity);
    let lines = Vec::from_iter(table.progress().into_values());
    let best = table.best();
    let mut earlier = Vec::from_iter(lines.iter().flatten().filter(|leader| !best.contains(&leader.claim)));
    earlier.sort_by_key(|leader| leader.time);
    let earlier = Vec::from_iter(earlier.into_iter().rev().map(|leader| leader.claim));
    let mut rows = |heading, claims: &[Revision<'a>]| {
        overflow.cut(heading, claims, MOST_ROWS, |claim| row(catalogue, claim))
    };
    Some(BoundsTable {
        quantity: catalogue.link_to(quantity),
        best: rows("Best bounds", &best),
        claimed: rows("Claimed bounds", &table.claimed()),
        elsewhere: rows("Bounds elsewhere", &best_elsewhere(assessed, quantity)),
        earlier: rows("Earlier bounds", &earlier),
        plot: plot(&lines),
    })
}

/// For a mission's page: the numbers that have a bound to show.
pub(super) fn of_mission<'a>(
    catalogue: &Catalogue<'a>,
    mission: &'a Mission,
    overflow: &mut Overflow<'_, 'a>,
) -> Bounded<BoundsTable> {
    let mut tables = Table::all(catalogue.assessed, mission);
    tables.retain(|table| !table.best().is_empty() || !table.claimed().is_empty());
    let quantities = Vec::from_iter(tables.iter().map(|table| table.quantity));
    overflow.cut("Bounded numbers", &quantities, MOST_TABLES, |quantity| {
        let table = tables.iter().find(|table| table.quantity == quantity)?;
        let rows = |claims: &[Revision<'a>]| {
            Bounded::new(claims, MOST_ROWS, || catalogue.path(quantity), |claim| row(catalogue, claim))
        };
        Some(BoundsTable {
            quantity: catalogue.link_to(quantity),
            best: rows(&table.best()),
            claimed: rows(&table.claimed()),
            elsewhere: rows(&[]),
            earlier: rows(&[]),
            plot: None,
        })
    })
}

fn row<'a>(catalogue: &Catalogue<'a>, claim: Revision<'a>) -> Option<BoundRow> {
    let card = BoundCard::of(catalogue.assessed, claim)?;
    let mut conditions = vec![];
    for (_, text) in &claim.claim()?.assumes {
        conditions.push(Text::of(claim, text).into());
    }
    for assumed in claim.assumed_claims() {
        let name = assumed.claim().map_or_else(|| assumed.name().into(), |other| catalogue.mention(other));
        conditions.push(match assumed.narrows() {
            Some(scope) => name.and(" for ").and(scope),
            None => name,
        });
    }
    Some(BoundRow {
        inequality: card.inequality,
        conditions,
        claim: catalogue.link(claim),
        authors: card.authors,
        date: card.date.to_string(),
    })
}

/// It has only the sides on which some bound has been improved. None if there is none.
fn plot(lines: &[Vec<Leader>]) -> Option<Plot> {
    let improved_sides = Vec::from_iter(lines.iter().filter_map(|line| Some(line.get(1)?.bound.side)));
    let lines =
        lines.iter().filter(|line| line.iter().all(|leader| improved_sides.contains(&leader.bound.side)));
    let lines =
        Vec::from_iter(lines.take(MOST_LINES).map(|line| &line[line.len().saturating_sub(MOST_POINTS)..]));
    let leaders = || lines.iter().copied().flatten();
    let logarithms: Option<Vec<f64>> = leaders().map(|leader| leader.bound.value.log10()).collect();
    let is_logarithmic = logarithms.is_some_and(|all| Axis::over(all).length >= LOGARITHMIC_FROM);
    let height =
        |value: &Number| value.log10().filter(|_| is_logarithmic).unwrap_or_else(|| value.approximate());
    let values = Axis::over(leaders().map(|leader| height(&leader.bound.value)));
    let times = Axis::over(leaders().map(|leader| leader.time as f64));
    if !values.length.is_normal() {
        return None;
    }
    let line = |leaders: &[Leader]| {
        let point = |(step, leader): (usize, &Leader)| PlotPoint {
            // Bounds that were all sealed at once are spread out by their order.
            x: if times.length > 0.0 {
                times.place(leader.time as f64)
            } else {
                step as f64 / leaders.len() as f64
            },
            y: values.place(height(&leader.bound.value)),
            value: leader.bound.written.clone(),
            date: leader.date.to_string(),
        };
        let last = leaders.last()?;
        let mut label = String::from(if last.bound.side == Side::AtMost { "at most" } else { "at least" });
        if last.claim.assumes_anything() {
            label += &format!(", assuming {}", last.claim.assumed_names().join(", "));
        }
        let points = leaders.iter().enumerate().map(point).collect();
        Some(PlotLine { label, is_conditional: last.claim.assumes_anything(), points })
    };
    Some(Plot { is_logarithmic, lines: lines.iter().copied().filter_map(line).collect() })
}

struct Axis {
    start: f64,
    length: f64,
}

impl Axis {
    fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let mut start = f64::INFINITY;
        let mut end = f64::NEG_INFINITY;
        for value in values {
            start = start.min(value);
            end = end.max(value);
        }
        Self { start, length: end - start }
    }

    /// Rounded, so that every machine builds the same bytes.
    fn place(&self, value: f64) -> f64 {
        ((value - self.start) / self.length * 1000.0).round() / 1000.0
    }
}

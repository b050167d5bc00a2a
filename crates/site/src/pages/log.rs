//! `log.html`.

use cairn_view::pages::LogPage;
use serde::Serialize;
use tera::Value;

use crate::html::{Html, TO_ROOT};
use crate::renderer::{List, Pager, Renderer};

#[derive(Serialize)]
pub struct Variables<'c> {
    title: &'static str,
    entries: Vec<Entry<'c>>,
    pages: Pager,
}

#[derive(Serialize)]
struct Entry<'c> {
    short: &'c str,
    message: &'c str,
    signed: Value,
    time: &'c str,
    parents: &'c [String],
    records: List<Html>,
    signature: Option<&'c str>,
    commands: &'c str,
}

pub fn variables<'c>(renderer: &Renderer, card: &'c LogPage) -> Variables<'c> {
    let entries = card.entries.iter().map(|row| Entry {
        short: &row.short,
        message: &row.message,
        signed: renderer.signed(&row.signed),
        time: &row.time,
        parents: &row.parents,
        records: renderer.links(&row.records),
        signature: row.signature.as_deref(),
        commands: &row.commands,
    });
    Variables { title: "Log", entries: entries.collect(), pages: Pager::of(&card.pager, TO_ROOT) }
}

//! A function for each kind of page, from its card to what its template gets.

mod bounds;
mod claim;
mod feed;
mod formal;
mod front;
mod list;
mod log;
mod mission;
mod notebook;
mod plot;
mod reading;
mod record;
mod run;
mod table;

use cairn_diagnostic::{OrFail, Result};
use cairn_view::pages::{Fingerprint, Page, PageCard};
use serde::Serialize;
use serde_json::json;
use tera::{Context, Value};

use crate::html::href;
use crate::renderer::Renderer;
use crate::{Destination, File, map, search};

pub use run::as_on_a_screen;

pub fn write(renderer: &Renderer, page: &Page, destination: Destination) -> Result<()> {
    let options = &renderer.site.options;
    let source = source(renderer, page);
    if source.is_some_and(destination.keep) {
        return Ok(());
    }
    let bytes = match &page.card {
        PageCard::Record(card) => {
            let template = if card.argument.is_some() { "claim.html" } else { "record.html" };
            render(renderer, page, template, record::context(renderer, card)?)?
        }
        PageCard::Mission(card) => fill(renderer, page, "mission.html", mission::variables(renderer, card))?,
        PageCard::List(card) => fill(renderer, page, "list.html", list::variables(renderer, card))?,
        PageCard::Log(card) => fill(renderer, page, "log.html", log::variables(renderer, card))?,
        PageCard::Reading(card) => fill(renderer, page, "reading.html", reading::variables(renderer, card))?,
        PageCard::Front(card) => fill(renderer, page, "index.html", front::variables(renderer, card))?,
        PageCard::Legend => fill(renderer, page, "legend.html", json!({ "title": "Legend" }))?,
        PageCard::Map(card) => {
            let title = page
                .mission
                .as_ref()
                .map_or(options.title.into(), |mission| renderer.plain_text(&mission.title));
            fill(renderer, page, "map.html", json!({ "title": title, "data": href(&card.data) }))?
        }
        PageCard::MapData(nodes) => map::script(renderer, nodes).into(),
        PageCard::Search(documents) => {
            search::write(renderer.site, documents, destination)?;
            fill(renderer, page, "search.html", json!({ "title": "Search" }))?
        }
        PageCard::Feed(card) => fill(renderer, page, "feed.xml", feed::variables(renderer, card))?,
        PageCard::Sitemap(card) => fill(renderer, page, "sitemap.xml", card)?,
        PageCard::Status(status) => serde_json::to_vec(status).or_fail("write", &page.path)?,
        PageCard::Assets => return options.theme.write_assets(destination.put),
        PageCard::Attachment(file) => (options.read_attachment)(file)?,
        PageCard::Bundle(checkpoint) => (options.make_bundle)(*checkpoint)?,
    };
    // A page that warns is made by every build, so that every build warns.
    let source = if renderer.take_has_warned() { None } else { source };
    (destination.put)(File { path: &page.path, alias: page.alias.as_deref(), bytes: &bytes, source })
}

/// None where hashing the card would cost as much as making the page.
fn source(renderer: &Renderer, page: &Page) -> Option<Fingerprint> {
    match &page.card {
        PageCard::Search(_) | PageCard::Status(_) | PageCard::Assets => None,
        PageCard::Attachment(_) | PageCard::MapData(_) => Some(Fingerprint::of(page)),
        PageCard::Bundle(checkpoint) => {
            let bundle = (renderer.site.options.bundle_source)(*checkpoint)?;
            Some(Fingerprint::of(&(page, bundle)))
        }
        _ => Some(Fingerprint::of(&(page, renderer.site.layout))),
    }
}

fn fill(renderer: &Renderer, page: &Page, template: &str, variables: impl Serialize) -> Result<Vec<u8>> {
    render(renderer, page, template, Context::from_serialize(&variables).or_fail("fill", template)?)
}

fn render(renderer: &Renderer, page: &Page, template: &str, mut context: Context) -> Result<Vec<u8>> {
    context.insert_value(
        "mission",
        page.mission.as_ref().map_or(Value::none(), |mission| renderer.mission(mission)),
    );
    renderer.site.templates.render(template, &context)
}

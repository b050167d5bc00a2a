//! The public site: a function from cards to files.
//!
//! A [`Site`] is rendered in parts, in any order and on any thread, into a [`Sink`]: a folder, a comparison with one,
//! a bundle, or the preview server. Nothing here touches a disk, or can ask the ledger anything that a card does not say.

mod bibtex;
mod html;
mod map;
mod neighbours;
mod pages;
mod renderer;
mod search;
mod theme;
mod trouble;

use std::sync::{Mutex, PoisonError};

use cairn_diagnostic::{Diagnostic, Result, Severity};
use cairn_typeset::Typesetter;
use cairn_view::pages::{Attachment, Catalogue, Fingerprint, Part, RecordKey};
use rayon::prelude::*;
use serde_json::json;

pub use pages::as_on_a_screen;
use renderer::Renderer;
use theme::Templates;
pub use theme::{BuiltIn, Theme};
pub use trouble::error_page;

pub struct File<'a> {
    /// From the site's root, with `/` between its parts.
    pub path: &'a str,
    /// A second address with the same bytes.
    pub alias: Option<&'a str>,
    pub bytes: &'a [u8],
    /// None if it must be made again by every build.
    pub source: Option<Fingerprint>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a str, bytes: &'a [u8]) -> Self {
        Self { path, alias: None, bytes, source: None }
    }

    pub fn paths(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        [self.path].into_iter().chain(self.alias)
    }
}

/// Is given each file once, from many threads and in no order.
pub type Sink<'a> = &'a (dyn Fn(File) -> Result<()> + Sync);

/// Whether the files that were made from this source are still in place. They then stay, and are not made again.
pub type Keep<'a> = &'a (dyn Fn(Fingerprint) -> bool + Sync);

#[derive(Clone, Copy)]
struct Destination<'a> {
    put: Sink<'a>,
    keep: Keep<'a>,
}

pub struct Options<'a> {
    pub title: &'a str,
    /// Where the site will be published.
    pub url: Option<&'a str>,
    pub theme: Theme,
    pub read_attachment: &'a (dyn Fn(&Attachment) -> Result<Vec<u8>> + Sync),
    /// For the checkpoints that the catalogue offers.
    pub make_bundle: &'a (dyn Fn(RecordKey) -> Result<Vec<u8>> + Sync),
    /// What such a bundle is made from.
    pub bundle_source: &'a (dyn Fn(RecordKey) -> Option<Fingerprint> + Sync),
    /// For `serve`: the drafts' errors, which keep them out, and their warnings.
    pub preview: Option<Vec<Diagnostic>>,
}

pub struct Site<'a> {
    catalogue: Catalogue<'a>,
    options: Options<'a>,
    /// Ends in a slash.
    url: Option<String>,
    templates: Templates,
    /// Of the templates, and the variables that they all have.
    layout: Fingerprint,
    typesetter: Typesetter,
    bibliographies: renderer::Bibliographies,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl<'a> Site<'a> {
    pub fn new(catalogue: Catalogue<'a>, options: Options<'a>) -> Result<Self> {
        let url = options.url.map(|url| format!("{}/", url.trim_end_matches('/')));
        let site = site_variable(&catalogue, &options, url.as_deref());
        let layout = Fingerprint::of(&(&site, Vec::from_iter(options.theme.own_templates())));
        let templates = options.theme.compile(tera::context! { site => &site, root => html::TO_ROOT })?;
        Ok(Self {
            catalogue,
            options,
            url,
            templates,
            layout,
            typesetter: Typesetter::default(),
            bibliographies: Default::default(),
            warnings: Mutex::default(),
        })
    }

    /// Renders every file, and returns the warnings.
    pub fn render(self, sink: Sink) -> Result<Vec<Diagnostic>> {
        self.render_changed(sink, &|_| false)
    }

    /// Renders the files that are not kept, and returns all the warnings.
    pub fn render_changed(self, put: Sink, keep: Keep) -> Result<Vec<Diagnostic>> {
        let destination = Destination { put, keep };
        let parts = self.catalogue.parts();
        let failure =
            parts.par_iter().with_max_len(1).find_map_first(|part| self.render_part(part, destination).err());
        let mut warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        warnings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        failure.map_or(Ok(warnings), Err)
    }

    /// Renders the file at `path`, if there is one, and perhaps some that are made with it.
    pub fn render_at(&self, path: &str, put: Sink) -> Result<()> {
        let destination = Destination { put, keep: &|_| false };
        self.catalogue.parts_at(path).iter().try_for_each(|part| self.render_part(part, destination))
    }

    fn render_part(&self, part: &Part<'a>, destination: Destination) -> Result<()> {
        // A ledger's templates may make a whole address of a link, so theirs all go through the root.
        let has_own_templates = self.options.theme.own_templates().next().is_some();
        let folder = if has_own_templates { None } else { self.catalogue.folder_of(part) };
        let renderer = Renderer::new(self, folder);
        self.catalogue.emit(part, &mut |page| pages::write(&renderer, &page, destination))
    }
}

/// What every template has as `site`.
fn site_variable(catalogue: &Catalogue, options: &Options, url: Option<&str>) -> serde_json::Value {
    const MOST_DRAFTS: usize = 50;
    let preview = options.preview.as_ref().map(|problems| {
        let drafts = catalogue.drafts();
        let shown = &drafts[..drafts.len().min(MOST_DRAFTS)];
        json!({
            "problems": trouble::shown(problems, Severity::Error),
            "warnings": trouble::shown(problems, Severity::Warning),
            "count": drafts.len(),
            "drafts": shown,
        })
    });
    json!({ "title": options.title, "url": url, "version": env!("CARGO_PKG_VERSION"), "preview": preview })
}

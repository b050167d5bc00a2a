//! A record and a claim's statement, wherever they are shown.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use cairn_notebook::Notebook;
use cairn_text::image_type;
use cairn_typeset::Setting;
use cairn_view::pages::{Attachment, Body, MissionHeading, RecordCard, StatementCard};
use cairn_view::{State, Tone};
use serde::Serialize;
use tera::Value;

use super::{Fact, Renderer};
use crate::html::{Html, data_address, href};

/// Bytes of pictures that one body may carry within itself.
const INLINE_BUDGET: usize = 8 << 20;

pub struct Typeset {
    pub html: Html,
    /// Formulas that are shown as their source, and why.
    pub faults: Vec<(Range<usize>, String)>,
}

#[derive(Serialize)]
struct Record<'c> {
    kind: &'static str,
    noun: &'c str,
    heading: Html,
    href: String,
    state: Option<State>,
    signed: Value,
    qualifications: Vec<Html>,
    body: Html,
    facts: Vec<Fact>,
}

#[derive(Serialize)]
struct Claim<'c> {
    noun: &'c str,
    title: Html,
    href: String,
    standing: Tone,
    /// Whether the standing would say too much by itself.
    has_limits: bool,
    assurance: Option<&'static str>,
    has_models: bool,
    caveat: Option<&'c str>,
    scope: Option<Html>,
    assumes: Vec<Assumption<'c>>,
    body: Html,
}

#[derive(Serialize)]
struct Assumption<'c> {
    name: &'c str,
    text: Html,
}

#[derive(Serialize)]
struct Mission<'c> {
    name: &'c str,
    title: Html,
    plain: String,
    href: String,
}

/// None if the picture is more than is left of the budget.
fn inline(media: &str, bytes: &[u8], budget: &Cell<usize>) -> Option<String> {
    let fits = bytes.len() <= budget.get();
    budget.set(budget.get().saturating_sub(bytes.len()));
    fits.then(|| data_address(media, bytes))
}

impl Renderer<'_, '_> {
    pub fn body(&self, body: &Body) -> Rc<Typeset> {
        self.bodies.get(&body.key, || Rc::new(self.typeset_body(body)))
    }

    /// For a part of a record's body, which must not be remembered as the whole.
    pub fn excerpt(&self, body: &Body) -> Html {
        self.typeset_body(body).html
    }

    fn typeset_body(&self, body: &Body) -> Typeset {
        let budget = Cell::new(INLINE_BUDGET);
        let setting = Setting {
            macros: &body.macros,
            id_prefix: &body.id_prefix,
            heading_offset: 1,
            mention: &|written| Some(self.mention(body.mentions.get(written)?)),
            address: &|target| self.address(body, target, &budget),
        };
        let typesetter = &self.site.typesetter;
        if body.references.is_empty() {
            let rendered = typesetter.body(&body.markdown, &setting);
            return Typeset { html: Html::trusted(&rendered.markup), faults: rendered.faults };
        }
        let rendered =
            typesetter.body(&self.bibliography(&body.references).with_footnotes(&body.markdown), &setting);
        // A fault must be placed in the text as it was sealed.
        Typeset {
            html: Html::trusted(&rendered.markup),
            faults: typesetter.faults(&body.markdown, &body.macros),
        }
    }

    fn address(&self, body: &Body, target: &str, budget: &Cell<usize>) -> Option<String> {
        if let Some(file) = body.attachment(target) {
            return Some(self.address_of_file(&file.name, file, budget));
        }
        let output = body.run_output(target)?;
        if !output.is_in_notebook {
            return Some(self.address_of_file(&output.name, &output.file, budget));
        }
        let notebook = Notebook::parse(&self.read_within(&output.file, budget)?).ok()?;
        // Reading a notebook has its price, even if the picture is small.
        budget.set(budget.get().saturating_sub(INLINE_BUDGET / 64));
        let picture = notebook.pictures().find(|picture| picture.name == output.name)?;
        inline(picture.media, &picture.bytes, budget)
    }

    /// The site publishes as text an SVG, and what is attached under its hash. So a body carries such a picture
    /// within itself, for as long as its budget lasts.
    fn address_of_file(&self, name: &str, file: &Attachment, budget: &Cell<usize>) -> String {
        let media = image_type(name).filter(|&media| image_type(&file.path) != Some(media));
        let inlined = media.and_then(|media| inline(media, &self.read_within(file, budget)?, budget));
        inlined.unwrap_or_else(|| href(&file.path))
    }

    fn read_within(&self, file: &Attachment, budget: &Cell<usize>) -> Option<Vec<u8>> {
        if budget.get() == 0 { None } else { (self.site.options.read_attachment)(file).ok() }
    }

    pub fn record(&self, card: &RecordCard) -> Value {
        self.records.get(&card.body.key, || {
            Value::from_serializable(&Record {
                kind: card.kind.as_str(),
                noun: &card.noun,
                heading: self.html(&card.heading),
                href: self.href(&card.path),
                state: card.state,
                signed: self.signed(&card.signed),
                qualifications: self.all(&card.qualifications),
                body: self.body(&card.body).html.clone(),
                facts: self.facts(&card.facts),
            })
        })
    }

    pub fn statement(&self, card: &StatementCard) -> Value {
        self.statements.get(&card.body.key, || {
            let assumes = card.assumes.iter().map(|(name, text)| Assumption { name, text: self.html(text) });
            Value::from_serializable(&Claim {
                noun: &card.noun,
                title: self.text(&card.title),
                href: self.href(&card.path),
                standing: card.standing.tone(),
                has_limits: card.caveat.is_some() || !card.standing.limits().is_empty(),
                assurance: card.assurance.map(|level| level.as_str()),
                has_models: card.has_models,
                caveat: card.caveat.as_deref(),
                scope: card.scope.as_ref().map(|scope| self.html(scope)),
                assumes: assumes.collect(),
                body: self.body(&card.body).html.clone(),
            })
        })
    }

    pub fn mission(&self, heading: &MissionHeading) -> Value {
        self.headings.get(&heading.name, || {
            Value::from_serializable(&Mission {
                name: &heading.name,
                title: self.text(&heading.title),
                plain: self.plain_text(&heading.title),
                href: self.href(&heading.path),
            })
        })
    }
}

//! `record.html`, which `claim.html` extends.

use cairn_diagnostic::Result;
use cairn_view::pages::{CommentRow, FormulaPlace, RecordPage, RevisionRow};
use cairn_view::{Phrase, Span, Stretch, abridged};
use foldhash::HashMap;
use serde::Serialize;
use tera::{Context, Value};

use super::{claim, run};
use crate::html::{Html, href};
use crate::renderer::{CONTEXT, List, Renderer};

#[derive(Serialize)]
struct Comment {
    /// Its depth in its thread, as far as a page has room to show that.
    indent: usize,
    on: Option<Html>,
    record: Value,
}

#[derive(Serialize)]
struct Related {
    label: &'static str,
    list: List<Html>,
}

#[derive(Serialize)]
struct Revision {
    number: u32,
    href: String,
    is_shown: bool,
    badge: Html,
    signed: Value,
    difference: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    change: &'static str,
    text: String,
}

/// There are more of these pages than of all others, and a context costs less to make directly than from a struct.
pub fn context(renderer: &Renderer, card: &RecordPage) -> Result<Context> {
    warn_of_formulas(renderer, card);
    let related = card.related.iter().map(|(label, list)| Related { label, list: renderer.links(list) });
    let run = card.run.as_ref().map(|run| run::run(renderer, run, &card.record.body.macros)).transpose()?;
    let runs = card.runs.as_ref().map(|runs| run::table(renderer, runs)).transpose()?;
    Ok(tera::context! {
        title => &renderer.plain(&card.heading),
        heading => &renderer.html(&card.heading),
        reference => &card.reference,
        notices => &renderer.notices(&card.notices),
        record => &renderer.record(&card.record),
        text => &with_statements(renderer, card)?,
        claim => &card.claim.as_ref().map(|claim| renderer.statement(claim)),
        about => &renderer.facts(&card.about),
        judgments => &card.judgments.as_ref().map(|list| renderer.records(list)),
        comments => &List::of(&card.comments, |row| comment(renderer, row)),
        related => &Vec::from_iter(related),
        revisions => &card.revisions.as_ref().map(|list| List::of(list, |row| revision(renderer, row))),
        tags => &renderer.all(&card.tags),
        label => &card.label,
        permalink => &card.permanent.as_deref().map(href),
        argument => &card.argument.as_ref().map(|argument| claim::argument(renderer, argument)),
        run => &run,
        runs => &runs,
    })
}

fn comment(renderer: &Renderer, row: &CommentRow) -> Comment {
    const DEEPEST: usize = 4;
    Comment {
        indent: row.depth.min(DEEPEST),
        on: row.on.as_ref().map(|subject| renderer.html(subject)),
        record: renderer.record(&row.record),
    }
}

fn revision(renderer: &Renderer, row: &RevisionRow) -> Revision {
    let change = |stretch: &Stretch| match stretch {
        Stretch::Same(text) => Change { change: "kept", text: abridged(text, CONTEXT) },
        Stretch::Removed(text) => Change { change: "removed", text: text.clone() },
        Stretch::Added(text) => Change { change: "added", text: text.clone() },
    };
    Revision {
        number: row.number,
        href: renderer.href(&row.path),
        is_shown: row.is_shown,
        badge: renderer.html(&row.badge),
        signed: renderer.signed(&row.signed),
        difference: row.versions.difference().iter().map(change).collect(),
    }
}

/// A context's text, in which a paragraph that only mentions a claim shows its statement. So it reads like a book.
fn with_statements(renderer: &Renderer, card: &RecordPage) -> Result<Option<Html>> {
    if card.record.kind.as_str() != "context" {
        return Ok(None);
    }
    let paragraphs =
        card.embedded.iter().map(|(link, claim)| (format!("<p>{}</p>", renderer.mention(link)), claim));
    let mut paragraphs = HashMap::from_iter(paragraphs);
    let mut text = Vec::new();
    for line in renderer.body(&card.record.body).html.as_str().split_inclusive('\n') {
        match paragraphs.remove(line.trim_end()) {
            Some(claim) => {
                let mut variables = Context::new();
                variables.insert_value("claim", renderer.statement(claim));
                text.extend(renderer.site.templates.render("embedded.html", &variables)?);
            }
            None => text.extend(line.bytes()),
        }
    }
    Ok(Some(Html::trusted(&String::from_utf8_lossy(&text))))
}

/// A record's own page is where its formulas that cannot be typeset are reported, so each is reported once.
fn warn_of_formulas(renderer: &Renderer, card: &RecordPage) {
    let site = renderer.site;
    let body = &card.record.body;
    let warn = |place, reason: &str| {
        if let Some(warning) = site.catalogue.untypeset(body.key, place, reason) {
            renderer.warn(warning);
        }
    };
    let check = |field, phrase: &Phrase| {
        for span in phrase.spans() {
            if let Span::Text(text) = span {
                for (_, reason) in site.typesetter.line(&text.source, &text.macros).faults {
                    warn(FormulaPlace::Field(field), &reason);
                }
            }
        }
    };
    check("title", &card.record.heading);
    for (_, text) in
        card.claim.iter().filter(|claim| claim.body.key == body.key).flat_map(|claim| &claim.assumes)
    {
        check("assumes", text);
    }
    for (span, reason) in &renderer.body(body).faults {
        warn(FormulaPlace::Body(span.clone()), reason);
    }
}

//! The search index, in scripts small enough that a query loads only a few. `templates/search-index.js` reads it.
//!
//! A document's number is its revision's, so a new entry moves no other. A replaced revision leaves a gap.
//!
//! - `index.js` lists the segments, and has each document's mission, kind and standing.
//! - `hits-N.js` has what is shown of a run of documents, and `names-N.js` only their names.
//! - A [`segment`] has the terms of a longer run.
//!
//! Each file holds a label, under which the file that leads to it lists it. A page that was left open can thus
//! tell a file of a later build, in which the documents may have other numbers or standings.

mod segment;

use std::ops::Range;

use cairn_diagnostic::{OrFail, Result};
use cairn_view::pages::{Fingerprint, SearchDocument, SearchDocuments};
use cairn_view::search::Searchable;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::{Destination, File, Site};

const HITS_PER_FILE: usize = 32;
const NAMES_PER_FILE: usize = 512;
/// How many characters of a document's text are kept for its excerpts.
const TEXT_LENGTH: usize = 1000;

struct Writer<'w, 'a> {
    site: &'w Site<'a>,
    documents: &'w SearchDocuments<'w>,
    destination: Destination<'w>,
}

/// The documents of one file of hits.
struct Batch {
    documents: Vec<Option<SearchDocument>>,
    label: String,
    /// Of what their terms are made from. Their standings are no part of that.
    texts: Fingerprint,
}

pub fn write<'w>(
    site: &'w Site,
    documents: &'w SearchDocuments<'w>,
    destination: Destination<'w>,
) -> Result<()> {
    let writer = Writer { site, documents, destination };
    let count = documents.count();
    let firsts = (0..count).into_par_iter().step_by(HITS_PER_FILE);
    let batches = firsts.map(|first| writer.write_hits(first..count.min(first + HITS_PER_FILE)));
    let batches: Vec<Batch> = batches.collect::<Result<_>>()?;

    let mut segments = vec![];
    for numbers in segment::ranges(count) {
        let own = &batches[numbers.start / HITS_PER_FILE..numbers.end.div_ceil(HITS_PER_FILE)];
        let source = Fingerprint::of(&(&numbers, Vec::from_iter(own.iter().map(|batch| batch.texts))));
        if !(destination.keep)(source) {
            segment::write(&writer, numbers.clone(), source)?;
        }
        segments.push((numbers.start, source.short()));
    }

    let all = Vec::from_iter(batches.iter().flat_map(|batch| &batch.documents).map(Option::as_ref));
    let mut name_labels = String::new();
    for (number, documents) in all.chunks(NAMES_PER_FILE).enumerate() {
        let names = documents.iter().map(|document| document.map_or("", |document| &document.name));
        name_labels += &writer.write_labelled(&format!("names-{number}"), &Vec::from_iter(names), None)?;
    }
    let (facets, facet_of) = facets(&all);
    let hit_labels = String::from_iter(batches.iter().map(|batch| batch.label.as_str()));
    let index = json!({
        "segments": segments,
        "labels": { "hits": hit_labels, "names": name_labels },
        "hitsPerFile": HITS_PER_FILE,
        "namesPerFile": NAMES_PER_FILE,
        "facets": facets,
        "facetOf": facet_of,
    });
    writer.write_labelled("index", &index, None).map(drop)
}

impl Writer<'_, '_> {
    fn write_hits(&self, numbers: Range<usize>) -> Result<Batch> {
        let name = format!("hits-{}", numbers.start / HITS_PER_FILE);
        let documents = Vec::from_iter(numbers.clone().map(|number| self.documents.get(number)));
        let texts = documents.iter().map(|document| document.as_ref().map(|document| &document.source));
        let texts = Fingerprint::of(&Vec::from_iter(texts));
        let source = Fingerprint::of(&(&name, texts, &documents));
        let label = source.short();
        if !(self.destination.keep)(source) {
            let mut rows = vec![];
            for (number, document) in numbers.zip(&documents) {
                rows.push(document.as_ref().map(|document| self.hit(number, document)).transpose()?);
            }
            self.write_file(&name, &label, &rows, Some(source))?;
        }
        Ok(Batch { documents, label, texts })
    }

    /// Its name, its title, its address unless the script can guess it, its limits, and its text.
    fn hit<'d>(&self, number: usize, document: &'d SearchDocument) -> Result<impl Serialize + use<'d>> {
        let SearchDocument { path, mission, name, title, limits, .. } = document;
        let title = title.as_ref().map(|title| self.site.typesetter.plain(&title.source, &title.macros));
        let address = if *path == format!("{mission}/{name}.html") { "" } else { path };
        let mut text = self.searchable(number)?.map(|searchable| searchable.text()).unwrap_or_default();
        if let Some((end, _)) = text.char_indices().nth(TEXT_LENGTH) {
            text.replace_range(end.., " …");
        }
        Ok((name, title.unwrap_or_default(), address, limits, text))
    }

    fn searchable(&self, number: usize) -> Result<Option<Searchable>> {
        let Some((mut searchable, streams)) = self.documents.searchable(number) else { return Ok(None) };
        for stream in &streams {
            searchable.add_stream(&(self.site.options.read_attachment)(stream)?);
        }
        Ok(Some(searchable))
    }

    /// Labels a file with its own hash, and returns that.
    fn write_labelled(
        &self,
        name: &str,
        data: &impl Serialize,
        source: Option<Fingerprint>,
    ) -> Result<String> {
        let label = Fingerprint::of(data).short();
        self.write_file(name, &label, data, source)?;
        Ok(label)
    }

    fn write_file(
        &self,
        name: &str,
        label: &str,
        data: &impl Serialize,
        source: Option<Fingerprint>,
    ) -> Result<()> {
        let path = format!("@/search/{name}.js");
        let data = serde_json::to_string(data).or_fail("write", &path)?;
        let script = format!("cairnSearchFile(\"{label}\",{data})\n");
        (self.destination.put)(File { source, ..File::new(&path, script.as_bytes()) })
    }
}

/// Each mission, kind and state by which hits are filtered, and which of them each document has. They are counted
/// from 1, and 0 is a gap.
fn facets<'d>(documents: &[Option<&'d SearchDocument>]) -> (impl Serialize + use<'d>, String) {
    let mut facets = IndexSet::<_, foldhash::fast::RandomState>::default();
    let mut facet_of = String::new();
    for document in documents {
        let facet = document.map(|document| (&document.mission, document.kind, document.state));
        push_number(&mut facet_of, facet.map_or(0, |facet| facets.insert_full(facet).0 + 1));
    }
    (facets, facet_of)
}

/// Five bits a character, lowest first, in characters that need no escape: the last from `(`, others from `]`.
fn push_number(text: &mut String, mut number: usize) {
    while number >= 32 {
        text.push(char::from(b']' + (number % 32) as u8));
        number /= 32;
    }
    text.push(char::from(b'(' + number as u8));
}

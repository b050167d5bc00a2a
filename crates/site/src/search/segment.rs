//! The terms of one run of documents. Its files are named after the number F of its first.
//!
//! - `terms-F-N.js`, a shard, has a run of terms in order, each with its documents and their weights.
//! - `spellings-F-N.js` has the words that start with some letters, to put a misspelt word right.
//! - `segment-F.js` has the first term and the label of each of those.

use std::ops::Range;

use cairn_diagnostic::Result;
use cairn_view::pages::Fingerprint;
use cairn_view::search::can_be_misspelt;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::{HITS_PER_FILE, Writer, push_number};

/// A segment ends at the last multiple of each of these. So a query reads few segments, and a new record changes only
/// the last and smallest.
const STEPS: [usize; 4] = [512 * HITS_PER_FILE, 32 * HITS_PER_FILE, 2 * HITS_PER_FILE, 1];
/// A shard is closed once it is this long.
const SHARD_BYTES: usize = 16 << 10;
/// How many documents a thread takes at a time.
const BATCH: usize = 1024;

/// The documents that have a term, in order, and how much it weighs in each.
type Postings = Vec<(u32, u8)>;
type Terms = HashMap<String, Postings>;

pub fn ranges(documents: usize) -> Vec<Range<usize>> {
    let mut ranges = vec![];
    let mut start = 0;
    for step in STEPS {
        let end = documents - documents % step;
        if start < end {
            ranges.push(start..end);
        }
        start = end;
    }
    ranges
}

pub(super) fn write(writer: &Writer, numbers: Range<usize>, source: Fingerprint) -> Result<()> {
    let first = numbers.start;
    let terms = read_terms(writer, numbers)?;
    let contents = json!({
        "terms": write_family(writer, &format!("terms-{first}"), &shards(&terms), source)?,
        "spellings": write_family(writer, &format!("spellings-{first}"), &spellings(&terms), source)?,
    });
    writer.write_file(&format!("segment-{first}"), &source.short(), &contents, Some(source))
}

/// Returns where each file starts, and its label.
fn write_family<'t>(
    writer: &Writer,
    family: &str,
    files: &[(&'t str, impl Serialize + Sync)],
    source: Fingerprint,
) -> Result<Vec<(&'t str, String)>> {
    let numbered = files.par_iter().enumerate();
    let listed = numbered.map(|(number, (start, data))| {
        Ok((*start, writer.write_labelled(&format!("{family}-{number}"), data, Some(source))?))
    });
    listed.collect()
}

/// In the order of the terms.
fn read_terms(writer: &Writer, numbers: Range<usize>) -> Result<Vec<(String, Postings)>> {
    let firsts = numbers.clone().into_par_iter().step_by(BATCH);
    let batches = firsts.map(|first| read_batch(writer, first..numbers.end.min(first + BATCH)));
    let mut terms = Terms::default();
    for batch in batches.collect::<Result<Vec<_>>>()? {
        for (term, postings) in batch {
            terms.entry(term).or_default().extend(postings);
        }
    }
    let mut terms = Vec::from_iter(terms);
    terms.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(terms)
}

fn read_batch(writer: &Writer, numbers: Range<usize>) -> Result<Terms> {
    let mut terms = Terms::default();
    for number in numbers {
        let Some(searchable) = writer.searchable(number)? else { continue };
        let add = |term: &str, weight| match terms.get_mut(term) {
            Some(postings) => postings.push((number as u32, weight)),
            None => drop(terms.insert(term.into(), vec![(number as u32, weight)])),
        };
        searchable.each_weight(|_| true, add);
    }
    Ok(terms)
}

/// The first term and the text of each shard: terms and their postings by turns, between spaces.
fn shards(terms: &[(String, Postings)]) -> Vec<(&str, String)> {
    let mut shards = Vec::<(&str, String)>::new();
    for (term, postings) in terms {
        let (first, mut text) =
            shards.pop_if(|(_, text)| text.len() < SHARD_BYTES).unwrap_or((term, String::new()));
        text.extend([term, " "]);
        let mut previous = 0;
        for &(document, weight) in postings {
            push_number(&mut text, (document - previous) as usize);
            push_number(&mut text, weight.into());
            previous = document;
        }
        text.push(' ');
        shards.push((first, text));
    }
    shards
}

/// The first letter and the words of each list. The words with one first letter stay together.
fn spellings(terms: &[(String, Postings)]) -> Vec<(&str, String)> {
    let words =
        Vec::from_iter(terms.iter().map(|(term, _)| term.as_str()).filter(|term| can_be_misspelt(term)));
    let mut lists = Vec::<(&str, String)>::new();
    for words in words.chunk_by(|a, b| a[..1] == b[..1]) {
        let (letter, mut text) =
            lists.pop_if(|(_, text)| text.len() < SHARD_BYTES).unwrap_or((&words[0][..1], String::new()));
        text.extend(words.iter().flat_map(|word| [word, " "]));
        lists.push((letter, text));
    }
    lists
}

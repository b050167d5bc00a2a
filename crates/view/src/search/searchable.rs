//! What search knows of a record, and how much each term weighs in it. The site's index is made of these weights.

use cairn_core::ledger::Revision;
use cairn_core::record::Kind;
use cairn_core::standing::Assessed;
use cairn_text::Macros;
use foldhash::{HashMap, HashMapExt};

use super::excerpt::{one_line, plain};
use super::query::{key_of, typed_words};
use super::terms::each_term;

/// As long as an entry's id.
const LONGEST_TERM: usize = 64;
/// How many bytes at each end of a run's output are searched.
const OUTPUT_END: usize = 16 << 10;

/// The weights of keys, which say how surely a query that is all of one means this record.
const OWN_NAME: u8 = 3;
const TITLE: u8 = 2;
pub const PERHAPS: u8 = 1;

pub struct Searchable {
    kind: Kind,
    /// Its name and its label.
    names: Vec<String>,
    lean_names: Vec<String>,
    /// "lemma 3.2", for a claim that has a number in print.
    numbered: Option<String>,
    title: String,
    tags: String,
    /// The values in its front matter, but for references.
    fields: String,
    body: String,
    /// A run's streams.
    output: String,
    macros: Macros,
}

/// How a term occurs in one record.
#[derive(Default)]
struct Tally {
    in_body: usize,
    elsewhere: usize,
}

impl Searchable {
    pub fn of(assessed: &Assessed, record: Revision) -> Self {
        // A title that nobody has vouched for must not find an established claim.
        let titled = assessed.titled(record);
        let mut names = vec![record.name.to_string()];
        names.extend(record.label.clone());
        Self {
            kind: record.kind(),
            names,
            lean_names: record.claim().map(|claim| claim.lean.clone()).unwrap_or_default(),
            numbered: numbered(titled),
            title: titled.title.clone().unwrap_or_default(),
            tags: record.tags.join(" "),
            fields: field_values(titled),
            body: record.body().into(),
            output: String::new(),
            macros: record.macros().clone(),
        }
    }

    /// Gives a run one of its streams, which are in files of their own.
    pub fn add_stream(&mut self, bytes: &[u8]) {
        let (start, rest) = bytes.split_at(bytes.len().min(OUTPUT_END));
        let left_out = rest.len().saturating_sub(OUTPUT_END);
        let gap = if left_out > 0 { " … " } else { "" };
        self.output += &String::from_utf8_lossy(&[start, gap.as_bytes(), &rest[left_out..], b"\n"].concat());
    }

    /// One line, from which an excerpt is cut.
    pub fn text(&self) -> String {
        let body = plain(&self.body, &self.macros);
        if self.output.is_empty() { body } else { one_line(&format!("{body} {}", self.output)) }
    }

    /// Visits those of its terms and keys that are wanted, each once and with its weight.
    pub fn each_weight(&self, is_wanted: impl Fn(&str) -> bool, mut visit: impl FnMut(&str, u8)) {
        // The terms lie end to end in one string, since a string for each would cost more than finding them.
        let mut terms = String::with_capacity(self.body.len());
        let mut occurrences = vec![];
        let mut count = |text: &str, in_body: usize, elsewhere: usize| {
            each_term(text, &self.macros, &mut |term| {
                if term.len() <= LONGEST_TERM && is_wanted(term) {
                    occurrences.push((terms.len()..terms.len() + term.len(), Tally { in_body, elsewhere }));
                    terms.push_str(term);
                }
            });
        };
        count(&self.body, 1, 0);
        count(&self.output, 1, 0);
        count(&self.fields, 0, 2);
        count(&self.tags, 0, 10);
        for heading in self.names.iter().chain(&self.lean_names).chain([&self.title]) {
            // A word is more of what a short heading is about.
            count(heading, 0, 10 + 12 * 8 / heading.len().max(8));
        }

        let mut tallies = HashMap::<&str, Tally>::with_capacity(occurrences.len());
        for (span, one) in occurrences {
            let tally = tallies.entry(&terms[span]).or_default();
            tally.in_body += one.in_body;
            tally.elsewhere = tally.elsewhere.max(one.elsewhere);
        }
        let length = self.body.len() + self.output.len();
        for (term, tally) in tallies {
            visit(term, (body_weight(tally.in_body, length) + tally.elsewhere) as u8);
        }
        for (key, weight) in self.keys() {
            if is_wanted(&key) {
                visit(&key, weight);
            }
        }
    }

    /// The queries that name this record outright. A section's title is none, so that its claims come before it.
    fn keys(&self) -> HashMap<String, u8> {
        let mut keys = HashMap::default();
        let mut add = |text: &str, weight: u8| {
            if let Some(key) = key_of(&typed_words(text)) {
                let known = keys.entry(key).or_insert(weight);
                *known = weight.max(*known);
            }
        };
        for name in self.names.iter().chain(&self.lean_names) {
            add(name, if self.kind == Kind::Claim { OWN_NAME } else { PERHAPS });
        }
        if let Some(numbered) = &self.numbered {
            add(numbered, OWN_NAME);
        }
        for name in &self.lean_names {
            add(name.rsplit('.').next().unwrap_or(name), TITLE);
        }
        if matches!(self.kind, Kind::Claim | Kind::Mission) {
            add(&self.title, TITLE);
            if self.title.contains(['$', '\\']) {
                add(&plain(&self.title, &self.macros), TITLE);
            }
        }
        keys
    }
}

fn numbered(record: Revision) -> Option<String> {
    let form = record.claim()?.form.as_deref()?;
    Some(format!("{} {}", record.called.as_deref().unwrap_or(form), record.printed_number.as_ref()?))
}

/// BM25's term weight (k = 1.2, b = 0.75) from 0 to 9, taking 400 bytes as a usual body.
fn body_weight(occurrences: usize, bytes: usize) -> usize {
    (9 * 4000 * occurrences).div_ceil(4000 * occurrences + 1200 + 9 * bytes)
}

/// A record is not about all that it cites, so references are left out. So is an importer's mark.
fn field_values(record: Revision) -> String {
    let mut front_matter = record.with_references(|_| Some(String::new()));
    front_matter.truncate(front_matter.len() - record.body().len());
    let mut values = String::new();
    for line in front_matter.lines() {
        match line.split_once('=') {
            Some((name, _)) if name.trim() == "imported" => {}
            Some((name, value)) if !name.contains(['"', '\'']) => values.extend([value, "\n"]),
            _ => values.extend([line, "\n"]),
        }
    }
    values
}

//! An imported text as it reads in print: with numbers for its keys, and "Lemma 1.2" for its mentions.
//!
//! Numbers are no part of a wording. So, like a title, they are taken from a revision that was vouched for.

use std::collections::BTreeMap;
use std::ops::Range;

use cairn_core::chain::Digest;
use cairn_core::ledger::Revision;
use cairn_core::standing::Assessed;
use cairn_text::{equation_id, equation_tags, is_number_key, mentions, number_keys, shown_pieces};

use crate::Text;
use crate::pages::prose::id_prefix;
use crate::pages::{Body, Catalogue, Link, Shared};

/// What authors write before a reference, besides the word that its statement or section is headed with.
const NOUNS: &str = "theorem thm lemma lemmata lem proposition prop corollary corollaries cor claim fact result
    definition def defn remark rem example exercise conjecture assumption section sec sect subsection chapter ch
    chap appendix appendices part § §§ satz sätze sätzen abschnitt kapitel théorème lemme corollaire chapitre";
/// What may stand between the numbers of "Lemmas 1, 2 and 3".
const JOINTS: [&str; 10] = [",", "and", ", and", "or", ", or", "to", "–", "-", "und", "et"];

/// How many of a claim's proofs are searched for an equation.
const MOST_PROOFS: usize = 20;

/// A mention in a text, and what stands before it.
pub(in crate::pages) struct Reference<'t, 'a> {
    pub written: &'t str,
    pub target: Revision<'a>,
    /// The key of the equation or float in the target, if that is what is meant, and its number.
    pub key: Option<&'t str>,
    pub part: Option<String>,
    /// The text since the last mention.
    pub before: &'t str,
    pub is_alone_on_its_line: bool,
}

pub(in crate::pages) fn number_of(assessed: &Assessed, record: Revision) -> Option<String> {
    assessed.titled(record).printed_number.as_deref().map(as_plain_text).filter(|number| !number.is_empty())
}

/// What the keys in the record's text print as. Evidence has those of its claim, as that is numbered now.
pub(in crate::pages) fn numbers_in<'a>(
    assessed: &'a Assessed,
    record: Revision<'a>,
) -> &'a [(String, String)] {
    let holder = match record.object().filter(|_| record.evidence().is_some()) {
        Some(_) if record.imported.is_none() || !assessed.authority.is_current(record) => return &[],
        Some(claim) => assessed.successors(claim).next_back().unwrap_or(claim),
        None => record,
    };
    &assessed.titled(holder).record().numbers
}

/// A number goes into Markdown and into formulas, where it must not become markup.
fn as_plain_text(number: &str) -> String {
    let is_plain = |c: &char| c.is_alphanumeric() || ".,-–′’⋆∗†‡() ".contains(*c);
    number.replace('*', "∗").chars().filter(is_plain).collect()
}

fn look_up(numbers: &[(String, String)], key: &str) -> Option<String> {
    let at = numbers.binary_search_by(|(listed, _)| listed.as_str().cmp(key)).ok()?;
    Some(as_plain_text(&numbers[at].1))
}

fn push_numbered(out: &mut String, text: &str, numbers: &[(String, String)]) {
    let mut copied = 0;
    for span in number_keys(text) {
        if let Some(number) = look_up(numbers, &text[span.clone()]) {
            out.extend([&text[copied..span.start], &number]);
            copied = span.end;
        }
    }
    out.push_str(&text[copied..]);
}

/// Parts "see (E1 in " into "see (" and "E1".
fn key_at_end(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(" in ")?;
    let (before, key) = text.split_at(text.trim_end_matches(char::is_alphanumeric).len());
    is_number_key(key).then_some((before, key))
}

/// The record's `text` with numbers for its keys, and with what `refer` gives for each mention.
pub(in crate::pages) fn with_numbers<'a>(
    assessed: &'a Assessed,
    record: Revision<'a>,
    text: &str,
    mut refer: impl FnMut(Reference<'_, 'a>) -> Option<String>,
) -> String {
    let numbers = numbers_in(assessed, record);
    let mut numbered = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, written) in mentions(text) {
        let Some(target) = assessed.mention(record, written) else { continue };
        let mut before = &text[copied..span.start];
        let mut part = None;
        let keyed = key_at_end(before);
        if let Some((rest, key)) = keyed {
            part = look_up(numbers_in(assessed, target), key);
            // A key without a number is still the target's, and not this record's.
            push_numbered(&mut numbered, rest, numbers);
            if part.is_none() {
                numbered.push_str(&before[rest.len()..]);
            }
            before = rest;
        } else {
            push_numbered(&mut numbered, before, numbers);
        }
        let starts_line = span.start == 0 || text[..span.start].ends_with('\n');
        let ends_line = span.end == text.len() || text[span.end..].starts_with('\n');
        let key = keyed.map(|(_, key)| key);
        let reference =
            Reference { written, target, key, part, before, is_alone_on_its_line: starts_line && ends_line };
        match refer(reference) {
            Some(replacement) => numbered.push_str(&replacement),
            None => numbered.push_str(&text[span.clone()]),
        }
        copied = span.end;
    }
    push_numbered(&mut numbered, &text[copied..], numbers);
    numbered
}

/// Whether the text ends in this noun or another of its kind, as "by Lemmas " does.
fn ends_in_noun(text: &str, noun: &str) -> bool {
    let text = text.trim_end_matches([' ', '.', '*']);
    let word =
        text.rsplit(|c: char| !c.is_alphabetic() && c != '§').next().unwrap_or_default().to_lowercase();
    let is_form_of = |noun: &str| matches!(word.strip_prefix(noun), Some("" | "s" | "es" | "e" | "en" | "n"));
    is_form_of(&noun.to_lowercase()) || NOUNS.split_whitespace().any(is_form_of)
}

impl<'a> Catalogue<'a> {
    /// The record's body, as in print if it was imported.
    pub(in crate::pages) fn printed_body(&self, record: Revision<'a>) -> Body {
        self.in_print(record, self.body(record))
    }

    /// The same for a `body` that may be only a part of the record's.
    pub(in crate::pages) fn in_print(&self, record: Revision<'a>, mut body: Body) -> Body {
        let numbers = numbers_in(self.assessed, record);
        if record.imported.is_none() && numbers.is_empty() {
            return body;
        }
        body.markdown = self.with_references(record, &body.markdown, &mut body.mentions);
        body.id_prefix += &self.mark_of_numbers(record);
        body
    }

    /// Empty unless the record's text is no longer that of its entry alone. Whatever compares cards must see that.
    fn mark_of_numbers(&self, record: Revision<'a>) -> String {
        let numbers = numbers_in(self.assessed, record);
        if numbers == record.numbers {
            return String::new();
        }
        format!("{:.6}-", Digest::of(format!("{numbers:?}").as_bytes()))
    }

    /// Where the target's page has the equation with this key: in the target's own text, or in a proof of it.
    fn equation_path(&self, target: Revision<'a>, key: &str) -> Option<String> {
        let proofs = target.claim().into_iter().flat_map(|_| self.assessed.live_evidence(target));
        let mut proofs = Vec::from_iter(proofs.take(MOST_PROOFS));
        proofs.sort_by_key(|&(_, state)| state);
        let mut texts = [target].into_iter().chain(proofs.into_iter().map(|(proof, _)| proof));
        let holder = texts.find(|text| equation_tags(text.body()).any(|tag| tag == key))?;
        let tag = look_up(numbers_in(self.assessed, holder), key).unwrap_or_else(|| key.into());
        let prefix = id_prefix(holder) + &self.mark_of_numbers(holder);
        Some(format!("{}#{}", self.path(target), equation_id(&prefix, &tag)))
    }

    /// Where the record's body has the formula that is at this span of its [printed](Self::printed_body) one.
    pub(in crate::pages) fn formula_as_written(
        &self,
        record: Revision<'a>,
        span: Range<usize>,
    ) -> Range<usize> {
        if record.imported.is_none() && numbers_in(self.assessed, record).is_empty() {
            return span;
        }
        let printed = self.printed_body(record).markdown;
        let position = shown_pieces(&printed).iter().position(|piece| piece.span == span);
        let written = position.and_then(|position| shown_pieces(record.body()).into_iter().nth(position));
        written.map_or(span, |piece| piece.span)
    }

    /// `links` gets one for each new spelling of a mention.
    fn with_references(
        &self,
        record: Revision<'a>,
        text: &str,
        links: &mut BTreeMap<String, Shared<Link>>,
    ) -> String {
        // The noun that the last reference went without, since the text had it.
        let mut shared_noun = None;
        with_numbers(self.assessed, record, text, |reference| {
            let Reference { written, target, key, part, before, is_alone_on_its_line } = reference;
            let mut link = Link::clone(links.get(written)?);
            // A mention may lead to an earlier wording, whose equations are others.
            let key = key.filter(|_| link.path == self.path(target));
            let equation = key.and_then(|key| self.equation_path(target, key));
            let last_noun = shared_noun.take();
            let shown = match part {
                Some(number) => number,
                // A claim there is shown in full.
                None if is_alone_on_its_line && target.claim().is_some() => return None,
                None if is_alone_on_its_line => self.title(target).source,
                None if equation.is_some() => link.title.source.clone(),
                None => {
                    let number = number_of(self.assessed, target)?;
                    let noun = self.noun(target);
                    let goes_on = last_noun.as_ref() == Some(&noun) && JOINTS.contains(&before.trim());
                    if goes_on || ends_in_noun(before, &noun) {
                        shared_noun = Some(noun);
                        number
                    } else {
                        format!("{noun} {number}")
                    }
                }
            };
            link.title = Text::of(target, &shown);
            link.path = equation.unwrap_or(link.path);
            let spelling = format!("{written}#{}", links.len());
            links.insert(spelling.clone(), Shared::new(link));
            Some(format!("[[{spelling}]]"))
        })
    }
}

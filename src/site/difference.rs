//! What changed from one revision's source to the next, word by word.

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Comparing is quadratic at worst. Past this many words between the first and last change, all of them are
/// shown as replaced; a deadline would make the page depend on the machine.
const MOST_WORDS: usize = 4_000;
/// Unchanged words that are kept on each side of a change.
const CONTEXT: usize = 24;

#[derive(Debug, PartialEq, Serialize)]
pub struct Stretch {
    change: Change,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Kept,
    Removed,
    Added,
}

pub fn between(old: &str, new: &str) -> Vec<Stretch> {
    let (old, new) = (words(old), words(new));
    let (old_bare, new_bare) = (bare(&old), bare(&new));
    let head = old_bare.iter().zip(&new_bare).take_while(|(a, b)| a == b).count();
    let ends = old_bare[head..].iter().rev().zip(new_bare[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);

    let mut steps = vec![(DiffTag::Equal, 0..head, 0..head)];
    if old_end + new_end - 2 * head > MOST_WORDS {
        steps.push((DiffTag::Replace, head..old_end, head..new_end));
    } else {
        for step in capture_diff_slices(Algorithm::Myers, &old_bare[head..old_end], &new_bare[head..new_end])
        {
            let (tag, from, to) = step.as_tag_tuple();
            steps.push((tag, head + from.start..head + from.end, head + to.start..head + to.end));
        }
    }
    steps.push((DiffTag::Equal, old_end..old.len(), new_end..new.len()));

    let mut stretches = Vec::new();
    for (tag, from, to) in steps {
        let parts = match tag {
            DiffTag::Equal => vec![(Change::Kept, abridged(&new[to]))],
            _ => vec![(Change::Removed, old[from].concat()), (Change::Added, new[to].concat())],
        };
        let parts = parts.into_iter().filter(|(_, text)| !text.is_empty());
        stretches.extend(parts.map(|(change, text)| Stretch { change, text }));
    }
    stretches
}

/// Each word with the white space after it.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let after = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
        words.push(&rest[..rest.len() - after.len()]);
        rest = after;
    }
    words
}

fn bare<'a>(words: &[&'a str]) -> Vec<&'a str> {
    words.iter().map(|word| word.trim_end()).collect()
}

fn abridged(words: &[&str]) -> String {
    match words.len() > 3 * CONTEXT {
        true => format!("{}[…] {}", words[..CONTEXT].concat(), words[words.len() - CONTEXT..].concat()),
        false => words.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> String {
        let mark = |stretch: &Stretch| match stretch.change {
            Change::Kept => stretch.text.clone(),
            Change::Removed => format!("[-{}]", stretch.text),
            Change::Added => format!("[+{}]", stretch.text),
        };
        between(old, new).iter().map(mark).collect()
    }

    #[test]
    fn changes_are_marked_and_rewrapping_is_none() {
        assert_eq!(
            marked("for all n > 1 it holds", "for odd n > 1 it\nholds"),
            "for [-all ][+odd ]n > 1 it\nholds"
        );
        assert_eq!(marked("", "é ü"), "[+é ü]");
        assert_eq!(marked("a a", "a"), "a[-a]");
    }

    #[test]
    fn a_long_rewrite_is_one_replacement() {
        let text = |word: &str| format!("same {}end", format!("{word} and ").repeat(MOST_WORDS));
        let changes: Vec<_> = between(&text("x"), &text("y")).iter().map(|stretch| stretch.change).collect();
        assert_eq!(changes, [Change::Kept, Change::Removed, Change::Added, Change::Kept]);
    }
}

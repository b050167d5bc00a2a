//! A record's text as one plain line, and the part of that line to show for a query.

use cairn_text::{Kind, Macros, each_word, parser, pieces, tokens};
use pulldown_cmark::{Event, TagEnd};

use super::symbols::{blackboard, symbol_of};

/// How many characters an excerpt has, and how many of them are the text's opening if the match lies further on.
/// `templates/search.js` cuts in the same way.
const LENGTH: usize = 240;
const OPENING: usize = 80;
const BEFORE_THE_MATCH: usize = 40;

/// Stands for a formula while the Markdown around it is read.
const FORMULA: char = '\u{fffc}';

/// Without its markup. Typesetting every formula would double the cost of a build, so a formula keeps its
/// source, with symbols for the commands that have one. Nothing is dropped that bears on its meaning.
pub fn plain(markdown: &str, macros: &Macros) -> String {
    let markdown = markdown.replace(FORMULA, " ");
    let mut prose = String::with_capacity(markdown.len());
    let mut formulas = vec![];
    let mut copied = 0;
    for piece in pieces(&markdown) {
        prose += &markdown[copied..piece.span.start];
        prose.push(FORMULA);
        formulas.push(match piece.kind {
            Kind::Formula { tex, .. } => with_symbols(&tex, macros),
            Kind::Mention(name) => name.into(),
            _ => markdown[piece.span.clone()].into(),
        });
        copied = piece.span.end;
    }
    prose += &markdown[copied..];

    let mut line = String::with_capacity(markdown.len());
    let mut formulas = prose.match_indices(FORMULA).map(|(at, _)| at).zip(formulas).peekable();
    for (event, span) in parser(&prose).into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                // A formula in a link's address is in no text.
                while formulas.next_if(|(at, _)| *at < span.start).is_some() {}
                for part in text.split_inclusive(FORMULA) {
                    match part.strip_suffix(FORMULA).and_then(|before| Some((before, formulas.next()?))) {
                        Some((before, (_, formula))) => line.extend([before, &formula]),
                        None => line.push_str(part),
                    }
                }
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak => line.push(' '),
            _ => {}
        }
    }
    one_line(&line)
}

pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for word in text.split_whitespace() {
        line.push_str(word);
        line.push(' ');
    }
    line.pop();
    line
}

fn with_symbols(tex: &str, macros: &Macros) -> String {
    const MOST_EXPANSIONS: usize = 100;
    const LONGEST_DEFINITION: usize = 60;
    let mut unread = Vec::with_capacity(tex.len());
    unread.extend(tokens(tex));
    unread.reverse();
    let mut expansions = 0;
    let mut line = String::with_capacity(tex.len());
    let mut follows_a_command = false;
    while let Some(token) = unread.pop() {
        let definition = macros.get(token);
        // A longer definition reads better under its name, and so does one with parameters.
        let is_simple =
            |definition: &&str| definition.len() <= LONGEST_DEFINITION && !definition.contains('#');
        if expansions < MOST_EXPANSIONS
            && let Some(definition) = definition.filter(is_simple)
        {
            expansions += 1;
            let start = unread.len();
            unread.extend(tokens(definition));
            unread[start..].reverse();
            continue;
        }
        let shown = match token {
            _ if definition.is_some() => token,
            "\\mathbb" => take_blackboard_letter(&mut unread).unwrap_or(token),
            "\\left" | "\\right" | "\\big" | "\\Big" | "\\displaystyle" | "\\!" => "",
            "\\," | "\\;" | "\\ " | "\\quad" | "\\qquad" | "~" => " ",
            _ => symbol_of(token).unwrap_or(token),
        };
        if follows_a_command && shown.starts_with(|c: char| c.is_ascii_alphabetic()) {
            line.push(' ');
        }
        follows_a_command = shown.starts_with('\\') && shown.ends_with(|c: char| c.is_ascii_alphabetic());
        line += shown;
    }
    line
}

/// Takes `{F}` or ` F` from the end of `unread`, which is in reverse order.
fn take_blackboard_letter(unread: &mut Vec<&str>) -> Option<&'static str> {
    let (letter, length) = match unread[..] {
        [.., "}", letter, "{"] => (letter, 3),
        [.., letter, " "] => (letter, 2),
        _ => return None,
    };
    let letter = blackboard(letter.chars().next()?)?;
    unread.truncate(unread.len() - length);
    Some(letter)
}

/// The whole line if it is short. Otherwise its opening, where the hypotheses are, and the first match.
/// Each cut is marked, and the flag says whether there is one.
pub fn excerpt(line: &str, is_match: impl Fn(&str) -> bool) -> (String, bool) {
    let chars: Vec<char> = line.chars().collect();
    if chars.len() <= LENGTH {
        return (line.into(), false);
    }
    let mut first_match = 0;
    let mut at = 0;
    for chunk in line.split(' ') {
        let mut is_found = false;
        each_word(chunk, |word| is_found |= is_match(word));
        if is_found {
            first_match = at;
            break;
        }
        at += chunk.chars().count() + 1;
    }
    let part = |start: usize, length: usize| String::from_iter(chars.iter().skip(start).take(length));
    if first_match + BEFORE_THE_MATCH <= LENGTH {
        return (format!("{} …", part(0, LENGTH)), true);
    }
    let start = first_match - BEFORE_THE_MATCH;
    let ending = if start + LENGTH - OPENING < chars.len() { " …" } else { "" };
    (format!("{} … {}{ending}", part(0, OPENING), part(start, LENGTH - OPENING)), true)
}

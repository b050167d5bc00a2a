//! Finds formulas and mentions in a text, before Markdown can take a `*`, a `|` or a line that starts
//! with `+` in them for its own. Of a formula and a code span, the one that opens first wins.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Tag};

use super::citation::Citation;
use super::macros::tokens;
use super::markdown::parser;

/// How deeply braces may nest in a formula.
pub const MAX_DEPTH: usize = 64;

/// Environments that are a display without any dollars around them.
const DISPLAYS: [&str; 7] = ["equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray"];

/// Those that a page shows as a display too, as it does any matrix, though the format reads them as prose.
const SHOWN_DISPLAYS: [&str; 9] =
    ["tikzcd", "CD", "mathpar", "prooftree", "array", "cases", "aligned", "gathered", "split"];

/// A part of a text that is not Markdown.
pub struct Piece<'a> {
    /// With its delimiters.
    pub span: Range<usize>,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Formula {
        tex: Cow<'a, str>,
        display: bool,
    },
    /// A `$$` with no partner.
    Unclosed,
    /// What would be shown as a formula, though the format sees none, if it had no comment. The line break that
    /// ends a comment there is no part of a wording, so two texts of one wording could show different things.
    Commented,
    Mention(&'a str),
}

/// Each `[[...]]` outside maths and code: its byte span, and the text inside.
pub fn mentions(body: &str) -> Vec<(Range<usize>, &str)> {
    if !body.contains("[[") {
        return Vec::new();
    }
    let mention = |piece| match piece {
        Piece { span, kind: Kind::Mention(name) } => Some((span, name)),
        _ => None,
    };
    pieces(body).into_iter().filter_map(mention).collect()
}

/// The formulas and mentions of a body, in order.
pub fn pieces(body: &str) -> Vec<Piece<'_>> {
    Scanner::new(body).scan_body().pieces
}

/// The citations of a body, in order. They are Markdown, and so no pieces.
pub(crate) fn citations(body: &str) -> Vec<Citation<'_>> {
    Scanner { is_for_showing: true, ..Scanner::new(body) }.scan_body().citations
}

/// The same, and what is only shown as a formula: more environments, and the text of a `math` fence.
/// No rule of the format may read these.
pub fn shown_pieces(body: &str) -> Vec<Piece<'_>> {
    Scanner { is_for_showing: true, ..Scanner::new(body) }.scan_body().pieces
}

fn has_comment(tex: &str) -> bool {
    tex.contains('%') && tokens(tex).map(str::len).sum::<usize>() < tex.len()
}

/// The same for a title or other field, which has no code blocks.
pub fn pieces_of_line(text: &str) -> Vec<Piece<'_>> {
    let mut scanner = Scanner::new(text);
    scanner.scan(text.len(), text.len());
    scanner.pieces
}

struct CodeBlock {
    span: Range<usize>,
    fenced: bool,
    /// The text of a `math` fence.
    formula: Option<Piece<'static>>,
}

fn code_blocks(body: &str) -> Vec<CodeBlock> {
    if !["```", "~~~", "    ", "\t"]
        .iter()
        .any(|sign| memmem::find(body.as_bytes(), sign.as_bytes()).is_some())
    {
        return Vec::new();
    }
    let mut blocks = Vec::new();
    let mut events = parser(body).into_offset_iter();
    while let Some((event, span)) = events.next() {
        if let Event::Start(Tag::CodeBlock(kind)) = event {
            let formula = is_math_fence(&kind).then(|| fenced_formula(body, &mut events)).flatten();
            blocks.push(CodeBlock { span, fenced: kind.is_fenced(), formula });
        }
    }
    blocks
}

pub fn is_math_fence(kind: &CodeBlockKind) -> bool {
    matches!(kind, CodeBlockKind::Fenced(language) if language.trim().eq_ignore_ascii_case("math"))
}

/// Reads the rest of a fence.
fn fenced_formula(body: &str, events: &mut OffsetIter) -> Option<Piece<'static>> {
    let mut tex = String::new();
    let mut span: Option<Range<usize>> = None;
    while let Some((Event::Text(text), line)) = events.next() {
        tex.push_str(&text);
        span.get_or_insert(line.clone()).end = line.end;
    }
    let span = span.filter(|_| !tex.trim().is_empty())?;
    let text = &body[span.clone()];
    let start = span.end - text.trim_start().len();
    // People keep the dollars that they had.
    let inside = tex.trim().strip_prefix("$$").and_then(|rest| rest.strip_suffix("$$")).unwrap_or(&tex);
    let kind = if has_comment(inside) {
        Kind::Commented
    } else {
        Kind::Formula { tex: inside.to_owned().into(), display: true }
    };
    Some(Piece { span: start..start + text.trim().len(), kind })
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// Where the paragraph ends that `at` was last in. Nothing reaches past it.
    paragraph_end: usize,
    /// Closers that the rest of this paragraph lacks, so that no search fails twice.
    absent: Vec<String>,
    pieces: Vec<Piece<'a>>,
    citations: Vec<Citation<'a>>,
    is_for_showing: bool,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            paragraph_end: 0,
            absent: Vec::new(),
            pieces: Vec::new(),
            citations: Vec::new(),
            is_for_showing: false,
        }
    }

    fn scan_body(mut self) -> Self {
        let end = self.text.len();
        for CodeBlock { span: block, fenced, formula: block_formula } in code_blocks(self.text) {
            // What looks like indented code may be the middle of a formula.
            self.scan(block.start, if fenced { block.start } else { end });
            if self.at <= block.start {
                self.at = block.end;
                if self.is_for_showing {
                    self.pieces.extend(block_formula);
                }
            }
        }
        self.scan(end, end);
        self
    }

    /// Reads the pieces that open before `until` and close before `limit`.
    fn scan(&mut self, until: usize, limit: usize) {
        let bytes = self.text.as_bytes();
        let special = |byte: &u8| matches!(byte, b'$' | b'\\' | b'`' | b'[' | b':');
        while let Some(skipped) = bytes.get(self.at..until).and_then(|rest| rest.iter().position(special)) {
            self.at += skipped;
            if self.at >= self.paragraph_end {
                self.paragraph_end = self.at + paragraph_length(&self.text[self.at..limit]);
                self.absent.clear();
            }
            let rest = &self.text[self.at..self.paragraph_end];
            self.at += match rest.as_bytes() {
                [b'$', b'$', ..] => {
                    self.formula(rest, 2, "$$").unwrap_or_else(|| self.push(2, Kind::Unclosed))
                }
                [b'$', ..] => self.formula(rest, 1, "$").unwrap_or(1),
                [b'\\', b'(', ..] => self.formula(rest, 2, r"\)").unwrap_or(2),
                [b'\\', b'[', ..] => self.formula(rest, 2, r"\]").unwrap_or(2),
                [b'\\', ..] => self.environment(rest).unwrap_or(2),
                [b'`', ..] => code_span_length(rest),
                [b'[', b'[', ..] => self.mention(rest).unwrap_or(1),
                [b'[', b'@', ..] => {
                    self.citations.extend(Citation::at(self.at, rest));
                    1
                }
                [b':', b'/', b'/', ..] => rest.find([' ', '\n', ')', '>', ']', '`']).unwrap_or(rest.len()),
                _ => 1,
            };
        }
    }

    fn push(&mut self, length: usize, kind: Kind<'a>) -> usize {
        self.pieces.push(Piece { span: self.at..self.at + length, kind });
        length
    }

    fn mention(&mut self, rest: &'a str) -> Option<usize> {
        let (name, after) = rest[2..].split_at(rest[2..].find(['[', ']', '\n', '$', '`'])?);
        (after.starts_with("]]") && !name.trim().is_empty())
            .then(|| self.push(name.len() + 4, Kind::Mention(name.trim())))
    }

    fn formula(&mut self, rest: &'a str, opener: usize, closer: &str) -> Option<usize> {
        let (tex, after) = rest[opener..].split_at(self.find(&rest[opener..], closer)?);
        if closer == "$" && is_money(&self.text[..self.at], tex, &after[1..]) {
            return None;
        }
        let kind = Kind::Formula { tex: self.unquoted(tex), display: matches!(closer, "$$" | r"\]") };
        Some(self.push(opener + tex.len() + closer.len(), kind))
    }

    fn environment(&mut self, rest: &'a str) -> Option<usize> {
        let named = rest.strip_prefix(r"\begin{")?;
        let name_length = |is_letter: fn(&char) -> bool| named.find(|c: char| !is_letter(&c) && c != '*');
        let mut name = &named[..name_length(char::is_ascii_lowercase)?];
        let is_in_format = DISPLAYS.contains(&name.strip_suffix('*').unwrap_or(name));
        if !is_in_format {
            name = &named[..name_length(char::is_ascii_alphabetic)?];
            let is_shown = SHOWN_DISPLAYS.contains(&name) || (name.ends_with("matrix") && name.len() < 8);
            (self.is_for_showing && is_shown).then_some(())?;
        }
        let closer = format!(r"\end{{{name}}}");
        let length = self.find(rest, &closer)? + closer.len();
        if !is_in_format && has_comment(&rest[..length]) {
            return Some(self.push(length, Kind::Commented));
        }
        Some(self.push(length, Kind::Formula { tex: self.unquoted(&rest[..length]), display: true }))
    }

    /// The first closer outside braces, so that `\text{if $x$}` stays whole; failing that, the first.
    fn find(&mut self, tex: &str, closer: &str) -> Option<usize> {
        if self.absent.iter().any(|absent| absent == closer) {
            return None;
        }
        let bytes = tex.as_bytes();
        let mut at = 0;
        let mut depth = 0usize;
        let mut first = None;
        while at < bytes.len() && (first.is_none() || depth <= MAX_DEPTH) {
            match bytes[at] {
                b'$' | b'\\' if bytes[at..].starts_with(closer.as_bytes()) => {
                    if depth == 0 || closer != "$" {
                        return Some(at);
                    }
                    first.get_or_insert(at);
                }
                b'\\' => at += 1,
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        if first.is_none() {
            self.absent.push(closer.to_owned());
        }
        first
    }

    /// A formula without the `>` that starts each of its lines in a block quote.
    fn unquoted(&self, tex: &'a str) -> Cow<'a, str> {
        if !tex.contains('\n') {
            return tex.into();
        }
        let line = self.text[..self.at].rsplit('\n').next().unwrap_or_default();
        let quotes = line.bytes().take_while(|b| b"> \t".contains(b)).filter(|&b| b == b'>').count();
        let unquote = |(number, mut line): (usize, &'a str)| {
            for _ in 0..if number == 0 { 0 } else { quotes } {
                let Some(rest) = line.trim_start().strip_prefix('>') else { break };
                line = rest;
            }
            line
        };
        tex.split_inclusive('\n').enumerate().map(unquote).collect::<String>().into()
    }
}

/// Whether two dollars are those of "$5 or $6", "$5 if $x$ holds" or "5$ or 6$".
fn is_money(before: &str, between: &str, after: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    let opens_next = between.ends_with(char::is_whitespace)
        && after.starts_with(|c: char| c.is_alphanumeric() || c == '\\');
    between.trim().is_empty()
        || (between.starts_with(digit) && (after.starts_with(digit) || opens_next))
        || (before.ends_with(digit) && between.starts_with(char::is_whitespace))
}

/// The length up to the first blank line, which may be inside a block quote.
fn paragraph_length(text: &str) -> usize {
    let blank = |&end: &usize| text[end + 1..].trim_start_matches([' ', '\t', '\r', '>']).starts_with('\n');
    memchr::memchr_iter(b'\n', text.as_bytes()).find(blank).unwrap_or(text.len())
}

/// The length of the code span that starts here, or of its backticks if nothing closes it.
fn code_span_length(text: &str) -> usize {
    let ticks = |at: usize| text[at..].bytes().take_while(|&byte| byte == b'`').count();
    let opener = ticks(0);
    let mut at = opener;
    while let Some(skipped) = text[at..].find('`') {
        let closer = ticks(at + skipped);
        at += skipped + closer;
        if closer == opener {
            return at;
        }
    }
    opener
}

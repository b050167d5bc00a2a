//! Checks and trims the library's MathML.
//!
//! The library does not escape all that it copies, so nothing of it reaches a page unless it is read
//! here as a known element, with known attributes, properly nested.

use std::borrow::Cow;

use super::Fallible;
use super::colour::Colour;

/// Browsers stop nesting elements at 512.
const MAX_NESTING: usize = 256;

/// A line may break after one of these, once so many symbols have passed since the last such place.
const BREAKS: [char; 16] = ['=', '<', '≤', '≥', '≠', '≡', '≅', '≪', '⊂', '⊆', '→', '↦', '≔', '+', '−', ','];
const UNBROKEN_SYMBOLS: usize = 10;

pub enum Part<'a> {
    Open { name: &'a str, attributes: &'a str },
    Empty { name: &'a str, attributes: &'a str },
    Close(&'a str),
    Text(&'a str),
}

/// The name and the value of each of a tag's attributes.
pub fn each_attribute(mut attributes: &str) -> impl Iterator<Item = (&str, &str)> {
    // Most elements have none, and the rest a few short ones, so a plain scan is the quickest.
    let until_quote = |text: &str| text.bytes().position(|byte| byte == b'"');
    std::iter::from_fn(move || {
        let (name, rest) = attributes.split_at(until_quote(attributes)?);
        let (value, rest) = rest[1..].split_at(until_quote(&rest[1..])?);
        attributes = &rest[1..];
        Some((name.trim_ascii_start().strip_suffix('=')?, value))
    })
}

/// The tags and texts of the library's output.
pub fn parts(mut mathml: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || {
        let bytes = mathml.as_bytes();
        let is_tag = matches!(bytes, [b'<', b'/' | b'a'..=b'z', ..]);
        if is_tag && let Some(end) = bytes.iter().position(|&byte| byte == b'>') {
            let tag = &mathml[1..end];
            mathml = &mathml[end + 1..];
            if let Some(name) = tag.strip_prefix('/') {
                return Some(Part::Close(name));
            }
            let inside = tag.strip_suffix('/').unwrap_or(tag);
            let (name, attributes) =
                inside.split_at(inside.bytes().position(|b| b == b' ').unwrap_or(inside.len()));
            return Some(match inside.len() < tag.len() {
                true => Part::Empty { name, attributes },
                false => Part::Open { name, attributes },
            });
        }
        let length = bytes.get(1..)?.iter().position(|&byte| byte == b'<').map_or(bytes.len(), |at| at + 1);
        let text;
        (text, mathml) = mathml.split_at(length);
        Some(Part::Text(text))
    })
}

/// What the library cannot make. It is asked for a space of as many `ex` as the mark's number, which keeps
/// the place and changes no spacing around it. All other lengths reach the library in ems.
#[derive(Clone)]
pub enum Mark {
    /// The element that begins with the mark gets this name and these attributes.
    Parent { name: &'static str, attributes: String },
    /// One element, in place of the mark.
    Element(String),
}

impl Mark {
    pub fn tex(index: usize) -> String {
        format!(r"\kern{}ex ", index + 1)
    }

    fn index(attributes: &str) -> Option<usize> {
        attributes.strip_prefix(" width=\"")?.strip_suffix("ex\"")?.parse::<usize>().ok()?.checked_sub(1)
    }
}

/// What a `<math>` element holds. It is safe to put in a page.
pub struct MathMl {
    pub markup: String,
    /// Where in it a line may break.
    pub breaks: Vec<usize>,
}

/// An element whose end tag is still to come.
struct Open<'a> {
    /// As the library calls it, and as we do.
    name: &'a str,
    renamed: &'a str,
    /// Where it starts in the output.
    start: usize,
}

/// Checks the library's markup, carries out the marks and shortens the rest.
pub fn tidy(mathml: &str, marks: &[Mark]) -> Fallible<MathMl> {
    let refused = || "the formula holds something that looks like markup".to_owned();
    let inside = mathml.split_once('>').and_then(|(_, rest)| rest.strip_suffix("</math>"));
    let mut out = String::with_capacity(mathml.len());
    let mut open: Vec<Open> = Vec::new();
    let mut breaks = Vec::new();
    let mut symbols = 0;
    let mut may_break = false;
    for part in parts(inside.ok_or_else(refused)?) {
        match part {
            Part::Open { name, attributes } | Part::Empty { name, attributes } => {
                if !is_element(name) || !are_attributes(attributes) {
                    return Err(refused());
                }
                if may_break && open.is_empty() && symbols >= UNBROKEN_SYMBOLS {
                    breaks.push(out.len());
                    symbols = 0;
                }
                may_break = false;
                if matches!(part, Part::Open { .. }) {
                    if open.len() == MAX_NESTING {
                        return Err(format!("the formula nests more than {MAX_NESTING} deep"));
                    }
                    open.push(Open { name, renamed: name, start: out.len() });
                    push_start_tag(&mut out, name, attributes);
                    continue;
                }
                match Mark::index(attributes).and_then(|index| marks.get(index)) {
                    Some(Mark::Element(markup)) => {
                        out.push_str(markup);
                        symbols += markup.len().saturating_sub("<mtext></mtext>".len());
                    }
                    Some(Mark::Parent { name, attributes }) => {
                        let parent = open.last_mut().ok_or_else(refused)?;
                        parent.renamed = name;
                        out.truncate(parent.start);
                        out.extend(["<", name, attributes, ">"]);
                    }
                    None => out.extend(["<", name, attributes, "/>"]),
                }
            }
            Part::Close(name) => {
                let element = open.pop_if(|element| element.name == name).ok_or_else(refused)?;
                close(&mut out, element.renamed, element.start);
            }
            Part::Text(text) => {
                // A sign that belongs to what follows it, as in `(−1`, has attributes that close the gap.
                let is_spaced = open.len() == 1 && out.ends_with("<mo>");
                may_break = is_spaced && (text.ends_with(BREAKS) || text == "&gt;");
                symbols += text.chars().count();
                push_text(&mut out, text);
            }
        }
    }
    if open.is_empty() { Ok(MathMl { markup: out, breaks }) } else { Err(refused()) }
}

fn push_start_tag(out: &mut String, name: &str, attributes: &str) {
    let hex = attributes.strip_prefix(" style=\"color:#").and_then(|rest| rest.strip_suffix(";\""));
    match hex.and_then(|hex| Colour::parse("HTML", hex)) {
        Some(colour) => out.extend(["<", name, &colour.attributes(), ">"]),
        None => out.extend(["<", name, attributes, ">"]),
    }
}

/// Ends the element that begins at `start`, in the shortest way that looks the same.
fn close(out: &mut String, name: &str, start: usize) {
    const WRAPPER: &str = "<mrow><mspace/>";
    const TIGHT: &str = r#"<mo stretchy="false" lspace="0" rspace="0">"#;
    let element = &out[start..];
    let wrapped = element.strip_prefix(WRAPPER).and_then(|inside| inside.strip_suffix("</mi>"));
    if wrapped.is_some_and(|inside| inside.starts_with("<mi") && inside.rfind('<') == Some(0)) {
        return out.replace_range(start..start + WRAPPER.len(), "");
    }
    if matches!(element.strip_prefix(TIGHT), Some("|" | "‖")) {
        out.replace_range(start..start + TIGHT.len(), "<mi>");
        return out.push_str("</mi>");
    }
    if matches!(element.strip_prefix("<mo>"), Some("′" | "″" | "‴")) {
        out.insert_str(start + "<mo".len(), r#" class="p""#);
    } else if matches!(name, "mover" | "munder") {
        mark_wide_accent(out, name, start);
    }
    out.extend(["</", name, ">"]);
}

/// Chromium stretches these accents a little or not at all, so `templates/math.css` draws them.
fn mark_wide_accent(out: &mut String, name: &str, start: usize) {
    let Some(accent_start) = out.rfind("<mo").filter(|&at| at > start) else { return };
    let (class, accent) = match (name, &out[accent_start..]) {
        ("mover", "<mo stretchy=\"true\">\u{302}</mo>") => ("hat", "\u{302}"),
        ("mover", "<mo stretchy=\"true\">ˇ</mo>") => ("check", "\u{30c}"),
        ("mover", "<mo stretchy=\"true\">~</mo>") => ("tilde", "\u{303}"),
        ("munder", "<mo>~</mo>") if out[start..].starts_with("<munder accent") => ("tilde", "\u{330}"),
        _ => return,
    };
    out.truncate(accent_start);
    out.extend([r#"<mo stretchy="true">"#, accent, "</mo>"]);
    out.insert_str(start + 1 + name.len(), &format!(r#" class="{class}""#));
}

pub fn unescape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte != b'&') {
        return text.into();
    }
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")];
    entities.iter().fold(text.to_owned(), |text, (entity, character)| text.replace(entity, character)).into()
}

/// Escapes what the library left unescaped.
fn push_text(out: &mut String, text: &str) {
    for (at, character) in text.char_indices() {
        match character {
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '&' if !["&lt;", "&gt;", "&amp;"].iter().any(|e| text[at..].starts_with(e)) => {
                out.push_str("&amp;")
            }
            other => out.push(other),
        }
    }
}

#[rustfmt::skip]
fn is_element(name: &str) -> bool {
    matches!(name,
        "mi" | "mo" | "mn" | "mrow" | "msub" | "msup" | "msubsup" | "mspace" | "mtext" | "mfrac"
        | "mover" | "munder" | "munderover" | "msqrt" | "mroot" | "mtable" | "mtr" | "mtd" | "mpadded"
        | "mphantom" | "menclose" | "mmultiscripts" | "mprescripts")
}

/// Only the library writes straight quotes, so the values are its own.
#[rustfmt::skip]
fn are_attributes(mut attributes: &str) -> bool {
    while !attributes.is_empty() {
        let Some((name, rest)) = attributes.split_once('"') else { return false };
        let Some((_, rest)) = rest.split_once('"') else { return false };
        attributes = rest;
        if !matches!(name,
            " stretchy=" | " lspace=" | " rspace=" | " mathvariant=" | " displaystyle="
            | " scriptlevel=" | " accent=" | " accentunder=" | " form=" | " movablelimits=" | " largeop="
            | " symmetric=" | " minsize=" | " maxsize=" | " linethickness=" | " width=" | " height="
            | " notation=" | " style=" | " class=")
        {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    #[test]
    fn unknown_markup_is_refused() {
        for mathml in ["<script></script>", "<mi onclick=x></mi>", r#"<mi href="x"></mi>"#, "</mo>", "<mo>"] {
            assert!(super::tidy(&format!("<math>{mathml}</math>"), &[]).is_err(), "{mathml}");
        }
    }
}

//! Checks and trims the library's MathML.
//!
//! The library copies the names of operators into its output unescaped, so nothing of it reaches a
//! page unless it is read here as a known element, with known attributes, properly nested.

/// Browsers stop nesting elements at 512.
const MAX_NESTING: usize = 256;

pub enum Part<'a> {
    Open { name: &'a str, attributes: &'a str },
    Empty { name: &'a str, attributes: &'a str },
    Close(&'a str),
    Text(&'a str),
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

/// The markup for a page.
pub fn tidy(mathml: &str, display: bool) -> Result<String, String> {
    let refused = || "the formula holds something that looks like markup".to_owned();
    let mut out = String::with_capacity(mathml.len() + 48);
    let mut open = Vec::new();
    if display {
        out.push_str(r#"<span class="display" tabindex="0">"#);
    }
    for part in parts(mathml) {
        match part {
            Part::Open { name, attributes } | Part::Empty { name, attributes } => {
                if !is_element(name) || !are_attributes(attributes) {
                    return Err(refused());
                }
                out.extend(["<", name, attributes]);
                if let Part::Empty { .. } = part {
                    out.push('/');
                } else if open.len() == MAX_NESTING {
                    return Err(format!("the formula nests more than {MAX_NESTING} deep"));
                } else {
                    open.push(name);
                }
                out.push('>');
            }
            Part::Close(name) if open.pop() == Some(name) => out.extend(["</", name, ">"]),
            Part::Close(_) => return Err(refused()),
            Part::Text(text) => push_text(&mut out, text),
        }
    }
    if display {
        out.push_str("</span>");
    }
    if open.is_empty() { Ok(out) } else { Err(refused()) }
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
        "mi" | "mo" | "mn" | "math" | "mrow" | "msub" | "msup" | "msubsup" | "mspace" | "mtext" | "mfrac"
        | "mover" | "munder" | "munderover" | "msqrt" | "mroot" | "mtable" | "mtr" | "mtd" | "mpadded"
        | "mphantom" | "menclose" | "mmultiscripts" | "mprescripts"
        | "b" | "i" | "em" | "code" | "span" | "s" | "u")
}

/// Only the library writes straight quotes, so the values are its own.
#[rustfmt::skip]
fn are_attributes(mut attributes: &str) -> bool {
    while !attributes.is_empty() {
        let Some((name, rest)) = attributes.split_once('"') else { return false };
        let Some((_, rest)) = rest.split_once('"') else { return false };
        attributes = rest;
        if !matches!(name,
            " stretchy=" | " lspace=" | " rspace=" | " mathvariant=" | " display=" | " displaystyle="
            | " scriptlevel=" | " accent=" | " accentunder=" | " form=" | " movablelimits=" | " largeop="
            | " symmetric=" | " minsize=" | " maxsize=" | " linethickness=" | " width=" | " height="
            | " notation=" | " style=" | " class=")
        {
            return false;
        }
    }
    true
}

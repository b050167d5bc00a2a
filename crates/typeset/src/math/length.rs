//! TeX's lengths, in ems of a 10 point font.

use super::Fallible;
use super::input::{Input, is_command};

/// No length is longer, so that no formula takes up more than some screens.
const LONGEST: f32 = 100.0;

/// The units, and the lengths of a usual document that people use as units.
fn unit(name: &str) -> Option<f32> {
    Some(match name {
        "em" => 1.0,
        "ex" => 0.431,
        "mu" => 1.0 / 18.0,
        "pt" | "bp" | "px" => 0.1,
        "pc" | r"\baselineskip" | r"\normalbaselineskip" | r"\bigskipamount" => 1.2,
        "mm" => 0.2845,
        "cm" => 2.845,
        "in" => 7.227,
        "sp" | r"\mathsurround" | r"\depth" => 0.0,
        r"\arrayrulewidth" | r"\fboxrule" => 0.04,
        r"\nulldelimiterspace" => 0.12,
        r"\thinmuskip" => 3.0 / 18.0,
        r"\medmuskip" => 4.0 / 18.0,
        r"\thickmuskip" => 5.0 / 18.0,
        r"\jot" | r"\fboxsep" | r"\smallskipamount" => 0.3,
        r"\arraycolsep" | r"\tabcolsep" | r"\medskipamount" => 0.55,
        r"\height" | r"\totalheight" | r"\width" => 0.7,
        r"\parindent" | r"\fill" | r"\multlinegap" | r"\leftmargin" | r"\mathindent" => 1.5,
        r"\textwidth" | r"\linewidth" | r"\columnwidth" | r"\hsize" | r"\displaywidth" => 32.0,
        _ => return None,
    })
}

/// A length such as `-1.5em`, `0,5 cm`, `.5\arraycolsep` or `1em plus 2pt`.
pub fn parse(text: &str) -> Option<f32> {
    let text = text.split("plus").next()?.split("minus").next()?.replace([' ', '{', '}'], "");
    let (amount, name) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic() || c == '\\')?);
    let amount = match amount {
        "" if is_command(name) => 1.0,
        "-" if is_command(name) => -1.0,
        _ => number(amount)?,
    };
    Some((amount * unit(name)?).clamp(-LONGEST, LONGEST))
}

pub fn number(text: &str) -> Option<f32> {
    let text = text.trim();
    let number = text.parse().or_else(|_| text.replace(',', ".").parse());
    number.ok().filter(|number: &f32| number.is_finite())
}

pub fn of(tokens: &[&str], command: &str) -> Fallible<f32> {
    let text = tokens.concat();
    parse(&text).ok_or_else(|| format!("`{command}` needs a length, such as `1em`, and has `{text}`"))
}

/// The sign and the digits that come next.
pub fn read_number(input: &mut Input) -> String {
    const PARTS: [&str; 13] = ["+", "-", ".", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
    let mut number = String::from(input.next_of(&PARTS).unwrap_or_default());
    while input.ahead().next().is_some_and(|token| PARTS[2..].contains(&token)) {
        number.extend(input.next());
    }
    number
}

/// Reads a length that has no braces around it, as after `\kern`.
pub fn read(input: &mut Input, command: &str) -> Fallible<f32> {
    let mut text = read_number(input);
    let unit_tokens = if input.peek().is_some_and(is_command) { 1 } else { 2 };
    for _ in 0..unit_tokens {
        text.extend(input.next());
    }
    // Nothing here stretches or shrinks.
    for word in ["plus", "minus"] {
        if input.accept_word(word) {
            read_number(input);
            let _ = ["fill", "fil", "em", "ex", "mu", "pt", "mm", "cm"].iter().any(|u| input.accept_word(u));
        }
    }
    of(&[&text], command)
}

/// A length in markup.
pub struct Em(pub f32);

impl std::fmt::Display for Em {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Adding zero turns a negative zero into a plain one.
        write!(f, "{}em", (self.0 * 100.0).round() / 100.0 + 0.0)
    }
}

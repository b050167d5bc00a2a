//! Words with their roles. A terminal colours them, a page marks them up, and anything else prints them as they are.

use std::borrow::Cow;
use std::fmt;

use cairn_core::ledger::Revision;
use cairn_core::scope::{Range, Scope};
use cairn_core::standing::Standing;
use cairn_text::Macros;
use serde::Serialize;

use crate::Stretch;
use crate::difference::marked;
use crate::pages::{Attachment, Link, Shared};

/// A line's worth of words.
#[derive(Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Phrase(Vec<Span>);

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Span {
    Words(String),
    /// A record's name.
    Name(String),
    /// A claim's standing. Its limits are in the same phrase.
    Standing(Tone),
    /// What has become of a record other than a claim.
    State(Cow<'static, str>, Tone),
    /// A variable of a scope.
    Variable(String),
    /// The 6 of 10^6.
    Exponent(String),
    /// What is said in a lower voice.
    Aside(Phrase),
    Text(Text),
    /// A field that may cite works, with the files that say what those are.
    Citing(Text, Vec<Attachment>),
    Code(String),
    Break,
    /// From one wording to another.
    Difference(Vec<Stretch>),
    /// A link to a record, with its badge.
    Record(Shared<Link>),
    /// A link to a record in running text.
    Mention(Shared<Link>),
    /// A link to any other page of the site.
    Link {
        path: String,
        label: Phrase,
    },
    /// A file to save, and what it is called.
    Download {
        path: String,
        name: String,
    },
}

/// A short field of a record, such as its title. It may have formulas.
#[derive(Clone, Serialize)]
pub struct Text {
    pub source: String,
    pub macros: Macros,
}

impl Text {
    pub(crate) fn of(record: Revision, source: &str) -> Self {
        let macros = if source.contains('\\') { record.macros().clone() } else { Macros::default() };
        Self { source: source.into(), macros }
    }
}

/// A colour, called after the standing that has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct Tone(pub(crate) Standing);

/// A tone, for an output that has few colours.
#[derive(Clone, Copy)]
pub enum Mood {
    Good,
    Bad,
    Unsure,
    Plain,
    Faint,
}

impl Tone {
    /// As a style sheet calls it.
    pub fn class(self) -> &'static str {
        self.0.as_str()
    }

    pub fn mood(self) -> Mood {
        match self.0 {
            Standing::Established | Standing::Defined => Mood::Good,
            Standing::Refuted | Standing::Contested => Mood::Bad,
            Standing::Conditional | Standing::Partial | Standing::Candidate => Mood::Unsure,
            Standing::Open => Mood::Plain,
            Standing::Withdrawn | Standing::Unauthorized => Mood::Faint,
        }
    }
}

impl Phrase {
    pub fn spans(&self) -> &[Span] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn push(&mut self, more: impl Into<Self>) {
        for span in more.into().0 {
            match (self.0.last_mut(), span) {
                (Some(Span::Words(words)), Span::Words(next)) => words.push_str(&next),
                (_, span) => self.0.push(span),
            }
        }
    }

    pub(crate) fn and(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    pub(crate) fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for part in parts {
            if !joined.is_empty() {
                joined.push(separator);
            }
            joined.push(part);
        }
        joined
    }

    pub(crate) fn link(path: String, label: impl Into<Self>) -> Self {
        Span::Link { path, label: label.into() }.into()
    }

    /// `2 ≤ n ≤ 10^6`.
    pub(crate) fn range(variable: &str, range: &Range) -> Self {
        // No name of a case holds a control character, so this marks the variable alone.
        const HOLE: &str = "\u{1}";
        let mut phrase = Self::default();
        for word in range.describe(HOLE).split_inclusive(' ') {
            let power = word.split_once('^').filter(|_| range.interval().is_some());
            if let Some((before, after)) = word.split_once(HOLE) {
                phrase = phrase.and(before).and(Span::Variable(variable.into())).and(after);
            } else if let Some((base, rest)) = power {
                let exponent = rest.trim_end();
                phrase = phrase.and(base).and(Span::Exponent(exponent.into())).and(&rest[exponent.len()..]);
            } else {
                phrase.push(word);
            }
        }
        phrase
    }
}

impl From<Span> for Phrase {
    fn from(span: Span) -> Self {
        Self(vec![span])
    }
}

impl From<Text> for Phrase {
    fn from(text: Text) -> Self {
        Span::Text(text).into()
    }
}

impl From<String> for Phrase {
    fn from(words: String) -> Self {
        if words.is_empty() { Self::default() } else { Span::Words(words).into() }
    }
}

impl From<&str> for Phrase {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<&Scope> for Phrase {
    fn from(scope: &Scope) -> Self {
        if scope.is_single() {
            return scope.to_string().into();
        }
        Self::join(scope.variables().map(|(name, range)| Self::range(name, range)), ", ")
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|span| span.fmt(f))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Words(words) | Self::Name(words) | Self::Variable(words) => f.write_str(words),
            Self::Standing(tone) => f.write_str(tone.0.as_str()),
            Self::State(words, _) => f.write_str(words),
            Self::Exponent(exponent) => write!(f, "^{exponent}"),
            Self::Aside(phrase) | Self::Link { label: phrase, .. } => phrase.fmt(f),
            Self::Text(text) | Self::Citing(text, _) => f.write_str(&text.source),
            Self::Code(code) | Self::Download { name: code, .. } => f.write_str(code),
            Self::Difference(stretches) => f.write_str(&marked(stretches).replace('\n', " ")),
            Self::Break => f.write_str(" "),
            Self::Record(link) => write!(f, "{} {}", link.title.source, link.badge),
            Self::Mention(link) => f.write_str(&link.title.source),
        }
    }
}

/// The first few of some words, with commas: `a, b, c and 2 more`.
pub(crate) fn first_few(words: impl IntoIterator<Item = String>, total: usize) -> String {
    const FEW: usize = 3;
    let shown = Vec::from_iter(words.into_iter().take(FEW));
    format!("{}{}", shown.join(", "), and_more(total - shown.len()))
}

pub(crate) fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}

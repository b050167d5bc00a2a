//! The small shapes that many templates share.

use cairn_view::pages::{self as cards, Bounded, Facts, Shared};
use cairn_view::{Phrase, Tone};
use serde::Serialize;
use tera::Value;

use super::Renderer;
use crate::html::{Html, href};

#[derive(Serialize)]
pub struct List<T> {
    items: Vec<T>,
    more: usize,
    href: Option<String>,
}

#[derive(Serialize)]
pub struct Fact {
    label: &'static str,
    values: Vec<Html>,
}

#[derive(Serialize)]
pub struct Notice {
    tone: Tone,
    head: &'static str,
    text: Html,
}

#[derive(Serialize)]
struct Signed<'c> {
    name: &'c str,
    href: String,
    agent: Option<&'c str>,
    date: &'c str,
    log: String,
    unsealed: bool,
}

#[derive(Serialize)]
pub struct Pager {
    number: usize,
    first: String,
    previous: Option<String>,
    next: Option<String>,
    last: String,
}

/// How many claims have one standing, and their place in a bar, in percent.
#[derive(Serialize)]
pub struct Share {
    standing: Tone,
    count: usize,
    from: String,
    share: String,
}

impl<T> List<T> {
    pub fn of<'c, C>(list: &'c Bounded<C>, show: impl FnMut(&'c C) -> T) -> Self {
        Self {
            items: list.items.iter().map(show).collect(),
            more: list.more,
            href: list.path.as_deref().map(href),
        }
    }
}

impl Pager {
    /// `root` is the way from the page to the site's root.
    pub fn of(card: &cards::Pager, root: &str) -> Self {
        let href = |path: &String| format!("{root}{path}");
        Self {
            number: card.number,
            first: href(&card.first),
            previous: card.previous.as_ref().map(href),
            next: card.next.as_ref().map(href),
            last: href(&card.last),
        }
    }
}

pub fn tally(shares: &[cairn_view::Share]) -> Vec<Share> {
    let total: usize = shares.iter().map(|share| share.count).sum();
    let percent = |count: usize| format!("{:.2}", 100.0 * count as f64 / total as f64);
    let mut bar = vec![];
    let mut before = 0;
    for &cairn_view::Share { standing, count } in shares {
        bar.push(Share { standing, count, from: percent(before), share: percent(count) });
        before += count;
    }
    bar
}

impl Renderer<'_, '_> {
    pub fn signed(&self, card: &Shared<cards::Signed>) -> Value {
        self.signatures.get(&card.fingerprint(), || {
            Value::from_serializable(&Signed {
                name: &card.signer.name,
                href: self.href(&card.key_path),
                agent: card.signer.agent.as_deref(),
                date: &card.date,
                log: self.href(&card.log_path),
                unsealed: card.unsealed,
            })
        })
    }

    pub fn facts(&self, facts: &Facts) -> Vec<Fact> {
        facts.0.iter().map(|fact| Fact { label: fact.label, values: self.all(&fact.values) }).collect()
    }

    pub fn notices(&self, notices: &[cards::Notice]) -> Vec<Notice> {
        let show = |notice: &cards::Notice| Notice {
            tone: notice.tone,
            head: notice.head,
            text: self.html(&notice.text),
        };
        notices.iter().map(show).collect()
    }

    pub fn links(&self, list: &Bounded<Phrase>) -> List<Html> {
        List::of(list, |link| self.html(link))
    }

    pub fn records(&self, list: &Bounded<Shared<cards::RecordCard>>) -> List<Value> {
        List::of(list, |card| self.record(card))
    }
}

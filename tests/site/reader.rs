//! Reads a built site as a visitor would.

use std::collections::BTreeMap;

use crate::common::Ledger;

#[derive(PartialEq)]
pub struct Site(pub BTreeMap<String, Vec<u8>>);

impl Site {
    /// Builds it, and checks every link.
    #[track_caller]
    pub fn of(ledger: &Ledger) -> Self {
        ledger.ok("build");
        let site = Self::read(ledger);
        site.check_links();
        site
    }

    pub fn read(ledger: &Ledger) -> Self {
        Self(
            ledger
                .files("site")
                .into_iter()
                .map(|(path, bytes)| (path["site/".len()..].into(), bytes))
                .collect(),
        )
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> &str {
        str::from_utf8(self.0.get(path).unwrap_or_else(|| panic!("there is no {path}"))).unwrap()
    }

    pub fn pages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().filter(|path| path.ends_with(".html")).map(|path| (path.as_str(), self.page(path)))
    }

    /// The first path that starts so.
    #[track_caller]
    pub fn find(&self, start: &str) -> &str {
        self.0.keys().find(|path| path.starts_with(start)).unwrap_or_else(|| panic!("there is no {start}*"))
    }

    /// The page's words hold each of these, in this order.
    #[track_caller]
    pub fn says(&self, path: &str, phrases: &[&str]) {
        let page = self.page(path);
        let text = words(page.split_once("<main").map_or(page, |(_, main)| main));
        phrases.iter().fold(text.as_str(), |rest, phrase| {
            rest.split_once(phrase)
                .unwrap_or_else(|| panic!("{path} lacks {phrase:?} at its place in:\n{text}"))
                .1
        });
    }

    fn check_links(&self) {
        for (path, page) in self.pages() {
            let mut ids = Vec::from_iter(attribute(page, "id"));
            ids.sort_unstable();
            assert!(ids.windows(2).all(|pair| pair[0] != pair[1]), "{path} repeats an id: {ids:?}");
            let links = ["href", "src", "action"].into_iter().flat_map(|name| attribute(page, name));
            for link in links.filter(|link| !link.contains(':')) {
                let (address, anchor) = link.split_once('#').unwrap_or((link, ""));
                let mut parts = Vec::from_iter(path.split('/'));
                if !address.is_empty() {
                    parts.pop();
                    for part in address.split('/') {
                        match part {
                            ".." => assert!(parts.pop().is_some(), "{path} links out of the site: {link}"),
                            _ => parts.push(part),
                        }
                    }
                }
                let target = parts.join("/");
                assert!(self.0.contains_key(&target), "{path} has a broken link: {link}");
                let is_found = || attribute(self.page(&target), "id").any(|id| id == anchor);
                assert!(
                    anchor.is_empty() || target.ends_with("map.html") || is_found(),
                    "{path}: no anchor {link}"
                );
            }
        }
    }
}

pub fn tags(markup: &str) -> impl Iterator<Item = &str> {
    markup.split('<').skip(1).map(|rest| rest.split_once('>').expect("each tag ends").0)
}

pub fn attribute<'a>(markup: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let start = format!(" {name}=\"");
    tags(markup).filter_map(move |tag| tag.split_once(&start)?.1.split('"').next())
}

fn words(markup: &str) -> String {
    let text =
        String::from_iter(markup.split('<').map(|rest| rest.split_once('>').map_or(rest, |(_, text)| text)));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

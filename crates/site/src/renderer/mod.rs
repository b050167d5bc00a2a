//! Turns the pieces of cards into what templates get. `docs/templates.md` lists the same fields.
//!
//! A renderer serves the pages of one part. A proof is on its own page and its claim's, and is typeset once.

mod citations;
mod phrase;
mod record;
mod shapes;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;
use std::sync::PoisonError;

use cairn_diagnostic::Diagnostic;
use cairn_view::pages::{Fingerprint, RecordKey};
use foldhash::HashMap;
use tera::Value;

pub use citations::Bibliographies;
pub use record::Typeset;
pub use shapes::{Fact, List, Notice, Pager, Share, tally};

use crate::Site;
use crate::html;

/// Bytes that a difference keeps on each side of a change.
pub const CONTEXT: usize = 160;

pub struct Renderer<'s, 'a> {
    pub site: &'s Site<'a>,
    /// The folder that its pages are in, if links within it are to be short.
    folder: Option<&'s str>,
    bodies: Memo<RecordKey, Rc<Typeset>>,
    records: Memo<RecordKey, Value>,
    statements: Memo<RecordKey, Value>,
    signatures: Memo<Fingerprint, Value>,
    /// By the mission's name.
    headings: Memo<String, Value>,
    /// For the records that the page shows in full: where on it a link to each leads, by the record's path.
    anchors: HashMap<String, String>,
    has_warned: Cell<bool>,
}

impl<'s, 'a> Renderer<'s, 'a> {
    pub fn new(site: &'s Site<'a>, folder: Option<&'s str>) -> Self {
        Self {
            site,
            folder,
            bodies: Memo::new(),
            records: Memo::new(),
            statements: Memo::new(),
            signatures: Memo::new(),
            headings: Memo::new(),
            anchors: HashMap::default(),
            has_warned: Cell::new(false),
        }
    }

    /// One for a single page, whose links to these paths stay on it.
    pub fn with_anchors(&self, anchors: HashMap<String, String>) -> Self {
        Self { anchors, ..Self::new(self.site, self.folder) }
    }

    /// The shortest way from its pages to `path`.
    pub fn href(&self, path: &str) -> String {
        let beside = self.folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix('/'));
        beside.map_or_else(|| html::href(path), String::from)
    }

    /// Where a link to a record, or to an equation in it, leads.
    fn href_of(&self, path: &str) -> String {
        let (page, equation) = path.split_once('#').unzip();
        match self.anchors.get(page.unwrap_or(path)) {
            Some(anchor) => format!("#{}", equation.unwrap_or(anchor)),
            None => self.href(path),
        }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.has_warned.set(true);
        self.site.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }

    /// Whether it has warned since it was last asked.
    pub fn take_has_warned(&self) -> bool {
        self.has_warned.take()
    }
}

struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, key: &K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let made = make();
        self.0.borrow_mut().insert(key.clone(), made.clone());
        made
    }
}

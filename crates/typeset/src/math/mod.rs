//! From a formula to MathML Core.
//!
//! `expand` leaves TeX that `math-core` knows, with marks for what it does not; `library` converts that;
//! `mathml` checks the result and carries out the marks; and `lines` fits it into a page.

mod colour;
mod diagram;
mod dialect;
mod expand;
mod input;
mod length;
mod library;
mod lines;
mod mathml;
mod measure;
mod plain;
mod source;
mod symbols;

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use cairn_text::Macros;
use foldhash::HashMap;
use foldhash::fast::FixedState;

pub(crate) use measure::least_width;
pub(crate) use source::{Definitions, maths_for, packages, source};

/// The error says why a formula is shown as its source.
type Fallible<T> = Result<T, String>;

/// How many tokens a formula may have, with all that its macros add.
const MAX_TOKENS: usize = 20_000;
const MAX_COLUMNS: usize = 100;

const SHARDS: usize = 64;
/// The shards hold the formulas of a large mission, so that a target's argument and the pages of its steps,
/// which are made far apart, typeset them once.
const SHARD_BYTES: usize = 1 << 20;

/// Renders text, and remembers the formulas that it has typeset. Threads share one.
pub struct Typesetter {
    cache: [Mutex<Shard>; SHARDS],
}

/// By the hash of what was asked for. A full shard is emptied.
#[derive(Default)]
struct Shard {
    formulas: HashMap<u64, Remembered>,
    bytes: usize,
}

struct Remembered {
    tex: Box<str>,
    display: bool,
    macros: Macros,
    markup: Box<str>,
}

impl Default for Typesetter {
    fn default() -> Self {
        Self { cache: std::array::from_fn(|_| Mutex::default()) }
    }
}

impl Typesetter {
    /// Appends a formula's markup, or says why there is none.
    pub fn formula(&self, tex: &str, display: bool, macros: &Macros, out: &mut String) -> Fallible<()> {
        let asked = (tex, display, macros.identity());
        let hash = FixedState::default().hash_one(asked);
        let shard = || self.cache[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = shard().formulas.get(&hash)
            && (&*known.tex, known.display, known.macros.identity()) == asked
        {
            out.push_str(&known.markup);
            return Ok(());
        }
        let mathml = expand::expand(tex, display, macros)?.convert()?;
        let markup = if display { lines::displayed(&mathml) } else { lines::inline(&mathml) };
        out.push_str(&markup);
        let known = Remembered { tex: tex.into(), display, macros: macros.clone(), markup: markup.into() };
        let mut shard = shard();
        if shard.bytes > SHARD_BYTES {
            *shard = Shard::default();
        }
        shard.bytes += size_of::<Remembered>() + tex.len() + known.markup.len();
        shard.formulas.insert(hash, known);
        Ok(())
    }

    pub(super) fn plain_formula(&self, tex: &str, macros: &Macros) -> Option<String> {
        plain::plain(&expand::expand(tex, false, macros).ok()?.convert().ok()?.markup)
    }
}

//! Entries that an earlier command verified and read. One is taken from the cache while none of its files has changed.

use std::path::Path;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use cairn_core::chain::{Damage, Entry};
use cairn_core::ledger::Parsed;
use cairn_core::record::Record;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::cache::{Cache, Moment, OpenFolder, Stamp};

/// The cache has a file for so many neighbouring entries, so a new entry rewrites little of it.
const ENTRIES_PER_FILE: usize = 256;

/// Those of an entry's folder and of what is in it, by their paths there, from before they were read.
pub type Stamps = Vec<(String, Option<Stamp>)>;

/// None for a folder that git left empty.
pub type Opened = Option<Result<Arc<Parsed>, Damage>>;

/// Written with references, and read with what they refer to.
#[derive(BorshSerialize, BorshDeserialize)]
struct Remembered<S, E, R> {
    stamps: S,
    entry: E,
    records: R,
}

type Owned = Remembered<Stamps, Entry, Vec<Record>>;

/// Each of the folders, which are sorted, from the cache or else from `open`.
pub fn open_all(
    cache: &Cache,
    root: &Path,
    folders: &[String],
    open: impl Fn(&str) -> (Opened, Stamps) + Sync,
) -> Vec<Opened> {
    let months = folders.chunk_by(|a, b| Path::new(a).parent() == Path::new(b).parent());
    let groups = Vec::from_iter(months.flat_map(|month| month.chunks(ENTRIES_PER_FILE)));
    let groups = groups.into_par_iter().with_max_len(1).map(|group| open_group(cache, root, group, &open));
    let (opened, were_written): (Vec<_>, Vec<_>) = groups.unzip();
    if were_written.contains(&true) {
        cache.trim();
    }
    opened.into_iter().flatten().collect()
}

/// Also says whether the cache was written.
fn open_group(
    cache: &Cache,
    root: &Path,
    folders: &[String],
    open: &(impl Fn(&str) -> (Opened, Stamps) + Sync),
) -> (Vec<Opened>, bool) {
    let start = Moment::now();
    let name = format!("entries from {}", folders[0]);
    let remembered: Vec<Owned> = cache.read(&name).unwrap_or_default();
    let mut remembered =
        HashMap::from_iter(remembered.into_iter().map(|known| (known.entry.folder().to_owned(), known)));
    let known = Vec::from_iter(folders.iter().map(|folder| (folder, remembered.remove(folder))));

    let month = OpenFolder::at(&root.join(Path::new(&folders[0]).parent().unwrap_or(Path::new(""))));
    let recall_or_open = |(folder, known): (&String, Option<Owned>)| match known {
        Some(known) if is_untouched(&month, folder, &known.stamps) => {
            let parsed = Parsed { entry: Arc::new(known.entry), records: known.records, unreadable: vec![] };
            (Some(Ok(Arc::new(parsed))), known.stamps, false)
        }
        _ => {
            let (opened, stamps) = open(folder);
            (opened, stamps, true)
        }
    };
    let found: Vec<_> = known.into_par_iter().with_min_len(16).map(recall_or_open).collect();

    let mut to_remember = vec![];
    let mut has_news = false;
    for (opened, stamps, is_new) in &found {
        let is_settled =
            stamps.iter().all(|(_, stamp)| stamp.is_some_and(|stamp| stamp.is_settled_by(start)));
        if let Some(Ok(parsed)) = opened
            && parsed.unreadable.is_empty()
            && is_settled
        {
            to_remember.push(Remembered { stamps, entry: &*parsed.entry, records: &parsed.records });
            has_news |= is_new;
        }
    }
    if has_news {
        cache.write(&name, &to_remember);
    }
    (found.into_iter().map(|(opened, ..)| opened).collect(), has_news)
}

fn is_untouched(month: &OpenFolder, folder: &str, stamps: &Stamps) -> bool {
    let name = Path::new(folder.rsplit('/').next().unwrap_or(folder));
    stamps.par_iter().with_min_len(256).all(|(path, stamp)| month.stamp(&name.join(path)) == *stamp)
}

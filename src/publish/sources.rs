//! What each file in a site's folder was made from, as the cache remembers it from the last build.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cairn_view::pages::Fingerprint;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::cache::{Cache, Moment, Stamp};

/// Files by their paths in the site.
type Files = Vec<(String, Stamp)>;

pub struct Sources {
    folder: PathBuf,
    cache: Option<Cache>,
    earlier: HashMap<Fingerprint, Files>,
    kept: Mutex<Vec<Fingerprint>>,
    /// Each with the stamp that it had when its bytes were written or compared.
    made: Mutex<Vec<(Fingerprint, String, Option<Stamp>)>>,
}

impl Sources {
    pub fn of(folder: &Path, cache: Option<Cache>) -> Self {
        let earlier: Option<Vec<(Fingerprint, Files)>> =
            cache.as_ref().and_then(|cache| cache.read(&name_in_cache(folder)));
        Self {
            folder: folder.into(),
            cache,
            earlier: earlier.into_iter().flatten().collect(),
            kept: Mutex::default(),
            made: Mutex::default(),
        }
    }

    /// Whether the last build made files from this source, and nobody has touched them since.
    pub fn keep(&self, source: Fingerprint) -> bool {
        let is_untouched =
            |(path, stamp): &(String, Stamp)| Stamp::at(&self.folder.join(path)) == Some(*stamp);
        let is_kept = self.earlier.get(&source).is_some_and(|files| files.iter().all(is_untouched));
        if is_kept {
            self.kept.lock().unwrap_or_else(PoisonError::into_inner).push(source);
        }
        is_kept
    }

    pub fn add(&self, source: Fingerprint, path: &str, stamp: Option<Stamp>) {
        self.made.lock().unwrap_or_else(PoisonError::into_inner).push((source, path.into(), stamp));
    }

    pub fn kept_paths(&mut self) -> impl Iterator<Item = &str> {
        let kept = self.kept.get_mut().unwrap_or_else(PoisonError::into_inner);
        kept.iter().flat_map(|source| &self.earlier[source]).map(|(path, _)| path.as_str())
    }

    /// Call it once the files are in place, since moving or linking a file changes its stamp.
    pub fn save(&mut self) {
        let Some(cache) = &self.cache else { return };
        let made = std::mem::take(self.made.get_mut().unwrap_or_else(PoisonError::into_inner));
        if made.is_empty() {
            return;
        }
        std::thread::sleep(Stamp::TICK);
        let now = Moment::now();
        let stamp_again = |(source, path, earlier): (Fingerprint, String, Option<Stamp>)| {
            let stamp = Stamp::at(&self.folder.join(&path)).zip(earlier);
            let stamp = stamp
                .filter(|(stamp, earlier)| stamp.is_only_moved_since(earlier) && stamp.is_settled_by(now));
            (source, stamp.map(|(stamp, _)| (path, stamp)))
        };
        let stamped: Vec<_> = made.into_par_iter().map(stamp_again).collect();

        let mut fresh = HashMap::<Fingerprint, Files>::default();
        let mut incomplete = vec![];
        for (source, file) in stamped {
            match file {
                Some(file) => fresh.entry(source).or_default().push(file),
                None => incomplete.push(source),
            }
        }
        for source in incomplete {
            fresh.remove(&source);
        }
        let kept = self.kept.get_mut().unwrap_or_else(PoisonError::into_inner);
        let kept = kept.iter().map(|source| (source, &self.earlier[source]));
        cache.write(&name_in_cache(&self.folder), &Vec::from_iter(kept.chain(&fresh)));
        cache.trim();
    }
}

fn name_in_cache(folder: &Path) -> String {
    // With a slash at its end or without.
    format!("site {:?}", PathBuf::from_iter(folder))
}

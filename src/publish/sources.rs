//! What each file in a site's folder was made from, as the cache remembers it from the last build.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use cairn_view::pages::Fingerprint;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::cache::{Cache, Moment, OpenFolder, Stamp};

/// Files by their paths in the site.
type Files = Vec<(String, Stamp)>;

pub struct Sources {
    folder: OpenFolder,
    name_in_cache: String,
    cache: Option<Cache>,
    earlier: HashMap<Fingerprint, Files>,
    kept: Mutex<Vec<Fingerprint>>,
    /// Each with the stamp that it had when its bytes were written or compared.
    made: Mutex<Vec<(Fingerprint, String, Option<Stamp>)>>,
}

impl Sources {
    pub fn of(folder: &Path, cache: Option<Cache>) -> Self {
        // With a slash at its end or without.
        let name_in_cache = format!("site {:?}", PathBuf::from_iter(folder));
        let earlier: Option<Vec<(Fingerprint, Files)>> =
            cache.as_ref().and_then(|cache| cache.read(&name_in_cache));
        Self {
            folder: OpenFolder::at(folder),
            name_in_cache,
            cache,
            earlier: earlier.into_iter().flatten().collect(),
            kept: Mutex::default(),
            made: Mutex::default(),
        }
    }

    /// Whether the last build made files from this source, and nobody has touched them since.
    pub fn keep(&self, source: Fingerprint) -> bool {
        let is_untouched =
            |(path, stamp): &(String, Stamp)| self.folder.stamp(Path::new(path)) == Some(*stamp);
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
        let moved = Instant::now();
        let mut stamps: Vec<_> =
            made.par_iter().map(|(_, path, earlier)| self.settled(path, *earlier)).collect();
        // The files that were written or moved last have not settled yet.
        std::thread::sleep(Stamp::TICK.saturating_sub(moved.elapsed()));
        for ((_, path, earlier), stamp) in made.iter().zip(&mut stamps) {
            *stamp = stamp.or_else(|| self.settled(path, *earlier));
        }

        let mut fresh = HashMap::<Fingerprint, Files>::default();
        let mut incomplete = vec![];
        for ((source, path, _), stamp) in made.into_iter().zip(stamps) {
            match stamp {
                Some(stamp) => fresh.entry(source).or_default().push((path, stamp)),
                None => incomplete.push(source),
            }
        }
        for source in incomplete {
            fresh.remove(&source);
        }
        let kept = self.kept.get_mut().unwrap_or_else(PoisonError::into_inner);
        let kept = kept.iter().map(|source| (source, &self.earlier[source]));
        cache.write(&self.name_in_cache, &Vec::from_iter(kept.chain(&fresh)));
        cache.trim();
    }

    /// A file's stamp, if nothing but a move has happened to it since `earlier`, and any later change will show.
    fn settled(&self, path: &str, earlier: Option<Stamp>) -> Option<Stamp> {
        let now = Moment::now();
        let stamp = self.folder.stamp(Path::new(path))?;
        (stamp.is_only_moved_since(&earlier?) && stamp.is_settled_by(now)).then_some(stamp)
    }
}

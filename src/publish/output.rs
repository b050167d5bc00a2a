//! Puts a site in a folder that may hold an earlier one, and files of other people's.
//!
//! Files that differ are written aside, and moved into place only once the whole site has been rendered. A list
//! of what cairn wrote is kept beside them: nothing else is replaced or removed, and no link is followed.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cairn_diagnostic::{Code, Diagnostic, Failure, OrFail, Result};
use cairn_site::File;
use cairn_view::address;
use cairn_view::pages::Fingerprint;
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use super::sources::Sources;
use crate::cache::{Cache, Stamp};

const IN_THE_WAY: Code = Code::Local("in-the-way");
/// The file that lists what cairn wrote.
pub const LIST: &str = ".cairn-files";
const ASIDE: &str = ".cairn-aside";

pub struct Output {
    folder: PathBuf,
    aside: PathBuf,
    /// Locked, so that builds into one folder take turns.
    list: fs::File,
    /// What the list said at first, in order.
    earlier: Vec<String>,
    /// What the folder held at first; a cold build asks the disk about nothing else.
    tops: HashSet<String>,
    sources: Sources,
    progress: Mutex<Progress>,
}

/// What lies at the path of one of the site's files.
enum Found {
    Same(Option<Stamp>),
    /// Nothing, or what an earlier build wrote.
    Replaceable,
}

#[derive(Default)]
struct Progress {
    paths: Vec<String>,
    written: usize,
}

#[derive(Debug, Serialize)]
pub struct Tally {
    pub written: usize,
    pub unchanged: usize,
    pub removed: usize,
}

impl Output {
    pub fn open(folder: &Path, cache: Option<Cache>) -> Result<Self> {
        fs::create_dir_all(folder).or_fail("create", folder.display())?;
        let (list_path, aside) = (folder.join(LIST), folder.join(ASIDE));
        if fs::symlink_metadata(&list_path).is_ok_and(|found| !found.is_file()) {
            return Err(in_the_way(&list_path));
        }
        let open = || {
            let mut list =
                OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&list_path)?;
            list.lock()?;
            let mut text = String::new();
            list.read_to_string(&mut text)?;
            let tops =
                fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().to_lowercase()));
            io::Result::Ok((list, text, tops.collect::<io::Result<_>>()?))
        };
        let (list, text, tops) = open().or_fail("open", list_path.display())?;
        unless_absent(fs::remove_dir_all(&aside)).or_fail("remove", aside.display())?;
        fs::create_dir(&aside).or_fail("create", aside.display())?;
        let mut earlier = Vec::from_iter(text.lines().map(String::from));
        earlier.par_sort_unstable();
        earlier.dedup();
        let sources = Sources::of(folder, cache);
        Ok(Self { folder: folder.into(), aside, list, earlier, tops, sources, progress: Mutex::default() })
    }

    /// Whether what was made from this source is still in place. It is then part of the new site too.
    pub fn keep(&self, source: Fingerprint) -> bool {
        self.sources.keep(source)
    }

    pub fn put(&self, file: &File) -> Result<()> {
        let mut first: Option<(PathBuf, Option<Stamp>)> = None;
        let mut written = 0;
        for path in file.paths() {
            let stamp = match self.find(path, file.bytes)? {
                Found::Same(stamp) => stamp,
                Found::Replaceable => {
                    let target = self.aside.join(path);
                    let stamp = match &first {
                        Some((first, stamp)) if fs::hard_link(first, &target).is_ok() => *stamp,
                        _ => {
                            create(&target, file.bytes).or_fail("write", self.folder.join(path).display())?
                        }
                    };
                    first = Some((target, stamp));
                    written += 1;
                    stamp
                }
            };
            if let Some(source) = file.source {
                self.sources.add(source, path, stamp);
            }
        }
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress.paths.extend(file.paths().map(String::from));
        progress.written += written;
        Ok(())
    }

    /// It is an error if `path` has other bytes, which cairn did not put there.
    fn find(&self, path: &str, bytes: &[u8]) -> Result<Found> {
        if !self.tops.contains(&path.split('/').next().unwrap_or(path).to_lowercase()) {
            return Ok(Found::Replaceable);
        }
        let target = self.folder.join(path);
        let found = match fs::symlink_metadata(&target) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Found::Replaceable);
            }
            found => found.or_fail("read", target.display())?,
        };
        let may_be_same = found.is_file() && found.len() == bytes.len() as u64;
        if may_be_same && fs::read(&target).or_fail("read", target.display())? == bytes {
            return Ok(Found::Same(Stamp::of(&found)));
        }
        let is_listed = self.earlier.binary_search_by(|earlier| earlier.as_str().cmp(path)).is_ok();
        if is_listed && !found.is_dir() { Ok(Found::Replaceable) } else { Err(in_the_way(&target)) }
    }

    pub fn finish(mut self) -> Result<Tally> {
        let Progress { mut paths, written } =
            std::mem::take(self.progress.get_mut().unwrap_or_else(PoisonError::into_inner));
        paths.extend(self.sources.kept_paths().map(String::from));
        paths.par_sort_unstable();
        if let Some(folder) = folders(&paths).into_iter().find(|folder| self.is_no_folder(folder)) {
            return Err(in_the_way(&self.folder.join(folder)));
        }
        let is_stale = |path: &String| paths.binary_search(path).is_err() && address::is_possible(path);
        let stale: Vec<_> = std::mem::take(&mut self.earlier).into_par_iter().filter(is_stale).collect();
        let text = list_of(&paths);
        // Listed before they are moved, so that an interrupted build leaves no file of ours unlisted.
        self.list.write_all(text.as_bytes()).or_fail("write", LIST)?;
        merge(&self.aside, &self.folder).or_fail("move the site into", self.folder.display())?;
        let removed = self.remove(&stale)?;
        self.replace_list(&text).or_fail("write", LIST)?;
        self.sources.save();
        Ok(Tally { written, unchanged: paths.len() - written, removed })
    }

    /// In place, since the lock is on this file.
    fn replace_list(&mut self, text: &str) -> io::Result<()> {
        self.list.rewind()?;
        self.list.write_all(text.as_bytes())?;
        self.list.set_len(text.len() as u64)
    }

    fn is_no_folder(&self, folder: &str) -> bool {
        fs::symlink_metadata(self.folder.join(folder)).is_ok_and(|found| !found.is_dir())
    }

    fn remove(&self, stale: &[String]) -> Result<usize> {
        let folders = folders(stale);
        let links: HashSet<&str> =
            folders.iter().copied().filter(|folder| self.is_no_folder(folder)).collect();
        let inside = |path: &&str| !parents(path).any(|parent| links.contains(parent));
        let mut removed = 0;
        for path in stale.iter().map(String::as_str).filter(inside).map(|path| self.folder.join(path)) {
            if fs::symlink_metadata(&path).is_ok_and(|found| found.is_file()) {
                fs::remove_file(&path).or_fail("remove", path.display())?;
                removed += 1;
            }
        }
        for folder in folders.iter().rev().copied().filter(inside) {
            // This fails, rightly, unless the folder is now empty.
            let _ = fs::remove_dir(self.folder.join(folder));
        }
        Ok(removed)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        // Whatever stays is removed by the next build.
        let _ = fs::remove_dir_all(&self.aside);
        if self.list.metadata().is_ok_and(|list| list.len() == 0) {
            let _ = fs::remove_file(self.folder.join(LIST));
        }
    }
}

/// The text of [`LIST`], for paths that are sorted.
pub fn list_of(paths: &[String]) -> String {
    paths.join("\n") + "\n"
}

fn parents(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Each folder comes before those inside it.
fn folders(paths: &[String]) -> BTreeSet<&str> {
    let mut nearest = Vec::from_iter(paths.iter().filter_map(|path| Some(path.rsplit_once('/')?.0)));
    nearest.dedup();
    nearest.into_iter().flat_map(|folder| parents(folder).chain([folder])).collect()
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<Option<Stamp>> {
    let mut file = match (fs::File::create_new(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder)?;
            fs::File::create_new(path)?
        }
        (file, _) => file?,
    };
    file.write_all(bytes)?;
    Ok(Stamp::of(&file.metadata()?))
}

/// Moves what `from` holds into `to`. A folder that `to` lacks moves in one step.
fn merge(from: &Path, to: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let target = to.join(entry.file_name());
        if entry.file_type()?.is_dir() && target.is_dir() {
            merge(&entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), target)?;
        }
    }
    Ok(())
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn in_the_way(path: &Path) -> Failure {
    Failure::unable(
        Diagnostic::error(
            IN_THE_WAY,
            format!("the site needs {}, which cairn did not write", path.display()),
        )
        .hint("move it away, or publish elsewhere with `--out DIR`"),
    )
}

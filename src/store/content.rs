//! Reads `content/`, from a disk or from memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use cairn_core::chain::{
    Chain, Damage, Digest, Entry, FILE_LIMIT, Listed, MANIFEST_FILE, PublicKey, SIGNATURE_FILE, is_litter,
};
use cairn_core::ledger::{Ledger, Parsed, Revision};
use cairn_core::seal::Attachment;
use cairn_diagnostic::{Code, Diagnostic, OrFail, Result};
use foldhash::HashMap;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::remembered::{self, Opened, Stamps};
use super::{Progress, Store, not_followed, read_with_metadata, slashed, too_large};
use crate::cache::{Cache, Stamp};

/// A ledger's files in memory, by their paths in it.
pub type Tree = BTreeMap<String, Vec<u8>>;

/// What lies in `content/`, before anything is read.
#[derive(Default, PartialEq)]
pub struct Listing {
    folders: Vec<String>,
    /// Files that belong to no entry.
    pub strays: Vec<Diagnostic>,
}

/// Where an entry may be taken from, so that it is not read and verified again.
#[derive(Clone, Copy)]
pub enum Known<'a> {
    Nowhere,
    /// What this process loaded before.
    Loaded(&'a Ledger),
    Cached(&'a Cache),
}

impl Store {
    pub fn list(&self) -> Result<Listing> {
        let mut listing = self.list_with_empty_folders()?;
        // git makes a folder before its files. The listing must differ once they are there.
        listing.folders = listing.folders.into_par_iter().filter(|folder| self.has_files(folder)).collect();
        Ok(listing)
    }

    /// Quicker, and enough for [`Store::load`], which looks into each folder anyway.
    ///
    /// An entry's folder is three deep, or is any above that with an entry's files in it.
    pub fn list_with_empty_folders(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut work = vec![];
        if self.path("content")?.is_dir() {
            work.push(("content".to_owned(), 0));
        }
        while let Some((folder, depth)) = work.pop() {
            let children = children(&self.root.join(&folder)).or_fail("read", &folder)?;
            if depth > 0 && children.iter().any(|(name, _)| name == MANIFEST_FILE || name == SIGNATURE_FILE) {
                listing.folders.push(folder);
                continue;
            }
            for (name, kind) in children {
                let path = format!("{folder}/{name}");
                if kind.is_dir() && depth == 2 {
                    listing.folders.push(path);
                } else if kind.is_dir() {
                    work.push((path, depth + 1));
                } else if is_litter(&path) {
                    continue;
                } else if !kind.is_file() {
                    listing.strays.push(Diagnostic { code: Code::UnlistedFile, ..not_followed(&path) });
                } else if ![".gitkeep", ".gitattributes", ".gitignore"].contains(&name.as_str()) {
                    listing.strays.push(stray(&path));
                }
            }
        }
        listing.folders.par_sort_unstable();
        listing.strays.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(listing)
    }

    /// A folder that cannot be read is taken to have some, so that opening it reports the fault.
    fn has_files(&self, folder: &str) -> bool {
        let path = self.root.join(folder);
        if path.join(MANIFEST_FILE).symlink_metadata().is_ok() {
            return true;
        }
        WalkDir::new(&path).min_depth(1).into_iter().any(|found| match found {
            Ok(found) => !found.file_type().is_dir() && !is_litter(&slashed(found.relative_path())),
            Err(_) => path.exists(),
        })
    }

    /// Verifies the listed entries, but for those that are known. It strikes the empty folders from the listing.
    pub fn load(&self, listing: &mut Listing, known: Known) -> Result<Ledger> {
        let folders = &listing.folders;
        let progress = Progress::new("Verifying entries", folders.len());
        let open = |folder: &str| {
            progress.tick();
            self.open(folder)
        };
        let opened: Vec<Opened> = match known {
            Known::Nowhere => folders.par_iter().map(|folder| open(folder).0).collect(),
            Known::Cached(cache) => remembered::open_all(cache, &self.root, folders, open),
            Known::Loaded(ledger) => {
                let loaded = ledger.chain.indices().map(|entry| ledger.parsed(entry));
                let loaded = HashMap::from_iter(loaded.map(|parsed| (parsed.entry.folder(), parsed)));
                let recall_or_open = |folder: &String| match loaded.get(folder.as_str()) {
                    Some(&parsed) => Some(Ok(parsed.clone())),
                    None => open(folder).0,
                };
                folders.par_iter().map(recall_or_open).collect()
            }
        };
        let mut has_files = opened.iter().map(Option::is_some);
        listing.folders.retain(|_| has_files.next() == Some(true));
        let links = listing.strays.iter().filter(|stray| stray.is_error()).cloned().collect();
        Ok(assemble(opened, links, Some(&Vec::from_iter(self.public_keys()?.keys.into_values())))?)
    }

    fn open(&self, folder: &str) -> (Opened, Stamps) {
        let path = self.root.join(folder);
        let mut listing = vec![];
        let mut stamps = vec![(String::new(), Stamp::at(&path))];
        for found in WalkDir::new(&path).min_depth(1) {
            match found {
                Ok(found) if found.file_type().is_dir() => {
                    stamps.push((slashed(found.relative_path()), Stamp::at(found.path())));
                }
                Ok(found) => listing.push(Listed {
                    path: slashed(found.relative_path()),
                    is_regular: found.file_type().is_file(),
                }),
                Err(cause) => {
                    let fault =
                        Diagnostic::error(Code::BadEntry, format!("the folder cannot be read: {cause}"))
                            .in_file(folder);
                    return (Some(Err(Damage { folder: folder.into(), diagnostics: vec![fault] })), stamps);
                }
            }
        }
        let stamps = Mutex::new(stamps);
        let opened = open(folder, listing, |file, limit| {
            let (bytes, metadata) = read_with_metadata(&path.join(file), limit)?;
            stamps.lock().unwrap_or_else(PoisonError::into_inner).push((file.into(), Stamp::of(&metadata)));
            Ok(bytes)
        });
        (opened, stamps.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// A file of an entry, checked again, since it may have changed since the ledger was read.
    pub fn sealed_file(&self, entry: &Entry, path: &str) -> Result<Vec<u8>> {
        let file = format!("{}/{path}", entry.folder());
        let signed = if path == MANIFEST_FILE {
            Some(entry.id().0)
        } else {
            entry.manifest().files.get(path).copied()
        };
        let bytes = self.read(&file, FILE_LIMIT)?.filter(|bytes| Some(Digest::of(bytes)) == signed);
        bytes.ok_or_else(|| {
            Diagnostic::error(Code::AlteredFile, "it is not the file that was signed").in_file(file).into()
        })
    }

    pub fn attachments(&self, record: Revision) -> Result<Vec<Attachment>> {
        let read = |path: &str| self.sealed_file(record.entry(), &format!("{}/{path}", record.name));
        record
            .attachments()
            .map(|(path, _)| Ok(Attachment { path: path.into(), bytes: read(path)? }))
            .collect()
    }
}

fn children(folder: &Path) -> io::Result<Vec<(String, fs::FileType)>> {
    let mut children = vec![];
    for child in fs::read_dir(folder)? {
        let child = child?;
        children.push((child.file_name().to_string_lossy().into_owned(), child.file_type()?));
    }
    Ok(children)
}

/// Verifies the entries under `content/` of a tree. With `founders`, each mission must start with one of those keys.
pub fn open_tree(tree: &Tree, founders: Option<&[PublicKey]>) -> Result<Ledger, Vec<Diagnostic>> {
    let under = |prefix: String| {
        let rest = tree.range(prefix.clone()..);
        rest.map_while(move |(path, _)| path.strip_prefix(&prefix))
    };
    let folder_of = |path: &str| {
        let folders = Vec::from_iter(
            path.match_indices('/').map(|(end, _)| format!("content/{}", &path[..end])).take(3),
        );
        let is_entry = |folder: &&String| tree.contains_key(&format!("{folder}/{MANIFEST_FILE}"));
        folders.iter().find(is_entry).or(folders.get(2)).cloned()
    };
    let folders = BTreeSet::from_iter(under("content/".into()).filter_map(folder_of));
    let opened = folders.par_iter().map(|folder| {
        let listing = under(format!("{folder}/")).map(|path| Listed { path: path.into(), is_regular: true });
        open(folder, listing.collect(), |file, limit| {
            let bytes = tree.get(&format!("{folder}/{file}")).filter(|bytes| bytes.len() as u64 <= limit);
            bytes.cloned().ok_or_else(|| too_large(limit))
        })
    });
    assemble(opened.collect(), vec![], founders)
}

/// None for a folder that git left empty.
fn open(
    folder: &str,
    listing: Vec<Listed>,
    read: impl Fn(&str, u64) -> io::Result<Vec<u8>> + Sync,
) -> Opened {
    let has_files = listing.iter().any(|file| !is_litter(&file.path));
    has_files.then(|| {
        Entry::open(folder.into(), listing, read).map(|(entry, files)| Arc::new(Parsed::new(entry, files)))
    })
}

fn assemble(
    opened: Vec<Opened>,
    mut faults: Vec<Diagnostic>,
    founders: Option<&[PublicKey]>,
) -> Result<Ledger, Vec<Diagnostic>> {
    let (mut whole, mut damaged) = (Vec::with_capacity(opened.len()), vec![]);
    for result in opened.into_iter().flatten() {
        match result {
            Ok(parsed) => whole.push(parsed),
            Err(Damage { folder, diagnostics }) => {
                damaged.push(folder);
                faults.extend(diagnostics);
            }
        }
    }
    let firsts = whole.iter().map(|parsed| &parsed.entry).filter(|entry| entry.manifest().parents.is_empty());
    for entry in firsts.filter(|entry| founders.is_some_and(|keys| !keys.contains(&entry.manifest().author)))
    {
        let message = format!(
            "the mission that starts with entry {:.12} was founded by a key that is not in keys/",
            entry.id()
        );
        let hint =
            format!("if you trust {}, put its public key there", entry.manifest().author.fingerprint());
        faults.push(entry.fault(Code::UnknownOwner, message).hint(hint));
    }
    if faults.is_empty() {
        return Ledger::new(whole);
    }
    // The children of a damaged entry need not each report it missing.
    let damaged = foldhash::HashSet::from_iter(damaged.iter().filter_map(|folder| folder.rsplit('-').next()));
    let entries = Vec::from_iter(whole.iter().map(|parsed| parsed.entry.clone()));
    faults.extend(Chain::check(&entries, |parent| damaged.contains(parent.short().as_str())));
    Err(faults)
}

fn stray(path: &str) -> Diagnostic {
    Diagnostic::warning(Code::Local("stray-file"), format!("`{path}` belongs to no entry, and is ignored"))
        .in_file(path)
        .hint("only `cairn seal` writes to content/; a draft goes in drafts/<mission>/")
}

//! What a command keeps in the user's cache folder, so that the next one has less to do.
//!
//! Nothing depends on it. A file that is missing, damaged or another release's is as good as none, and so is one
//! that cannot be written, so nothing here but [`clear`] reports an error.

mod stamp;

use std::fs::{self, DirEntry};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use blake3::{Hash, Hasher, OUT_LEN};
use borsh::{BorshDeserialize, BorshSerialize};

pub use stamp::{Moment, OpenFolder, Stamp};

/// Past either of these the files that were written longest ago are removed.
const MOST_BYTES: u64 = 2 << 30;
const MOST_FILES: usize = 2048;

/// One ledger's part of the cache.
#[derive(Clone)]
pub struct Cache {
    folder: PathBuf,
    /// Of this program and the ledger's place.
    owner: Hash,
}

impl Cache {
    /// None if the cache folder lies in the ledger, where a clone could bring its own.
    pub fn of_ledger(root: &Path) -> Option<Self> {
        let folder = folder()?;
        let nearest = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok())?;
        if nearest.starts_with(root) {
            return None;
        }
        // Two builds from git have one version number, and may work out different things.
        let program = fs::metadata(std::env::current_exe().ok()?).ok()?;
        let identity = (env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?, root);
        Some(Self { folder, owner: blake3::hash(format!("{identity:?}").as_bytes()) })
    }

    pub fn read<T: BorshDeserialize>(&self, name: &str) -> Option<T> {
        let key = self.key(name);
        let bytes = fs::read(self.path(&key)).ok()?;
        let (content, sum) = bytes.split_last_chunk::<OUT_LEN>()?;
        if checksum(&key, content) != *sum {
            return None;
        }
        borsh::from_slice(content).ok()
    }

    /// Of two commands that write one name at once, one's bytes stay. Call [`Cache::trim`] after the last write.
    pub fn write(&self, name: &str, value: &impl BorshSerialize) {
        let key = self.key(name);
        let write = || {
            let content = borsh::to_vec(value)?;
            fs::create_dir_all(&self.folder)?;
            // Only its user can read such a file, and the ledger may be private.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&content)?;
            file.write_all(checksum(&key, &content).as_bytes())?;
            // Renaming over a file makes some file systems wait for the disk.
            _ = fs::remove_file(self.path(&key));
            file.persist(self.path(&key))?;
            io::Result::Ok(())
        };
        _ = write();
    }

    /// Keeps the cache of all ledgers within its bounds.
    pub fn trim(&self) {
        let Ok(listing) = fs::read_dir(&self.folder) else { return };
        let describe = |found: DirEntry| {
            let metadata = found.metadata().ok().filter(fs::Metadata::is_file)?;
            Some((metadata.modified().ok()?, metadata.len(), found.path()))
        };
        let mut files = Vec::from_iter(listing.flatten().filter_map(describe));
        files.sort_unstable();
        let mut total = 0;
        for (newer, (_, size, path)) in files.into_iter().rev().enumerate() {
            total += size;
            if total > MOST_BYTES || newer >= MOST_FILES {
                _ = fs::remove_file(path);
            }
        }
    }

    fn key(&self, name: &str) -> Hash {
        blake3::keyed_hash(self.owner.as_bytes(), name.as_bytes())
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.folder.join(&key.to_hex()[..32])
    }
}

/// Removes the cache of every ledger, since its files' names do not say whose they are.
pub fn clear() -> io::Result<()> {
    folder().filter(|folder| folder.is_dir()).map_or(Ok(()), fs::remove_dir_all)
}

fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("cairn"))
}

/// It covers the key, so that one file cannot pass for another.
fn checksum(key: &Hash, content: &[u8]) -> Hash {
    Hasher::new_keyed(key.as_bytes()).update(content).finalize()
}

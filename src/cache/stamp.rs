//! Tells that a file is unchanged without reading it, as git does.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use borsh::{BorshDeserialize, BorshSerialize};

/// What the file system says of a file or folder. A folder's changes when a name in it comes or goes.
#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Stamp {
    inode: u64,
    size: u64,
    modified: Moment,
    /// Every change sets this, and no program can put it back.
    changed: Moment,
}

/// Nanoseconds since 1970.
#[derive(Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Moment(i64);

const SECOND: i64 = 1_000_000_000;

impl Moment {
    #[cfg(unix)]
    fn new(seconds: i64, nanoseconds: i64) -> Self {
        Self(seconds.saturating_mul(SECOND).saturating_add(nanoseconds))
    }

    pub fn now() -> Self {
        let since = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self(since.as_nanos().try_into().unwrap_or_default())
    }
}

impl Stamp {
    /// How long a file system's clock may stand still, unless it counts whole seconds.
    pub const TICK: Duration = Duration::from_millis(15);
    const COARSE_TICK: Duration = Duration::from_secs(2);

    /// A link is not followed.
    pub fn at(path: &Path) -> Option<Self> {
        Self::of(&fs::symlink_metadata(path).ok()?)
    }

    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            inode: metadata.ino(),
            size: metadata.len(),
            modified: Moment::new(metadata.mtime(), metadata.mtime_nsec()),
            changed: Moment::new(metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// Rust gives no time of change here, so every file is read.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    /// Whether nothing has happened to the file, unless it was renamed or linked to.
    pub fn is_only_moved_since(&self, earlier: &Self) -> bool {
        *self == Self { changed: self.changed, ..*earlier }
    }

    /// Whether any change after `moment` gives another stamp. Two changes within one tick do not.
    pub fn is_settled_by(&self, moment: Moment) -> bool {
        let tick = if self.changed.0 % SECOND == 0 { Self::COARSE_TICK } else { Self::TICK };
        self.changed.0.saturating_add(tick.as_nanos() as i64) <= moment.0
    }
}

/// For stamping many files of one folder, without the system's looking for that folder each time.
pub struct OpenFolder(#[cfg(unix)] Option<fs::File>);

#[cfg(unix)]
impl OpenFolder {
    pub fn at(path: &Path) -> Self {
        Self(fs::File::open(path).ok())
    }

    /// As [`Stamp::at`], with a path inside the folder.
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ from system to system")]
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        let found = rustix::fs::statat(self.0.as_ref()?, path, rustix::fs::AtFlags::SYMLINK_NOFOLLOW).ok()?;
        Some(Stamp {
            inode: found.st_ino as u64,
            size: found.st_size as u64,
            modified: Moment::new(found.st_mtime as i64, found.st_mtime_nsec as i64),
            changed: Moment::new(found.st_ctime as i64, found.st_ctime_nsec as i64),
        })
    }
}

#[cfg(not(unix))]
impl OpenFolder {
    pub fn at(_: &Path) -> Self {
        Self()
    }

    pub fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }
}

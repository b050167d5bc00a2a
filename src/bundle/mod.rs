//! A checkpoint as one zip file: a BagIt bag whose payload is a ledger, with its brief and its site.
//!
//! Every byte follows from the signed entries and the missions' names. So [`pack`] and [`open`] share one derivation:
//! the first compresses it, and the second compares an archive with it.

mod anchor;
mod archive;
mod bag;
mod comparison;
mod metadata;
mod snapshot;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

pub use anchor::{anchored, contents, is_offered, sees};
pub use snapshot::Snapshot;

use crate::store::Store;
use archive::{Archive, Packer};
use bag::{Info, Listing};
use cairn_core::ledger::Revision;
use cairn_diagnostic::{Code, Diagnostic, Failure, Result};
use cairn_view::pages::Fingerprint;

/// What made a bundle. Only the same release derives the same bytes.
pub const RELEASE: &str = concat!("cairn ", env!("CARGO_PKG_VERSION"));

const BAD_BUNDLE: Code = Code::Local("bad-bundle");
const ASK_AGAIN: &str = "ask its sender for the file that `cairn bundle` wrote";

/// Is given each file once, from many threads and in no order.
type Sink<'a> = &'a (dyn Fn(&str, &[u8]) -> Result<()> + Sync);

pub fn pack(store: &Store, checkpoint: Revision) -> Result<Vec<u8>> {
    let packer = Packer::default();
    derive(&Snapshot::take(store, checkpoint)?, &|path, bytes| packer.add(path, bytes))?;
    packer.finish()
}

/// Of all that a bundle follows from: its checkpoint, whose id covers its entries, and the names of their missions.
pub fn source(checkpoint: Revision) -> Option<Fingerprint> {
    let ledger = checkpoint.ledger();
    let entries = contents(checkpoint).ok()?;
    let missions = BTreeMap::from_iter(
        entries.iter().map(|&entry| ledger.mission_of(entry)).map(|mission| (&mission.name, mission.id)),
    );
    Some(Fingerprint::of(&(snapshot::in_full(checkpoint), missions)))
}

/// A bundle whose entries are whole, signed, and exactly those of its checkpoint.
pub struct Opened {
    pub snapshot: Snapshot,
    /// The release that it claims, if that is not this one. Its other files are then unchecked.
    pub other_release: Option<String>,
}

/// Nothing is unpacked to a disk, and of the files that are not signed only the hashes are kept.
pub fn open(path: &Path) -> Result<Opened> {
    let mut archive = Archive::open(path)?;
    let info = Info::parse(&archive.read(bag::INFO)?)?;
    let snapshot = Snapshot::open(archive.signed_files()?, &info.checkpoint).map_err(in_the_bag)?;
    let other_release = (info.release != RELEASE).then_some(info.release);
    match other_release {
        None => comparison::with_derived(&mut archive, &derive(&snapshot, &|_, _| Ok(()))?)?,
        Some(_) => comparison::with_manifests(&mut archive)?,
    }
    Ok(Opened { snapshot, other_release })
}

/// Makes every file of the bag, and returns their sizes and hashes.
fn derive(snapshot: &Snapshot, sink: Sink) -> Result<Listing> {
    let listing = Mutex::new(Listing::new());
    let listed = || listing.lock().unwrap_or_else(PoisonError::into_inner);
    let put = |path: &str, bytes: &[u8]| {
        let sum = bag::Sum::of(bytes);
        listed().insert(path.into(), sum);
        sink(path, bytes)
    };
    snapshot.payload(&|path, bytes| put(&format!("{}{path}", bag::PAYLOAD), bytes))?;
    let tags = bag::tag_files(snapshot.checkpoint(), &listed())?;
    tags.iter().try_for_each(|(path, text)| put(path, text.as_bytes()))?;
    Ok(std::mem::take(&mut listed()))
}

fn bad_bundle(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(BAD_BUNDLE, message).hint(ASK_AGAIN)
}

/// A ledger's faults as a bundle's: its paths are under `data/`, and its ways out assume git.
fn in_the_bag(failure: Failure) -> Failure {
    let Failure::Refused(faults) = failure else { return failure };
    let move_in = |fault: Diagnostic| Diagnostic {
        file: fault.file.map(|file| format!("{}{file}", bag::PAYLOAD)),
        hints: if fault.code == Code::NewerFormat { fault.hints } else { vec![ASK_AGAIN.into()] },
        ..fault
    };
    Failure::Refused(faults.into_iter().map(move_in).collect())
}

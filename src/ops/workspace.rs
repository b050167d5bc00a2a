//! A ledger on disk, and the key that acts on it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use cairn_core::chain::Name;
use cairn_core::ledger::Revision;
use cairn_core::seal;
use cairn_core::standing::Assessed;
use cairn_diagnostic::{Failure, Result};

use crate::cache::Cache;
use crate::guard::Guard;
use crate::store::{Known, Listing, Progress, Signer, Store, UserKeys};

/// Clones share what has been verified, so a process that lives long reads each entry once.
#[derive(Clone)]
pub struct Workspace {
    pub store: Store,
    /// From `--key` or `CAIRN_KEY`. Without it, the user's configured key signs.
    pub key: Option<PathBuf>,
    /// From `--allow`.
    pub allowed: Vec<Guard>,
    pub cache: Option<Cache>,
    loaded: Arc<Mutex<Option<Loaded>>>,
}

type Loaded = (Listing, Arc<Assessed>);

impl Workspace {
    pub fn new(store: Store, key: Option<PathBuf>) -> Self {
        Self { cache: Cache::of_ledger(store.root()), store, key, allowed: vec![], loaded: Arc::default() }
    }

    /// For a command that vouches for the ledger, and so reads every byte of it afresh.
    pub fn afresh(&self) -> Self {
        Self { cache: None, loaded: Arc::default(), ..self.clone() }
    }

    /// The ledger as it is now. It fails on damage, but not on an invalid record.
    pub fn assess(&self) -> Result<Arc<Assessed>> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let mut listing =
            if loaded.is_some() { self.store.list()? } else { self.store.list_with_empty_folders()? };
        if let Some((_, ledger)) = loaded.as_ref().filter(|(known, _)| *known == listing) {
            return Ok(ledger.clone());
        }
        let known = match (&*loaded, &self.cache) {
            (Some((_, earlier)), _) => Known::Loaded(&earlier.ledger),
            (None, Some(cache)) => Known::Cached(cache),
            (None, None) => Known::Nowhere,
        };
        let ledger = self.store.load(&mut listing, known).or_else(|failure| {
            // A listing made while others seal can have an entry without its parent.
            let earlier = std::mem::replace(&mut listing, self.store.list()?);
            if earlier == listing { Err(failure) } else { self.store.load(&mut listing, known) }
        })?;
        let _progress = Progress::new("Assessing", 0);
        let ledger = Arc::new(Assessed::new(Arc::new(ledger)));
        *loaded = Some((listing, ledger.clone()));
        Ok(ledger)
    }

    /// The ledger, if it is fit to be published: no damage, and no invalid record that is still an error.
    pub fn assess_valid(&self) -> Result<Arc<Assessed>> {
        let ledger = self.assess()?;
        Failure::on_errors(seal::invalid_records(&ledger)).map(|_| ledger)
    }

    /// The bytes of a record's attachment, checked against its signed hash.
    pub fn attachment(&self, record: Revision, path: &str) -> Result<Vec<u8>> {
        self.store.sealed_file(record.entry(), &format!("{}/{path}", record.name))
    }

    /// The key's file. One that `cairn key new` keeps can be given by its name.
    pub fn key_file(&self) -> Result<PathBuf> {
        let kept = |key: &Path| Some(UserKeys::locate().ok()?.file_for(&key.to_str()?.parse().ok()?));
        match &self.key {
            Some(key) => {
                Ok(kept(key).filter(|kept| !key.is_file() && kept.is_file()).unwrap_or_else(|| key.clone()))
            }
            None => UserKeys::locate()?.configured()?.ok_or_else(|| {
                Failure::usage(
                    "there is no key to sign with",
                    "make one with `cairn key new NAME`, or name one with --key FILE",
                )
            }),
        }
    }

    pub fn signer(&self) -> Result<Signer> {
        Signer::open(&self.key_file()?)
    }

    /// What `keys/` calls the signing key, which is added there if need be: a new mission's `owners` needs it.
    pub fn own_name(&self) -> Result<Name> {
        self.store.file_key(&super::starting::user_name(), &self.signer()?.public)
    }
}

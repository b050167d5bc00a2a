//! Is the ledger what was signed, and does it keep the rules?

use std::sync::Arc;

use cairn_core::chain::{Digest, EntryId, MANIFEST_FILE, MissionId, Name};
use cairn_core::ledger::Ledger;
use cairn_core::standing::Assessed;
use cairn_diagnostic::{Code, Diagnostic, Failure, Result};
use cairn_view::RedactedCard;
use serde::Serialize;

use super::{Workspace, redacting};
use crate::store::{Known, Store, paths_in};

#[derive(Serialize)]
pub struct Verified {
    pub missions: Vec<VerifiedMission>,
    /// The attachments that an owner took out, and whose bytes could thus not be checked.
    pub redacted: Vec<RedactedCard>,
    /// What a folder alone cannot show.
    pub unchecked: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct VerifiedMission {
    pub name: Name,
    pub id: MissionId,
    pub entries: usize,
    pub heads: Vec<EntryId>,
    pub founders: Vec<Founder>,
}

#[derive(Serialize)]
pub struct Founder {
    pub name: Name,
    pub fingerprint: String,
}

/// Reads every byte afresh and reports only damage. `since` are ids learnt elsewhere, and `base` a git revision:
/// all of their entries must still be here.
pub fn verify(store: &Store, since: &[String], base: Option<&str>) -> Result<Verified> {
    let ledger = Arc::new(store.load(&mut store.list_with_empty_folders()?, Known::Nowhere)?);
    let mut faults = rolled_back(&ledger, since)?;
    let mut anchors = vec![];
    if let Some(base) = base {
        let manifests = store.content_at(base, |path| {
            path.split('/').count() <= 5 && path.ends_with(&format!("/{MANIFEST_FILE}"))
        })?;
        let found = Vec::from_iter(
            manifests.iter().map(|(path, bytes)| (path, ledger.chain.find(EntryId(Digest::of(bytes))))),
        );
        anchors.extend(found.iter().filter_map(|(_, entry)| *entry));
        let gone = found.into_iter().filter(|(_, entry)| entry.is_none());
        faults.extend(gone.map(|(path, _)| {
            let fault =
                Diagnostic::error(Code::RolledBack, format!("`{base}` has an entry that this ledger lacks"))
                    .in_file(path);
            fault.hint("entries are never removed: merge that revision, or restore the folder from it")
        }));
    }
    Failure::on_errors(faults)?;
    anchors.extend(since.iter().flat_map(|id| ledger.entries_starting(&id.to_ascii_lowercase())));
    let anchored =
        foldhash::HashSet::from_iter(anchors.into_iter().map(|entry| ledger.mission_of(entry).index));
    let unchecked = if anchored.len() == ledger.missions().len() {
        vec!["that no entry newer than those named was removed"]
    } else {
        vec!["that the founders are who you think", "that the newest entries were not removed"]
    };
    let mut redacted = vec![];
    // Naming a signer takes an assessment, which most ledgers can spare.
    if ledger.redacted_files().next().is_some() {
        redacted = RedactedCard::all(&Assessed::new(ledger.clone()));
    }
    let verified = Verified { missions: missions(&ledger), redacted, unchecked };
    // The process ends here, and freeing every record one by one would only delay that.
    std::mem::forget(ledger);
    Ok(verified)
}

pub fn rolled_back(ledger: &Ledger, since: &[String]) -> Result<Vec<Diagnostic>> {
    if let Some(id) =
        since.iter().find(|id| !(8..=64).contains(&id.len()) || !id.bytes().all(|b| b.is_ascii_hexdigit()))
    {
        return Err(Failure::usage(
            format!("`{id}` is not an entry's id"),
            "give 8 to 64 hexadecimal digits; the more the safer",
        ));
    }
    let gone = since.iter().filter(|id| ledger.entries_starting(&id.to_ascii_lowercase()).is_empty());
    let fault = |id| Diagnostic::error(Code::RolledBack, format!("entry {id} is not in this ledger"));
    Ok(gone
        .map(|id| fault(id).hint("this copy is older, has had entries removed, or is another ledger"))
        .collect())
}

pub fn missions(ledger: &Ledger) -> Vec<VerifiedMission> {
    let missions = ledger.missions().iter().map(|mission| VerifiedMission {
        name: mission.name.clone(),
        id: mission.id,
        entries: mission.entries.len(),
        heads: mission.heads.iter().map(|&head| ledger.chain[head].id()).collect(),
        founders: mission
            .founders
            .iter()
            .map(|(name, key)| Founder { name: name.clone(), fingerprint: key.fingerprint() })
            .collect(),
    });
    missions.collect()
}

#[derive(Serialize)]
pub struct Checked {
    pub missions: usize,
    pub entries: usize,
    pub records: usize,
    /// Files in `drafts/`. They are not checked; `seal --dry-run` does that.
    pub drafts: usize,
}

/// Every error, warning and note. Only damage makes it fail outright.
pub fn check(workspace: &Workspace) -> Result<(Checked, Vec<Diagnostic>)> {
    let assessed = workspace.afresh().assess()?;
    let store = &workspace.store;
    let ledger = &assessed.ledger;
    let mut found = store.config().err().map(Failure::into_diagnostics).unwrap_or_default();
    found.extend(cairn_core::seal::invalid_records(&assessed));
    found.extend(ledger.faults().map(|(_, fault)| fault).filter(|fault| !fault.is_error()));
    found.extend(
        [assessed.warnings(), store.list_with_empty_folders()?.strays, store.public_keys()?.unread].concat(),
    );
    found.extend(super::citations::check(store, &assessed)?);
    found.extend(store.check_sealed_files(&paths_in(ledger, ledger.chain.indices())));
    found.extend(redacting::remains(store, ledger));
    let checked = Checked {
        missions: ledger.missions().len(),
        entries: ledger.chain.indices().len(),
        records: ledger.size(),
        drafts: store.draft_files().map_or(0, |files| files.len()),
    };
    Ok((checked, found))
}

//! A mission's log. Its pages are numbered from the oldest, so that a new entry changes only the last.

use cairn_core::chain::{Entry, EntryIndex, MANIFEST_FILE, NAMESPACE, SIGNATURE_FILE};
use cairn_core::ledger::Mission;
use cairn_diagnostic::Result;
use serde::Serialize;

use super::lists::Listing;
use super::{Bounded, Catalogue, Emit, PageCard, Pager, Shared, Signed};
use crate::{Phrase, Span, address};

pub(super) const ENTRIES_PER_PAGE: usize = 100;
/// Prints a manifest's `[files]` as `b3sum --check` reads them.
const LIST_FILES: &str =
    r#"sed -n '/^\[files\]/,/^$/{s/^"\(.*\)" = "\(.*\)"$/\2  \1/;s/\\"/"/g;/^[0-9a-f]/p;}'"#;
const MOST_RECORDS: usize = 12;
const LONGEST_MESSAGE: usize = 1_000;

#[derive(Serialize)]
pub struct LogPage {
    /// Newest first.
    pub entries: Vec<LogRow>,
    pub pager: Pager,
}

#[derive(Serialize)]
pub struct LogRow {
    pub short: String,
    pub message: String,
    pub signed: Shared<Signed>,
    pub time: String,
    pub parents: Vec<String>,
    pub records: Bounded<Phrase>,
    pub signature: Option<String>,
    /// They check the entry without cairn.
    pub commands: String,
}

pub(super) fn page_count(mission: &Mission) -> usize {
    mission.entries.len().div_ceil(ENTRIES_PER_PAGE)
}

/// The last page is also `@log.html`.
pub(super) fn emit(catalogue: &Catalogue, mission: &Mission, number: usize, emit: Emit) -> Result<()> {
    let stem = catalogue.stem(mission, "log");
    let count = page_count(mission);
    let newest = address::list(&stem, 1);
    let path = |page| format!("{stem}@{page}.html");
    let mut entries = vec![];
    for &entry in mission.entries.chunks(ENTRIES_PER_PAGE).nth(number - 1).unwrap_or_default().iter().rev() {
        entries.push(row(catalogue, entry, emit)?);
    }
    let pager = Pager::new(number, count, |page| if page == count { newest.clone() } else { path(page) });
    let mut page = catalogue.page(mission, path(number), PageCard::Log(LogPage { entries, pager }));
    page.alias = (number == count).then_some(newest);
    emit(page)
}

/// An entry with too many records for its row also gets a list of its own.
fn row(catalogue: &Catalogue, index: EntryIndex, emit: Emit) -> Result<LogRow> {
    let ledger = &catalogue.assessed.ledger;
    let mission = ledger.mission_of(index);
    let entry = &ledger.chain[index];
    let manifest = entry.manifest();
    let short = entry.id().short();

    let records = Vec::from_iter(ledger.records_in(index));
    let stem = catalogue.stem(mission, &format!("log-{short}"));
    let shown = Bounded::new(
        &records,
        MOST_RECORDS,
        || address::list(&stem, 1),
        |record| Some(catalogue.link(record)),
    );
    if shown.more > 0 {
        Listing::new(stem, "Entry", Span::Code(short.clone())).emit(
            catalogue,
            mission,
            &[(None, records)],
            emit,
        )?;
    }
    let message = match manifest.message.trim() {
        "" => "No message",
        message => &message[..message.floor_char_boundary(LONGEST_MESSAGE)],
    };
    Ok(LogRow {
        short,
        message: message.into(),
        signed: catalogue.signed(index),
        time: manifest.time.strftime("%H:%M").to_string(),
        parents: manifest.parents.iter().map(|parent| parent.short()).collect(),
        records: shown,
        signature: entry.signature().map(String::from),
        commands: commands(mission, entry),
    })
}

/// One subshell, so that it leaves the reader's shell where it was, and ends in one word on the whole entry.
///
/// A folder's name is unsigned, and anyone's text, so the commands give the one that `seal` makes. The files' names
/// come from the manifest once that is checked, and never pass through the shell.
fn commands(mission: &Mission, entry: &Entry) -> String {
    let id = entry.id();
    let author = entry.manifest().author;
    let folder = entry.usual_folder(&mission.name);
    format!(
        r#"(cd {folder} &&
  echo '{id}  {MANIFEST_FILE}' | b3sum --check &&
  ssh-keygen -Y verify -n {NAMESPACE} -I signer -s {SIGNATURE_FILE} -f <(echo 'signer {author}') < {MANIFEST_FILE} &&
  {LIST_FILES} {MANIFEST_FILE} | b3sum --check
) && echo 'The entry is whole.' || echo 'DAMAGED'"#
    )
}

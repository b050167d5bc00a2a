//! Keeps API keys out of records, which are public and for good.

use std::env;

use crate::run::Recording;

/// A shorter value is a setting or a placeholder, and would be found in ordinary text.
const SHORTEST: usize = 12;

/// Replaces the value of each environment variable that is named like a credential.
pub fn without_secrets(text: &str) -> String {
    let mut secrets: Vec<_> = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.to_str()?.trim().to_owned())))
        .filter(|(name, value)| is_credential(name) && value.len() >= SHORTEST)
        .collect();
    // One secret may hold another.
    secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
    secrets.iter().fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("[{name}]")))
}

/// The same for a run's command and streams. Their hashes stay those of what was printed.
pub fn keep_secrets_out_of(recording: &mut Recording) {
    recording.run.command.iter_mut().for_each(|word| *word = without_secrets(word));
    for (_, bytes) in &mut recording.streams {
        let text = String::from_utf8_lossy(bytes);
        let clean = without_secrets(&text);
        if clean != text {
            *bytes = clean.into();
        }
    }
}

fn is_credential(name: &str) -> bool {
    let words = ["KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD"];
    name != "CAIRN_KEY" && name.to_uppercase().split('_').any(|word| words.contains(&word))
}

//! Where everything is published. These addresses are promised for good.
//!
//! No name holds an `@`, and whatever cairn adds to the names does, so the two cannot collide. Every page but the
//! front page is one folder deep, so a link reads the same on all of a mission's pages, and text is rendered once.

use std::fmt::Display;

use cairn_core::chain::{Digest, EntryId, PublicKey};

/// The site's own folder.
pub const OWN: &str = "@";
pub const FRONT_PAGE: &str = "index.html";
pub const SITEMAP: &str = "sitemap.xml";
/// Keeps GitHub Pages from passing the site through Jekyll.
pub const NO_JEKYLL: &str = ".nojekyll";
pub const LEGEND: &str = "@/legend.html";
pub const SEARCH: &str = "@/search.html";
pub const FEED: &str = "@/feed.xml";
pub const STATUS: &str = "@/status.json";

/// Names that a mission may have, but that the root needs for a file of ours or of the host's.
const ROOT_FILES: [&str; 6] = [FRONT_PAGE, SITEMAP, "404.html", "cname", "favicon.ico", "robots.txt"];

/// Types that no browser runs with the site's origin.
const INERT: [&str; 13] =
    ["avif", "csv", "gif", "gz", "jpeg", "jpg", "json", "mp4", "pdf", "png", "tsv", "webp", "zip"];

pub fn mission_folder(mission: &str) -> String {
    if ROOT_FILES.contains(&mission) || mission.ends_with('.') {
        format!("{mission}@")
    } else {
        mission.to_owned()
    }
}

pub fn mission(folder: &str) -> String {
    [folder, "/index.html"].concat()
}

/// Shows the newest revision of a name, whichever that is.
pub fn newest(folder: &str, name: &str) -> String {
    [folder, "/", name, if name == "index" { "@.html" } else { ".html" }].concat()
}

/// Shows one revision for good.
pub fn revision(folder: &str, name: &str, entry: EntryId) -> String {
    format!("{folder}/{name}@{entry:.12}.html")
}

/// How the addresses of a revision's long lists start.
pub fn beside(revision: &str) -> String {
    [revision.strip_suffix(".html").unwrap_or(revision), "@"].concat()
}

/// A checkpoint's bundle lies beside its page.
pub fn bundle(revision: &str) -> String {
    [revision.strip_suffix(".html").unwrap_or(revision), ".zip"].concat()
}

/// How the addresses of a key's pages start.
pub fn key_stem(folder: &str, key: &PublicKey) -> String {
    format!("{folder}/@key-{:.16}", Digest::of(key.to_string().as_bytes()))
}

/// One page of a list, counted from 1.
pub fn list(stem: &str, page: usize) -> String {
    match page {
        1 => [stem, ".html"].concat(),
        _ => format!("{stem}@{page}.html"),
    }
}

pub fn own(file: impl Display) -> String {
    format!("{OWN}/{file}")
}

/// An attachment is called after its hash. A static host picks a file's type by its ending, so any that might run
/// script, such as HTML or SVG, is published as text.
pub fn attachment(path: &str, hash: &Digest) -> String {
    let ending = path.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase());
    let ending = ending.as_deref().filter(|ending| INERT.contains(ending)).unwrap_or("txt");
    format!("{OWN}/files/{hash:.32}.{ending}")
}

/// Any text as part of a file's name. Where that changes it, a hash keeps `C*` and `C` apart, and `Foo` and `foo`.
pub fn slug(text: &str) -> String {
    let fits = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.' | '_');
    let kept: String =
        text.to_ascii_lowercase().chars().map(|c| if fits(c) { c } else { '-' }).take(80).collect();
    if kept == text { kept } else { format!("{kept}~{:.12}", Digest::of(text.as_bytes())) }
}

/// Whether some ledger's site could hold this path. Nothing else is ever removed.
pub fn is_possible(path: &str) -> bool {
    let plain = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['\\', ':', '\0']);
    let in_a_folder = path.contains('/') && (path.contains('@') || path.ends_with(".html"));
    [FRONT_PAGE, SITEMAP, NO_JEKYLL].contains(&path)
        || (in_a_folder || path.starts_with("sitemap@")) && path.split('/').all(plain)
}

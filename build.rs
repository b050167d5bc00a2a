//! Lists the theme's files, so that the binary carries them: `templates/*`, and fonts from `typst-assets`.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

const FONTS: [&str; 4] =
    ["NewCMMath-Book", "LibertinusSerif-Regular", "LibertinusSerif-Italic", "LibertinusSerif-Semibold"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=templates");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut files = Vec::new();
    for entry in fs::read_dir("templates")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_file() && !name.starts_with('.') && !name.ends_with('~') {
            files.push(("CARGO_MANIFEST_DIR", format!("/templates/{name}"), name));
        }
    }
    for font in FONTS {
        let name = format!("{font}.otf");
        let bytes = typst_assets::fonts().find(|bytes| is_called(bytes, font));
        fs::write(out.join(&name), bytes.ok_or(format!("typst-assets has no font {font}"))?)?;
        files.push(("OUT_DIR", format!("/{name}"), name));
    }
    files.sort();

    let mut table = String::new();
    for (folder, path, name) in files {
        writeln!(table, "({name:?}, include_bytes!(concat!(env!({folder:?}), {path:?}))),")?;
    }
    Ok(fs::write(out.join("theme.rs"), format!("&[{table}]"))?)
}

/// The crate hands out its fonts unnamed, but each holds its PostScript name.
fn is_called(font: &[u8], name: &str) -> bool {
    font.windows(name.len() + 1)
        .any(|window| window.starts_with(name.as_bytes()) && !window[name.len()].is_ascii_alphabetic())
}

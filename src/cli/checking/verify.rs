use crate::cli::Context;
use crate::cli::print::plural;
use crate::cli::screen::BOLD;
use crate::diagnostic::Result;
use crate::ops::checking;
use crate::store::Store;
use std::path::PathBuf;

/// Check that every entry is whole, and is what was signed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cairn verify --base origin/main")]
pub struct Args {
    /// A ledger's folder [default: this ledger]
    #[arg(value_name = "DIR|BUNDLE")]
    target: Option<PathBuf>,
    /// An entry id learnt elsewhere, which must be here
    #[arg(long, value_name = "ID")]
    since: Vec<String>,
    /// A git revision, all of whose entries must be here
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

pub fn run(args: Args, cx: &mut Context) -> Result<()> {
    let store = Store::find(args.target.as_deref().unwrap_or(cx.folder()))?;
    let verified = checking::verify(&store, &args.since, args.base.as_deref())?;
    cx.emit(&verified, |screen| {
        for mission in &verified.missions {
            screen
                .paint(BOLD, &mission.name)
                .line(format_args!("  {}, whole and signed", plural(mission.entries, "entry")));
            screen.line(format_args!("  id       {}", mission.id));
            screen.list(&mission.founders, |screen, own| {
                screen.put(format_args!("founder  {} {}", own.fingerprint, own.name))
            });
            screen.list(&mission.heads, |screen, head| screen.put(format_args!("head     {head}")));
        }
        if verified.missions.is_empty() {
            screen.line("Nothing is sealed yet");
        } else if !verified.unchecked.is_empty() {
            screen.line(format_args!("Not checked: {}.", verified.unchecked.join(", and ")));
            screen.line("For that, give an id learnt elsewhere with --since, or a git revision with --base.");
        }
    })
}

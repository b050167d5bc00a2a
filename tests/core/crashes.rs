//! Whatever happens to `seal`, nothing is lost and nothing is sealed twice.

use std::process::Stdio;
use std::time::Instant;

use serde_json::json;

use crate::common::Ledger;

/// A reworded claim with its proof and an attachment, a user of it, and a record that is never revised.
fn with_drafts(start: &Ledger, name: &str) -> Ledger {
    let ledger = start.fork(name);
    ledger
        .draft("a", "claim", "", "Reworded.\n\n## Proof\n\nEasy.")
        .write("drafts/m/a/data/table.csv", "1,2");
    ledger.lemma("b", "relies_on = 'a'").draft("ran", "run", "command = 'true'\nexit = 0", "");
    ledger
}

fn start() -> Ledger {
    let ledger = Ledger::new();
    ledger.claim("a", "").seal();
    ledger
}

/// Returns whether the interrupted seal had got as far as its entry.
#[track_caller]
fn finish(ledger: &Ledger, drafts: usize) -> bool {
    let is_sealed = ledger.ok("check")["entries"] == 3;
    assert!(is_sealed || ledger.files("drafts").len() == drafts);
    ledger.ok("seal --admit");
    let log = ledger.ok("log");
    assert_eq!((log["entries"].as_array().unwrap().len(), ledger.files("drafts").len()), (3, 0));
    assert_eq!(ledger.ok("show m/a")["attachments"], json!(["data/table.csv"]));
    ledger.expect("a=established b=established");
    std::fs::remove_dir_all(&ledger.root).unwrap();
    is_sealed
}

/// `CAIRN_TEST_KILLS` sets how many times.
#[test]
fn a_kill_at_any_instant_loses_nothing() {
    let (start, kills) =
        (start(), std::env::var("CAIRN_TEST_KILLS").map_or(30, |kills| kills.parse().unwrap()));
    let (trial, began) = (with_drafts(&start, "trial"), Instant::now());
    trial.seal_admitted();
    let (whole, mut sealed) = (began.elapsed(), 0);
    for kill in 0..kills {
        let ledger = with_drafts(&start, "killed");
        let drafts = ledger.files("drafts").len();
        let mut child = ledger.signed("seal --admit").stdout(Stdio::null()).spawn().unwrap();
        // Multiples of the golden ratio spread evenly, however many there are.
        std::thread::sleep(whole.mul_f64(1.2 * (f64::from(kill) * 0.618_033_988_7).fract()));
        child.kill().and_then(|()| child.wait()).unwrap();
        sealed += u32::from(finish(&ledger, drafts));
    }
    println!("{sealed} of {kills} kills came after the entry was in place");
}

/// Each call of each kind fails in turn, first with a full disk and then by ending the process there.
#[test]
#[ignore = "needs strace; .ci/run runs it"]
fn a_fault_at_each_file_operation_loses_nothing() {
    let (start, mut faults) = (start(), 0);
    for call in ["openat", "write", "mkdir", "fsync", "rename", "unlink", "rmdir", "flock"] {
        for fault in ["error=ENOSPC", "signal=KILL"] {
            for nth in 1.. {
                let ledger = with_drafts(&start, "faulted");
                let (drafts, trace) = (ledger.files("drafts").len(), ledger.home().join("trace"));
                let calls = format!("?{call},?{call}at,?{call}at2");
                let mut strace = ledger.program("strace");
                strace
                    .args([
                        "-e",
                        &format!("trace={calls}"),
                        "-e",
                        &format!("inject={calls}:{fault}:when={nth}"),
                        "-o",
                    ])
                    .arg(&trace);
                let output = strace
                    .args([env!("CARGO_BIN_EXE_cairn"), "seal", "--admit", "--key"])
                    .arg(ledger.key("ada"))
                    .output()
                    .unwrap();
                assert!(
                    !String::from_utf8_lossy(&output.stderr).contains("panicked"),
                    "{call} {nth}: {output:?}"
                );
                let is_sealed = finish(&ledger, drafts);
                assert!(is_sealed || !output.status.success());
                let trace = std::fs::read_to_string(trace).unwrap();
                if !trace.contains("INJECTED") && !trace.contains("killed by") {
                    assert!(nth > 1, "seal never calls {call}");
                    break;
                }
                faults += 1;
            }
        }
    }
    println!("{faults} faults");
}

#[test]
fn eight_seals_at_once_lose_nothing() {
    let ledger = Ledger::new();
    let start = |n: usize| {
        let words = if n.is_multiple_of(2) { format!("seal m/c{n} --admit") } else { "seal --admit".into() };
        ledger.signed(&words).stdout(Stdio::null()).spawn().unwrap()
    };
    (0..8).for_each(|n| _ = ledger.lemma(&format!("c{n}"), ""));
    for mut child in Vec::from_iter((0..8).map(start)) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(ledger.ok("check --strict")["records"], 1 + 8 * 3);
    assert_eq!(ledger.ok("status")["missions"][0]["heads"].as_array().unwrap().len(), 1);
}

/// `seal` asks git after it has read the drafts, so a stand-in for git can save one at just that moment.
#[cfg(unix)]
#[test]
fn a_draft_saved_while_seal_runs_is_kept() {
    use std::os::unix::fs::PermissionsExt;
    let ledger = Ledger::new();
    ledger.write("../bin/git", "#!/bin/sh\necho 'And more.' >> drafts/m/a.md\n");
    std::fs::set_permissions(ledger.home().join("bin/git"), std::fs::Permissions::from_mode(0o700)).unwrap();
    ledger.claim("a", "").write("drafts/m/a/data", "1").claim("b", "");
    let output = ledger.signed("seal").env("PATH", ledger.home().join("bin")).output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("saved again meanwhile")
    );
    assert_eq!(Vec::from_iter(ledger.files("drafts").into_keys()), ["drafts/m/a.md", "drafts/m/a/data"]);
    assert!(ledger.read("drafts/m/a.md").ends_with("And more.\n"));
}

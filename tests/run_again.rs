//! `rerun`.
#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use common::Ledger;
use serde_json::Value;

fn different(answer: &Value, list: &str) -> Vec<String> {
    let rows = answer[list].as_array().unwrap().iter().filter(|row| row["same"] == false);
    rows.map(|row| row["what"].as_str().unwrap().into()).collect()
}

#[test]
fn the_ledger_alone_is_enough() {
    let ledger = Ledger::new();
    ledger.git("init -q");
    ledger
        .write(".gitignore", "*.csv")
        .write("data/a.csv", "1")
        .write("data/.gitkeep", "")
        .write("data/B", "2");
    ledger
        .write("work/job", "#!/bin/sh\ncat ../data/a.csv ../data/B - > out/all; echo $N $#")
        .write("typed", "3");
    fs::set_permissions(ledger.root.join("work/job"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(ledger.root.join("work/out")).unwrap();
    for _ in 0..2 {
        let mut run = ledger.signed("run m/r --output out/all --env N=4 -- ./job ../data ''");
        run.current_dir(ledger.root.join("work")).stdin(fs::File::open(ledger.root.join("typed")).unwrap());
        assert!(run.output().unwrap().status.success());
    }
    let copies =
        ledger.files("content").into_values().filter(|bytes| bytes.starts_with(b"#!/bin/sh")).count();
    assert_eq!(copies, 1);

    let elsewhere = ledger.fork("elsewhere");
    assert_eq!(elsewhere.ok("rerun m/r-2 --yes --keep kept")["same"], true);
    assert_eq!(elsewhere.read("kept/work/out/all"), "123");
    assert!(!elsewhere.root.join("work").exists());
}

#[test]
fn says_which_results_differ_and_how_the_environment_does() {
    let ledger = Ledger::new();
    ledger.write("Cargo.lock", "1").write("unnamed", "");
    ledger.write(
        "job.sh",
        "mkdir out; echo 1 > out/steady; pwd > out/place; test -e unnamed || { touch out/new; exit 5; }",
    );
    ledger.ok("run m/r --output out -- sh job.sh");
    let answer = ledger.write("Cargo.lock", "2").run("rerun m/r --yes --seal");
    assert_eq!((answer.exit, &answer.json["replica"]), (1, &"m/r.replica".into()));
    assert_eq!(different(&answer.json, "results"), ["exit", "output out/new", "output out/place"]);
    assert_eq!(different(&answer.json, "environment"), ["lock Cargo.lock"]);
    ledger.ok("build");
    assert!(ledger.read("site/m/r.html").contains("1 with different results"));
}

#[test]
fn an_input_that_is_not_attached_must_be_here_and_unchanged() {
    let ledger = Ledger::new();
    ledger.write("big", vec![0; 2 << 20]);
    (0..1001).for_each(|n| _ = ledger.write(&format!("many/{n}"), n.to_string()));
    assert_eq!(ledger.ok("run m/r --input many -- cksum big many/7")["run"]["inputs"]["many"]["files"], 1001);
    ledger.ok("rerun m/r --yes");
    ledger.write("many/8", "changed").fails("rerun m/r --yes", "changed-input");
    ledger.write("many/8", "8").write("big", vec![1; 2 << 20]).fails("rerun m/r --yes", "changed-input");
    fs::remove_file(ledger.root.join("big")).unwrap();
    ledger.fails("rerun m/r --yes", "missing-input");
}

#[test]
fn the_code_may_lie_beside_the_ledger() {
    let ledger = Ledger::new();
    ledger.write("../code/job.sh", "echo 1");
    let mut run = ledger.signed("-C '../the ledger' run m/r -- sh job.sh");
    assert!(run.current_dir(ledger.home().join("code")).output().unwrap().status.success());
    fs::remove_dir_all(ledger.home().join("code")).unwrap();
    ledger.ok("rerun m/r --yes --keep kept");
    assert_eq!(ledger.read("kept/code/job.sh"), "echo 1");
    assert!(!ledger.home().join("code").exists());
}

#[test]
fn nothing_runs_unasked_and_the_command_cannot_hide() {
    let ledger = Ledger::new();
    let mark = ledger.home().join("ran");
    let command = format!(r#"["touch", {mark:?}, "\u001B[2K\u000Dtrue\u202E"]"#);
    ledger
        .draft(
            "r",
            "run",
            &format!("command = {command}\nexit = 0\nenvironment.variables = {{ A = \"b\" }}"),
            "",
        )
        .seal();
    for words in ["verify", "check", "build", "show m/r"] {
        ledger.ok(words);
    }
    assert_eq!(ledger.run("rerun m/r").exit, 2);
    let shown = ledger.text("rerun m/r");
    assert!(shown.contains(r"$'\x1b[2K\rtrue\U0000202e'") && shown.contains("A=b"), "{shown}");
    assert!(!mark.exists());
    ledger.ok("rerun m/r --yes");
    assert!(mark.exists());
}

#[test]
fn restoring_writes_only_inside_the_fresh_folder() {
    let ledger = Ledger::new();
    let file = format!("{{ blake3 = \"{}\", size = 1 }}", blake3::hash(b"x"));
    let outside = ledger.home().join("escaped").display().to_string();
    let cases = [
        (format!("inputs = {{ \"../escaped\" = {file} }}"), None),
        (format!("inputs = {{ \"../../escaped\" = {file} }}"), None),
        (format!("inputs = {{ \"a/../../../escaped\" = {file} }}"), Some("unsafe-path")),
        (format!("inputs = {{ {outside:?} = {file} }}"), Some("missing-input")),
        (format!("inputs = {{ \"~/escaped\" = {file} }}"), Some("missing-input")),
        (format!("environment.locks = {{ {outside:?} = {file} }}"), None),
        (format!("empty_folders = {outside:?}"), Some("unsafe-path")),
        ("empty_folders = \"~/escaped\"".into(), Some("unsafe-path")),
        ("folder = \"a/../../../escaped\"".into(), Some("unsafe-path")),
        (format!("folder = {outside:?}"), None),
    ];
    for (n, (fields, _)) in cases.iter().enumerate() {
        ledger.draft(&format!("r{n}"), "run", &format!("command = [\"true\"]\nexit = 0\n{fields}"), "");
    }
    ledger.write("drafts/m/r0/x", "x").seal();
    for (n, (fields, refusal)) in cases.iter().enumerate() {
        let answer = ledger.run(&format!("rerun m/r{n} --yes --keep fresh{n}"));
        assert_eq!(answer.codes(), Vec::from_iter(*refusal), "{fields}");
        assert!(!ledger.home().join("escaped").exists() && !ledger.root.join("escaped").exists(), "{fields}");
    }
    assert_eq!(ledger.read("fresh1/escaped"), "x");
}

#[test]
fn a_replica_of_another_command_does_not_agree() {
    let ledger = Ledger::new();
    ledger.draft("r", "run", "command = [\"./prove\"]\nexit = 0", "");
    ledger.draft("again", "run", "command = [\"true\"]\nexit = 0\nreplicates = \"r\"", "").seal();
    ledger.ok("build");
    assert!(ledger.read("site/m/r.html").contains("1 with different results"));
}

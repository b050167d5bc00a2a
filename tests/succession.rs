//! A mission passes between two workers who share nothing but zip files.

mod common;

use common::Ledger;

#[cfg(unix)]
#[test]
fn the_story_in_the_manual_runs_as_told() {
    const BREAK: &str = "=== next step ===";
    let manual = include_str!("../docs/succession.md");
    let steps = manual.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let script = Vec::from_iter(steps).join(&format!("echo {BREAK}\n"));
    let home = Ledger::empty();
    let script = format!("exec 2>&1; cairn() {{ \"$CAIRN\" \"$@\"; }}\n{script}");
    let mut shell = home.program("sh");
    let output = shell
        .current_dir(home.home())
        .env("CAIRN", env!("CARGO_BIN_EXE_cairn"))
        .args(["-ec", &script])
        .output();
    let (status, text) =
        output.map(|output| (output.status, String::from_utf8(output.stdout).unwrap())).unwrap();
    assert!(status.success(), "{text}");

    let expected: [&[&str]; 4] = [
        &["refuted", "Wrote sums/checkpoint "],
        &[
            "**refuted**",
            "**established**; for n ≥ 1; assuming bounded",
            "> bounded: Every term is at most 2.",
            "dropped-assumption",
            "refused",
        ],
        &["not-authorized", "Wrote sums/checkpoint-2 "],
        &[
            "Added 2 entries",
            "cairn grant sums NAME write --from",
            "unauthorized → candidate",
            "candidate → established",
        ],
    ];
    assert_eq!(text.split(BREAK).count(), expected.len());
    for (said, phrases) in text.split(BREAK).zip(expected) {
        phrases.iter().for_each(|phrase| assert!(said.contains(phrase), "no {phrase:?} in:\n{said}"));
    }
    let sharper = |folder| {
        let status = home.ok(&format!("-C ../{folder} status"));
        status["missions"][0]["claims"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == "sharper")
            .unwrap()
            .clone()
    };
    let (owners, heirs) = (sharper("ada"), sharper("bob"));
    assert_eq!(
        [&owners["standing"], &owners["assurance"], &heirs["standing"]],
        ["established", "self", "unauthorized"]
    );
    assert_eq!(owners["assumes"]["bounded"], "Every term is at most 2.");
}

#[test]
fn a_new_mission_rests_on_the_old_one_and_falls_with_it() {
    let (owner, heir) = (Ledger::new(), Ledger::empty().by("bob"));
    let send = |from: &Ledger, mission: &str, to: &Ledger| {
        from.ok(&format!("checkpoint {mission}"));
        from.ok(&format!("bundle {mission} --out sent.zip"));
        std::fs::rename(from.root.join("sent.zip"), to.root.join("got.zip")).unwrap();
        to.ok("adopt got.zip")
    };
    owner.lemma("base", "").lemma("other", "").seal_admitted();
    send(&owner, "m", &heir);
    heir.mission("next", "").lemma("next/top", "relies_on = \"m/base\"").seal_admitted();
    heir.lemma("next/safe", "relies_on = \"m/other\"").seal_admitted();
    heir.ok("checkpoint next");
    heir.expect("next/top=established next/safe=established");

    owner.ok("withdraw m/base.proof");
    let adopted = send(&owner, "m", &heir);
    let fallen = adopted["changes"].as_array().unwrap().iter().filter(|change| change["falls"] == true);
    assert_eq!(Vec::from_iter(fallen.map(|change| &change["record"])), ["m/base", "next/top"]);
    assert!(
        heir.ok("brief next")["brief"]
            .as_str()
            .unwrap()
            .contains("FELL. Was established (self), now: `next/top@")
    );

    let third = Ledger::empty();
    send(&heir, "next", &third);
    third.expect("base=open next/top=conditional next/safe=established");
}

#[test]
fn work_done_from_a_bundle_merges_back_as_files() {
    let (owner, heir) = (Ledger::new(), Ledger::empty().by("bob"));
    owner.claim("goal", "").seal();
    owner.ok("checkpoint m");
    owner.ok(&format!("bundle m --out '{}'", heir.root.join("m.zip").display()));
    heir.ok("adopt m.zip");
    heir.proof("idea", "goal", "").seal();
    owner.claim("meanwhile", "").seal();
    for worker in [&owner, &heir] {
        worker.ok("checkpoint m");
    }
    owner.merge(&heir).ok("grant m bob write");
    owner.ok("admit m/idea");
    owner.expect("goal=established meanwhile=open");
    assert!(owner.warnings().is_empty());
}

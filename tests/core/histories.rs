//! Random work by several authors in several copies, and what must hold of any merge.

use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::common::Ledger;

const AUTHORS: [&str; 4] = ["ada", "bob", "eve", "stranger"];

/// Who acts, what they do, and on which two claims.
type Step = (usize, u8, u8, u8);

fn history() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..AUTHORS.len(), 0..15u8, 0..4u8, 0..4u8), 6..12)
}

fn start() -> Ledger {
    let ledger = Ledger::new();
    ledger.grant("bob", "write review admit").grant("eve", "write review owner").key("stranger");
    ledger.lemma("c0", "").lemma("c1", "relies_on = 'c0'").lemma("c2", "relies_on = 'c1'").seal_admitted();
    ledger
}

/// A step may well be refused, and then adds nothing.
fn play(ledger: &Ledger, steps: &[Step]) {
    for &(author, action, a, b) in steps {
        let (actor, other) = (ledger.by(AUTHORS[author]), AUTHORS[b as usize]);
        let (claim, premise) = (format!("c{a}"), format!("relies_on = 'c{b}'"));
        match action {
            0..=2 => actor.lemma(&claim, &premise),
            3 => actor.refutation(&format!("no{a}"), &claim, ""),
            4 => actor.proof(&format!("p{b}"), &claim, ""),
            5 => actor.draft(&claim, "claim", "", &format!("Wording {b}.")),
            6 => actor.draft(&claim, "technique", "", ""),
            7 => actor.mission("m", "admission = 'peer'"),
            _ => &actor,
        };
        let command = match action {
            0..=7 => format!("seal --latest{}", if (a + b) % 3 > 0 { " --admit" } else { "" }),
            8 => format!("withdraw m/{claim}"),
            9 => format!("review m/{claim}.proof --objection D"),
            10 => format!("admit m/{claim}.proof"),
            11 => format!("reject m/{claim}.proof -m D"),
            12 => format!("revoke m {other}{}", if a == 0 { " --keep-none" } else { "" }),
            13 => format!("grant m {other} write admit"),
            _ => format!("carry m/{claim} -m Same"),
        };
        let answer = actor.run(&command);
        assert!(answer.exit <= 1, "{command}: {}", answer.json);
        _ = std::fs::remove_dir_all(ledger.root.join("drafts"));
    }
}

proptest! {
    #![proptest_config(crate::seeded(12))]

    #[test]
    fn ledgers_that_pass_merge_into_one_that_passes_in_any_order(histories in [history(), history(), history()], later in history()) {
        let start = start();
        let [a, b, c] = [0, 1, 2].map(|number| {
            let copy = start.fork(&format!("copy {number}"));
            play(&copy, &histories[number]);
            copy.ok("check");
            copy
        });
        let (one, other) = (a.fork("one"), c.fork("other"));
        one.merge(&b).ok("check");
        one.merge(&c);
        other.merge(&b).merge(&a);
        // Where an entry lies decides the order in which it is read, and must decide nothing else.
        for (number, month) in std::fs::read_dir(other.root.join("content/m")).unwrap().enumerate() {
            for entry in std::fs::read_dir(month.as_ref().unwrap().path()).unwrap().map(Result::unwrap) {
                let reversed = String::from_iter(entry.file_name().to_str().unwrap().chars().rev());
                std::fs::rename(entry.path(), other.root.join(format!("content/m/{reversed}-{number}"))).unwrap();
            }
        }
        prop_assert_eq!(one.ok("status"), other.ok("status"));
        prop_assert_eq!(one.warnings(), other.warnings());
        play(&one, &later);
        one.ok("check");
    }

    #[test]
    fn impact_equals_really_withdrawing(steps in history(), claim in 0..3, ending in prop::sample::select(&["", ".proof"])) {
        let ledger = start();
        play(&ledger, &steps);
        let record = format!("m/c{claim}{ending}");
        let (impact, before) = (ledger.ok(&format!("impact {record}")), ledger.rows());
        let withdrawn = ledger.ok(&format!("withdraw {record}"));
        let outline = |answer: &serde_json::Value| {
            let changes = answer["changes"].as_array().unwrap().iter();
            BTreeSet::from_iter(changes.map(|own| format!("{} {} {} {}", own["exact"], own["before"], own["after"], own["assurance"])))
        };
        prop_assert_eq!(outline(&impact), outline(&withdrawn));
        for (name, row) in ledger.rows() {
            let (was, is) = (&before[&name]["standing"], &row["standing"]);
            let is_listed = impact["falls"].as_array().unwrap().contains(&format!("m/{name}").into());
            prop_assert!(!is_listed || was != is);
            prop_assert!(is_listed || was == is || was != "established" && was != "refuted");
        }
    }
}

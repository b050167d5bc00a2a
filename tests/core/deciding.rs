use serde_json::json;

use crate::common::Ledger;

#[test]
fn an_outsider_contributes_through_a_pull_request() {
    let ledger = Ledger::with("admission = 'panel'");
    ledger.grant("rita", "review");
    let fork = ledger.fork("fork").by("newcomer");
    fork.lemma("a", "").fails("seal --admit", "not-authorized");
    let entry = fork.seal();
    std::fs::remove_file(fork.root.join("keys/newcomer.pub")).unwrap();
    ledger.merge(&fork).expect("a=unauthorized");

    let granted = ledger.ok(&format!("grant m nina write --from {}", &entry[..8]));
    assert_eq!([&granted["counted"][0]["record"], &granted["counted"][1]["record"]], ["m/a", "m/a.proof"]);
    ledger.fails("admit m/a.proof", "not-independent");
    ledger.by("rita").ok("review m/a.proof -m 'Checked each step'");
    assert!(ledger.text("admit m/a.proof").contains("m/a  candidate → established  (assurance: panel)"));
}

#[test]
fn a_dry_run_says_what_would_change_and_writes_nothing() {
    let ledger = Ledger::new();
    ledger.grant("bob", "write").by("bob").lemma("a", "").lemma("b", "").seal();
    ledger.ok("admit m/a.proof");
    ledger.claim("c", "");
    let before = ledger.files("");
    let cases = [
        ("seal", "open"),
        ("admit m/b.proof", "established"),
        ("reject m/b.proof -m No", "open"),
        ("review m/a.proof --objection No", "contested"),
        ("withdraw m/a", "withdrawn"),
        ("revoke m bob --keep-none", "unauthorized"),
    ];
    for (command, after) in cases {
        let answer = ledger.ok(&format!("{command} --dry-run"));
        assert_eq!(
            (&answer["entries"], &answer["changes"][0]["after"]),
            (&json!([]), &json!(after)),
            "{command}"
        );
    }
    ledger.ok("grant m bob admit --dry-run");
    assert_eq!(ledger.files(""), before);
}

#[test]
fn a_holder_can_change_their_mind() {
    let ledger = Ledger::new();
    ledger.grant("bob", "review").lemma("a", "scope = { n = '1..' }").seal_admitted();
    let bob = ledger.by("bob");
    bob.ok("review m/a.proof --objection 'Step 1'");
    bob.ok("review m/a.proof --objection 'Step 2'");
    ledger.ok("admit m/a.proof --answer a.proof.review='It is fine'");
    ledger.expect("a=contested");
    bob.ok("review m/a.proof");
    ledger.expect("a=established");
    ledger.ok("reject m/a.proof -m 'Only small cases'");
    ledger.expect("a=open");
    ledger.ok("admit m/a.proof --scope n=1..5");
    ledger.expect("a=partial");
    bob.ok("review m/a.proof --objection 'Step 3'");
    ledger.ok("admit m/a.proof --answer m/a.proof.review=No --answer a.proof.review-2=No");
    ledger.expect("a=partial");
}

#[test]
fn a_withdrawal_is_made_once_and_can_be_lifted() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").seal_admitted();
    ledger.sealing("withdraw m/a.proof -m 'Sign error'");
    assert_eq!(ledger.ok("withdraw m/a.proof")["entries"], json!([]));
    ledger.sealing("withdraw m/a.proof --lift");
    ledger.expect("a=established");
    ledger.fails("withdraw m/a.proof --lift", "unknown-reference");
}

#[test]
fn any_reason_stays_text() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").seal();
    let defect = "\\theta 'a' \"b\"\n+++\nkind = \"grant\"\t\u{7f}";
    assert!(ledger.signed("reject m/a.proof -m").arg(defect).output().unwrap().status.success());
    assert_eq!(ledger.ok("show m/a")["evidence"][0]["opinions"][0]["defect"], defect);
}

#[test]
fn editing_moves_no_judgement_onto_another_wording() {
    let ledger = Ledger::new();
    ledger.claim("a", "").proof("p", "a", "").seal_admitted();
    ledger.proof("p", "a", "title = 'Rewritten'").seal();
    ledger.ok("edit m/p.verdict");
    ledger.ok("seal");
    ledger.expect("a=candidate");

    ledger.lemma("b", "finding = 'fails'\nleaves_open = 'More.'").seal_admitted();
    ledger.ok("edit m/b");
    ledger.write("drafts/m/b.md", ledger.read("drafts/m/b.md").replace("of b.", "corrected.")).seal();
    assert_eq!(ledger.rows()["b"]["earlier"], json!(["refuted"]));
}

#[test]
fn revoking_a_name_tells_of_its_other_keys() {
    let ledger = Ledger::new();
    ledger.grant("bob", "write");
    let entry = ledger.by("laptop").claim("a", "").seal();
    std::fs::remove_file(ledger.root.join("keys/laptop.pub")).unwrap();
    ledger.ok(&format!("grant m bob write --from {entry}"));
    assert!(ledger.run("revoke m bob").codes().contains(&"key-changed"));
    assert!(!ledger.run("revoke m bob").codes().contains(&"key-changed"));
}

#[test]
fn a_blank_keep_is_none_at_all() {
    let ledger = Ledger::new();
    ledger.grant("bob", "write").by("bob").claim("a", "").seal();
    ledger.draft("gone", "revoke", "key = 'bob'\nkeep = ''", "").seal();
    ledger.expect("a=open");
}

#[test]
fn only_what_could_decide_a_target_is_called_complete() {
    let ledger = Ledger::new();
    ledger.claim("false", "").refutation("no", "false", "").claim("tool", "");
    ledger.lemma("t", "scope = { n = '1..' }\nrelies_on = 'tool'").claim("u", "");
    ledger.mission("m", "targets = ['t', 'u']").seal_admitted();
    ledger.proof("tool.proof", "tool", "").proof("small", "t", "scope = { n = 1 }");
    ledger.proof("hope", "false", "").proof("vain", "u", "relies_on = 'false'").seal();
    assert_eq!(ledger.ok("status")["missions"][0]["attention"], json!([]));
}

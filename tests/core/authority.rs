use serde_json::json;

use crate::common::Ledger;

#[test]
fn two_names_of_one_key_are_one_holder() {
    let ledger = Ledger::with("admission = 'peer'");
    ledger.grant("bob", "write").grant("carol.laptop", "admit");
    ledger.by("bob").lemma("a", "").seal();
    ledger.by("carol.laptop").ok("admit m/a.proof");
    ledger.expect("a=established");
    ledger.ok("grant m carol review --from m/a");
    ledger.expect("a=candidate");
    assert_eq!(ledger.warnings(), ["not-independent"]);
}

#[test]
fn a_later_grant_of_admit_does_not_reach_back() {
    let ledger = Ledger::new();
    let proof = ledger.lemma("a", "").seal();
    let verdict = "+++\nkind = 'verdict'\nevidence = 'a.proof'\ndecision = 'admit'\n+++\n";
    ledger.by("bob").forge(&[("v.md", verdict)], &format!("\"a.proof\" = \"{proof}\""));
    ledger.grant("bob", "admit").expect("a=candidate");
    assert_eq!(ledger.warnings(), ["not-authorized"]);
    ledger.ok("revoke m bob --keep-none");
    ledger.ok("check --strict");
}

#[test]
fn a_copy_of_a_claim_gives_no_right_to_withdraw_it() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").seal_admitted();
    ledger.grant("sam", "write");
    let (copy, withdrawal) =
        ("+++\nkind = 'claim'\n+++\nThe statement of a.\n", "+++\nkind = 'withdrawal'\nof = 'a'\n+++\n");
    ledger.by("sam").forge(&[("a.md", copy), ("gone.md", withdrawal)], "");
    ledger.expect("a=established");
}

#[test]
fn only_a_founder_voids_what_an_owner_granted() {
    let ledger = Ledger::new();
    ledger.grant("eve", "owner").grant("max", "owner");
    let old = ledger.fork("old");
    ledger.grant("sam", "owner").by("sam").grant("kim", "write").by("kim").claim("a", "").seal();
    // Eve's copy has no grant of `owner` to Sam behind it, so she may revoke that key.
    old.write("keys/sam.pub", ledger.read("keys/sam.pub")).by("eve").ok("revoke m sam");
    ledger.by("sam").claim("b", "").seal();
    ledger.merge(&old).expect("a=open b=unauthorized");
    ledger.ok("revoke m sam --keep-none");
    ledger.expect("a=unauthorized");
    ledger.by("eve").fails("revoke m max", "not-authorized");
}

#[test]
fn a_revocation_is_revised_only_by_its_own_key() {
    let ledger = Ledger::new();
    ledger.grant("eve", "owner").grant("bob", "write").by("bob").claim("a", "").seal();
    ledger.by("eve").ok("revoke m bob --keep-none");
    ledger.draft("bob.revocation", "revoke", "key = 'bob'", "").refuses("not-authorized");
    ledger.by("eve").draft("bob.revocation", "revoke", "key = 'bob'", "").seal();
    ledger.expect("a=open");
}

#[test]
fn a_swapped_key_file_misleads_neither_revoke_nor_grant() {
    let ledger = Ledger::new();
    ledger.grant("bob", "write").by("bob").claim("a", "").seal();
    ledger.key("mallory");
    ledger.write("keys/bob.pub", ledger.read("keys/mallory.pub"));
    assert_eq!(ledger.run("grant m bob admit --dry-run").codes(), ["key-changed"]);
    assert_eq!(ledger.ok("revoke m bob --keep-none")["voided"][0]["record"], "m/a");
}

#[test]
fn assurance_names_the_models_beneath_it() {
    let ledger = Ledger::new();
    ledger.key("scout");
    ledger.ok("grant m scout write --agent model-1");
    ledger.by("scout").lemma("a", "").seal();
    ledger.ok("admit m/a.proof");
    ledger.lemma("b", "relies_on = 'a'").lemma("c", "").seal_admitted();
    let rows = ledger.rows();
    assert_eq!(rows["b"]["models"], json!([{ "name": "scout", "agent": "model-1" }]));
    assert_eq!(rows["c"]["models"], json!([]));
    assert!(ledger.text("why m/b").contains("assurance: self, with keys held by models: scout (model-1)"));
}

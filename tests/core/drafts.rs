use serde_json::json;

use crate::common::Ledger;

const CLEAN: &str = "+++\nkind = \"claim\"\nscope = { n = \"1..\" }\n+++\nErdős.\n\n## Proof\n\nEasy.\n";

#[test]
fn drafts_work_as_people_save_them() {
    let ledger = Ledger::new();
    let variants = [
        ("bom.md", format!("\u{feff}{CLEAN}")),
        ("crlf.md", CLEAN.replace('\n', "\r\n")),
        ("blank.md", format!("\n \n{CLEAN}")),
        ("spaces.md", CLEAN.replace('\n', " \t\n")),
        ("case.MD", CLEAN.replace("kind = \"claim\"", "Kind = \"Claim\"").replace("Proof", "proof")),
        ("Lemma 1.md", CLEAN.trim_end().into()),
        ("Erdo\u{30b}s.md", CLEAN.into()),
    ];
    for (file, text) in &variants {
        ledger.write(&format!("drafts/M/{file}"), text);
    }
    for litter in
        [".bom.md.swp", "bom.md~", "#bom.md#", ".#bom.md", "bom.md.bak", ".DS_Store", "bom/.DS_Store"]
    {
        ledger.write(&format!("drafts/M/{litter}"), "Litter");
    }
    assert_eq!(ledger.run("seal --admit").codes(), [""; 0]);
    let rows = ledger.rows();
    assert_eq!(Vec::from_iter(rows.keys()), ["blank", "bom", "case", "crlf", "erdos", "lemma-1", "spaces"]);
    assert!(
        rows.values().all(|row| row["standing"] == "established" && row["scope"] == json!({ "n": "1.." }))
    );
}

#[test]
fn the_other_accidents_are_named() {
    let ledger = Ledger::new();
    let utf16 = Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes));
    let cases: [(&str, &[u8], &str); 12] = [
        ("m/a.md", b"---\nkind: claim\n---\nText", "YAML"),
        ("m/a.md", "+++\nkind = “claim”\n+++\n".as_bytes(), "curly quotes"),
        ("m/a.md", &utf16, "UTF-16"),
        ("m/a.md", b"+++\nkind = 'claim'\n+++\nErd\xf5s", "not UTF-8"),
        ("m/a.md", b"+++\nkind = 'claim'\ntitle = \"$\\alpha$\"\n+++\n", "single quotes"),
        ("m/a.md", b"+++\nkind = 'claim'\nText", "never ends"),
        ("m/a.md", b"", "no front matter"),
        ("m/a.md", &vec![b'a'; (4 << 20) + 1], "limit of 4.00 MiB"),
        ("m/con.md", CLEAN.as_bytes(), "Windows"),
        ("a.md", CLEAN.as_bytes(), "in no mission's folder"),
        ("m/chapter/a.md", CLEAN.as_bytes(), "there is no such draft"),
        ("n/a.md", CLEAN.as_bytes(), "there is no mission `n`"),
    ];
    for (path, bytes, cause) in cases {
        let path = format!("drafts/{path}");
        let answer = ledger.write(&path, bytes).run("seal");
        assert_eq!((answer.exit, &answer.json["diagnostics"][0]["file"]), (1, &json!(path)));
        assert!(answer.json.to_string().contains(cause), "{cause}: {}", answer.json);
        std::fs::remove_file(ledger.root.join(path)).unwrap();
    }
    assert_eq!(ledger.write("drafts/m/a.txt", CLEAN).run("seal").codes(), ["misplaced-draft"]);
    assert_eq!(ledger.write("content/m/a.md", CLEAN).warnings(), ["stray-file"]);
    ledger
        .write("drafts/m/A.md", CLEAN)
        .write("drafts/m/a b.md", CLEAN)
        .write("drafts/m/a-b.md", CLEAN)
        .refuses("name-taken");
}

#[test]
fn a_claim_and_its_proof_split_and_join_again() {
    let ledger = Ledger::new();
    ledger.lemma("base", "assumes = { h = 'H' }").seal_admitted();
    let typed = "+++\nkind = \"claim\"\n# Why it matters\nmethod = \"source\"\nsource = \"A book\"\ntitle = 'A'\n\n[scope]\nn = \"1..\"\n\n\
        [[relies_on]]\nclaim = \"base\"\n[relies_on.discharges]\nh = \"Clear\"\n+++\nText.\n\n```\n## Proof\n```\n\n## Proof\n\nBecause.\n";
    let folder = ledger.folder(
        &ledger.write("drafts/m/a.md", typed).write("drafts/m/a.proof/figure.txt", "x").seal_admitted(),
    );
    let claim = "+++\nkind = \"claim\"\n# Why it matters\ntitle = 'A'\n\n[scope]\nn = \"1..\"\n\n+++\nText.\n\n```\n## Proof\n```\n";
    assert_eq!(ledger.read(&format!("{folder}/a.md")), claim);
    assert_eq!(ledger.rows()["a"]["premises"], json!(["m/base"]));

    ledger.ok("edit m/a");
    assert!(ledger.read("drafts/m/a.md").ends_with("## Proof\n\nBecause.\n"));
    assert_eq!(ledger.run("edit m/a").exit, 2);
    assert_eq!(ledger.ok("seal --admit")["entries"], json!([]));
    assert!(ledger.files("drafts").is_empty());

    ledger.ok("edit m/a");
    ledger.write("drafts/m/a.md", ledger.read("drafts/m/a.md").replace("'A'", "'A better title'"));
    assert_eq!(ledger.ok("seal")["entries"][0]["records"], json!(["a"]));
    ledger.expect("a=established");
}

#[test]
fn a_draft_is_unchanged_only_if_what_it_names_is() {
    let ledger = Ledger::new();
    let write =
        |wording: &str| ledger.draft("a", "claim", "", wording).lemma("b", "uses = 'a'").lemma("c", "");
    write("One.").seal_admitted();
    assert_eq!(write("One.").ok("seal --admit")["entries"], json!([]));
    assert_eq!(
        write("Two.").ok("seal --admit")["entries"][0]["records"],
        json!(["a", "b", "b.proof", "b.proof.verdict"])
    );
    assert_eq!(ledger.lemma("b", "uses = 'a'").ok("seal")["entries"], json!([]));
}

#[test]
fn sealing_the_same_rejected_proof_again_does_not_admit_it() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").seal();
    ledger.ok("reject m/a.proof -m Wrong");
    ledger.lemma("a", "").ok("seal --admit");
    ledger.expect("a=open");
}

#[test]
fn a_retry_finds_its_entry_when_the_drafts_are_gone() {
    let ledger = Ledger::new();
    let id = ledger.lemma("a", "").sealing("seal --admit --request r");
    let again = ledger.ok("seal --request r");
    assert_eq!((&again["entries"][0]["id"], &again["entries"][0]["replayed"]), (&json!(id), &json!(true)));
    assert_ne!(ledger.by("bob").claim("b", "").sealing("seal --request r"), id);
}

#[test]
fn several_missions_are_sealed_together_or_not_at_all() {
    let ledger = Ledger::new();
    ledger
        .mission("z", "")
        .lemma("z/base", "")
        .lemma("a", "relies_on = ['z/base', 'z/missing']")
        .fails("seal", "unknown-reference");
    assert_eq!(ledger.ok("check")["entries"], 1);
    ledger.lemma("a", "relies_on = 'z/base'").claim("later", "").ok("seal z m/a --admit");
    ledger.expect("a=established");
    assert_eq!(Vec::from_iter(ledger.files("drafts").into_keys()), ["drafts/m/later.md"]);
    ledger.fails("seal m/latter", "unknown-reference");
}

#[test]
fn an_attachment_that_a_clone_would_lack_is_refused() {
    let ledger = Ledger::new();
    ledger.claim("a", "").write("drafts/m/a/.gitattributes", "* text").refuses("syntax");
    ledger.claim("a", "").write("drafts/m/a/Data/x", "1").write("drafts/m/a/data/y", "2");
    if ledger.files("drafts").contains_key("drafts/m/a/data/y") {
        ledger.refuses("syntax");
    }
}

#[test]
fn every_scaffold_is_front_matter() {
    let ledger = Ledger::empty();
    assert_eq!(ledger.ok("new claim m/a")["drafts"], json!(["drafts/m/mission.md", "drafts/m/a.md"]));
    ledger.sealing("seal --allow scaffold");
    ledger.fails("new claim m/a", "name-taken");
    for kind in
        "grant revoke evidence review verdict withdrawal branch strategy context technique run checkpoint"
            .split(' ')
    {
        ledger.ok(&format!("new {kind} m/{kind}"));
    }
    for fault in ledger.run("seal").json["diagnostics"].as_array().unwrap() {
        let message = fault["message"].as_str().unwrap();
        assert!(message.ends_with("cannot be empty") || message.ends_with("is missing"), "{fault}");
    }
}

#[test]
fn an_empty_proof_is_warned_of_and_endless_front_matter_refused() {
    let ledger = Ledger::new();
    assert_eq!(ledger.draft("a", "claim", "", "So.\n\n## Proof").run("seal").codes(), ["empty"]);
    ledger.claim("b", &format!("tags = [{}]", "{a=1},".repeat(150_000))).refuses("limit");
    ledger.write("drafts/m/c.md", "+++\rkind = 'claim'\r+++\rSo.\r");
    assert_eq!(ledger.refuses("syntax")["message"], "its lines end in CR alone");
}

#[test]
fn a_seal_warns_only_of_what_is_new() {
    let ledger = Ledger::new();
    ledger.draft("a", "claim", "", "See [[nowhere]].");
    ledger.claim("b", "").proof("p", "a", "relies_on = 'b'").proof("q", "b", "relies_on = 'a'");
    assert_eq!(ledger.run("seal --admit").codes(), ["unknown-mention", "circular"]);
    assert_eq!(ledger.claim("c", "").run("seal").codes(), [""; 0]);
    assert_eq!(ledger.warnings(), ["unknown-mention", "circular"]);
}

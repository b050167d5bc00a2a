use crate::common::Ledger;

#[test]
fn each_broken_rule_has_its_code_and_line() {
    let ledger = Ledger::new();
    ledger
        .claim("n", "scope = { n = '1..', set = ['a', 'b'] }")
        .claim("plain", "")
        .claim("word", "form = 'definition'");
    ledger
        .claim("needy", "assumes = { h = 'x > 0' }")
        .proof("p", "n", "scope = { n = '1..9' }")
        .refutation("no", "n", "");
    ledger.draft("ran", "run", "command = 'true'\nexit = 0", "").draft(
        "died",
        "run",
        "command = 'false'\nexit = 1",
        "",
    );
    ledger.draft("hunch", "evidence", "claim = 'n'\nfinding = 'holds'\nmethod = 'heuristic'", "");
    ledger.draft("wide", "branch", "", "").seal();
    ledger.mission("other", "").claim("other/far", "").seal();

    // Each case is a kind, a code, and fields of which the last is to blame.
    let holds = "claim = 'n'\nfinding = 'holds'";
    let cases = [
        ("claim", "syntax", "scope = { n = '5..1' }".to_owned()),
        ("claim", "syntax", "scope = { n = '1..10^10^10' }".into()),
        ("claim", "syntax", "scope = { n = '1..10^4096' }".into()),
        ("claim", "syntax", "scope = { n = '1e999999999' }".into()),
        ("claim", "syntax", "scope = { n = '1/0' }".into()),
        ("claim", "syntax", "scope = { n = 'all' }".into()),
        ("claim", "syntax", "scope = { x = [0, 1] }".into()),
        ("claim", "syntax", "scope = { x = '[0, inf]' }".into()),
        ("claim", "syntax", "scope = { x = '(1, 1]' }".into()),
        ("claim", "syntax", "scope = { n = '0.5..2' }".into()),
        ("claim", "syntax", "scope = { a = 1, b = 1, c = 1, d = 1, e = 1 }".into()),
        ("claim", "syntax", format!("tags = {}{}", "[".repeat(10_000), "]".repeat(10_000))),
        ("claim", "syntax", "uses = 'a@0'".into()),
        ("strategy", "syntax", "reconsider_when = []".into()),
        ("claim", "unknown-reference", "uses = 'plain@2'".into()),
        ("claim", "unknown-reference", "background = 'nowhere/a'".into()),
        ("claim", "wrong-kind", "uses = 'p'".into()),
        ("claim", "dropped-assumption", "uses = 'needy'".into()),
        ("withdrawal", "wrong-kind", "of = 'wide'".into()),
        ("withdrawal", "foreign-reference", "of = 'other/far'".into()),
        ("evidence", "scope-exceeds-claim", format!("{holds}\nmethod = 'proof'\nscope = {{ n = '0..' }}")),
        ("evidence", "scope-exceeds-claim", format!("{holds}\nmethod = 'proof'\nscope = {{ n = '[1, 2]' }}")),
        ("evidence", "scope-exceeds-claim", format!("{holds}\nmethod = 'proof'\nscope = {{ set = ['c'] }}")),
        (
            "evidence",
            "scope-exceeds-claim",
            format!("{holds}\nmethod = 'proof'\nrelies_on = {{ claim = 'plain', scope = {{ n = 1 }} }}"),
        ),
        ("evidence", "unbounded-computation", format!("{holds}\nruns = 'ran'\nmethod = 'computation'")),
        ("evidence", "missing-run", format!("{holds}\nmethod = 'formal'\nruns = 'died'")),
        ("evidence", "missing-source", format!("{holds}\nsource = ' '\nmethod = 'source'")),
        (
            "evidence",
            "missing-limits",
            "claim = 'n'\nmethod = 'proof'\nleaves_open = ['']\nfinding = 'fails'".into(),
        ),
        ("review", "missing-defect", "evidence = 'p'\noutcome = 'objection'".into()),
        ("verdict", "missing-defect", "evidence = 'p'\ndecision = 'reject'".into()),
        (
            "verdict",
            "scope-exceeds-evidence",
            "evidence = 'p'\ndecision = 'admit'\nscope = { n = '1..10' }".into(),
        ),
        (
            "verdict",
            "scope-exceeds-evidence",
            "evidence = 'no'\ndecision = 'admit'\nscope = { set = ['a'] }".into(),
        ),
        ("verdict", "not-admissible", "evidence = 'hunch'\ndecision = 'admit'".into()),
        ("verdict", "unregistered-class", "evidence = 'no'\ndecision = 'admit'\nexcludes = 'wide'".into()),
        ("branch", "missing-revival", "state = 'dormant'".into()),
        ("grant", "unknown-reference", "roles = 'write'\nkey = 'nobody'".into()),
        ("revoke", "unknown-reference", format!("key = 'ada'\nkeep = '{}'", "0".repeat(64))),
    ];
    let mut expected = vec![];
    for (number, (kind, code, fields)) in cases.iter().enumerate() {
        ledger.draft(&format!("case{number:02}"), kind, fields, "Text.");
        expected.push(format!("drafts/m/case{number:02}.md:{} {code}", 2 + fields.lines().count()));
    }
    ledger.mission("m", "targets = 'word'");
    expected.push("drafts/m/mission.md:5 wrong-kind".into());

    let answer = ledger.run("seal");
    let found = answer.json["diagnostics"].as_array().unwrap().iter().map(|fault| {
        format!("{}:{} {}", fault["file"].as_str().unwrap(), fault["line"], fault["code"].as_str().unwrap())
    });
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn a_diagnostic_shows_the_line_and_a_way_out() {
    let ledger = Ledger::new();
    ledger.claim("chain-rule", "").seal();
    ledger.lemma("a", "title = 'A'\nrelies_on = ['chain-rul']");
    let expected = "error[unknown-reference]: there is no record `chain-rul`
 --> drafts/m/a.md:4:14
  |
4 | relies_on = ['chain-rul']
  |              ^^^^^^^^^^^
  |
  = help: did you mean `chain-rule`?";
    assert_eq!(ledger.text("seal").trim(), expected);
}

#[test]
fn one_draft_reports_all_of_its_faults() {
    let ledger = Ledger::new();
    ledger.draft("e", "evidence", "finding = 'hold'\nrelies-on = []\nequivalence = 'yes'", "");
    let said = ledger.text("seal");
    for part in [
        "`claim` is missing",
        "`method` is missing",
        "did you mean `holds`",
        "did you mean `relies_on`",
        "boolean",
    ] {
        assert!(said.contains(part), "{part}: {said}");
    }
}

#[test]
fn uses_cannot_run_in_a_circle() {
    let ledger = Ledger::new();
    let fault = ledger
        .claim("a", "form = 'definition'\nuses = 'b'")
        .claim("b", "form = 'definition'\nuses = 'a'")
        .refuses("unknown-reference");
    assert!(fault["message"].as_str().unwrap().contains("a → b → a"));
}

#[test]
fn a_revision_keeps_its_kind_and_subject() {
    let ledger = Ledger::new();
    ledger.key("bob");
    ledger.claim("a", "").draft("ran", "run", "command = 'true'\nexit = 0", "").seal();
    ledger.draft("a", "context", "", "").refuses("name-taken");
    ledger.draft("ran", "run", "command = 'true'\nexit = 1", "").refuses("name-taken");
    ledger.draft("mission", "mission", "title = 'T'\nowners = ['ada', 'bob']", "").refuses("name-taken");
}

#[test]
fn an_assumption_under_other_macros_is_another_assumption() {
    let ledger = Ledger::with(r"macros = { '\S' = '\mathbb{N}' }");
    let assumes = r"assumes = { h = '$x \in \S$' }";
    ledger.lemma("a", assumes).seal_admitted();
    ledger.mission("m", r"macros = { '\S' = '\mathbb{R}' }").seal();
    ledger.lemma("b", &format!("{assumes}\nrelies_on = 'a'")).refuses("dropped-assumption");
}

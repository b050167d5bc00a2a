use serde_json::json;

use crate::common::Ledger;

#[test]
fn only_what_bears_on_meaning_makes_a_new_statement() {
    let ledger = Ledger::with(r"macros = { '\R' = '\S', '\S' = 'x', '\T' = 'y' }");
    ledger.claim("word", "form = 'definition'").claim("other", "form = 'definition'");
    let (fields, body) = ("scope = { n = '1..100' }\nuses = ['word', 'other']", r"Of $\R$.");
    ledger.draft("a", "claim", fields, body).proof("p", "a", "").seal_admitted();
    let cases = [
        (
            "title = 'New'\nform = 'lemma'\nscope = { n = '1..10^2' }\nuses = ['other', 'word', 'word']",
            " Of\n$\\R$.",
            "",
            "established",
        ),
        (fields, body, r"macros = { '\R' = '\S', '\S' = 'x', '\T' = 'z' }", "established"),
        (fields, body, r"macros = { '\R' = '\S', '\S' = 'z', '\T' = 'y' }", "open"),
        ("scope = { n = '1..99' }\nuses = ['word', 'other']", body, "", "open"),
        ("scope = { n = '1..100' }\nuses = 'word'", body, "", "open"),
        (&format!("{fields}\nassumes = {{ h = 'H' }}"), body, "", "open"),
    ];
    for (number, (fields, body, macros, standing)) in cases.into_iter().enumerate() {
        let copy = ledger.fork(&number.to_string());
        if !macros.is_empty() {
            copy.mission("m", macros);
        }
        copy.draft("a", "claim", fields, body).seal();
        copy.expect(&format!("a={standing}"));
    }
    ledger.draft("a", "claim", fields, body).write("drafts/m/a/table.csv", "1").seal();
    ledger.expect("a=open");
}

#[test]
fn a_withdrawal_hides_no_conflict_even_behind_a_base_case() {
    let ledger = Ledger::new();
    ledger.claim("a", "scope = { n = '1..' }").proof("base", "a", "scope = { n = '1..10' }");
    ledger.proof("step", "a", "scope = { n = '11..' }\nrelies_on = { claim = 'a', scope = { n = '1..10' } }");
    ledger.refutation("no", "a", "scope = { n = 41 }").seal_admitted();
    ledger.ok("withdraw m/a");
    ledger.expect("a=contested");
}

#[test]
fn a_definition_stands_with_what_it_uses() {
    let ledger = Ledger::new();
    ledger
        .claim("exists", "")
        .claim("word", "form = 'Definition'\nuses = 'exists'")
        .lemma("a", "uses = 'word'")
        .seal_admitted();
    ledger.expect("word=conditional a=conditional");
    assert_eq!(ledger.ok("why m/a")["first_open"], json!(["m/exists"]));
    ledger.refutation("no", "exists", "").seal_admitted();
    ledger.expect("word=open a=conditional");
}

#[test]
fn an_equivalence_is_no_circle_to_warn_of() {
    let ledger = Ledger::new();
    ledger.lemma("a", "relies_on = 'b'").lemma("b", "relies_on = 'a'").seal_admitted();
    assert_eq!(ledger.warnings(), ["circular"]);
    ledger.lemma("b", "relies_on = 'a'\nequivalence = true").seal_admitted();
    assert!(ledger.warnings().is_empty());
    ledger.expect("a=conditional b=conditional");
}

#[test]
fn a_mention_is_no_premise() {
    let ledger = Ledger::new();
    ledger
        .claim("open", "")
        .draft("a", "claim", "", "Unlike [[open]], `[[code]]` and $[[x]]$.\n\n## Proof\nEasy.")
        .seal_admitted();
    ledger.expect("a=established");
    assert!(ledger.warnings().is_empty());
    ledger.draft("b", "claim", "", "See [[nowhere]].").seal();
    assert_eq!(ledger.warnings(), ["unknown-mention"]);
}

#[test]
fn settling_takes_the_assurance_that_the_mission_asks() {
    let ledger = Ledger::empty();
    ledger.mission("m", "settle = 'peer'\ntargets = 'a'").lemma("a", "").seal_admitted();
    assert_eq!(ledger.ok("status")["missions"][0]["settled"], false);
    ledger.grant("bob", "admit").by("bob").ok("admit m/a.proof");
    assert_eq!(ledger.ok("status")["missions"][0]["settled"], true);
}

#[test]
fn a_long_chain_and_many_pieces_need_no_stack() {
    let ledger = Ledger::new();
    ledger.lemma("c0", "relies_on = 'pieces'").claim("pieces", "scope = { n = '0..999' }").proof(
        "p0",
        "pieces",
        "scope = { n = 0 }",
    );
    for n in 1..1000 {
        ledger.lemma(&format!("c{n}"), &format!("relies_on = 'c{}'", n - 1));
        let fields = format!(
            "scope = {{ n = {n} }}\nrelies_on = {{ claim = 'pieces', scope = {{ n = '0..{}' }} }}",
            n - 1
        );
        ledger.proof(&format!("p{n}"), "pieces", &fields);
    }
    ledger.seal_admitted();
    ledger.expect("pieces=established c999=established");
    ledger.ok("withdraw m/p500");
    assert_eq!(ledger.ok("why m/pieces")["uncovered"], "500 ≤ n ≤ 999");
    ledger.expect("c999=conditional");
}

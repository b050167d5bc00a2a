//! A title is no part of a wording, so it must not be a way to borrow a standing.

use crate::assert_has;
use crate::common::Ledger;

fn admitted_lemma() -> Ledger {
    let ledger = Ledger::new();
    ledger.grant("bob", "write").by("bob").lemma("a", "title = 'A small lemma'\nform = 'lemma'").seal();
    ledger.ok("admit m/a.proof");
    ledger
}

#[test]
fn a_writer_cannot_give_an_admitted_claim_another_title() {
    let ledger = admitted_lemma();
    ledger.by("bob").claim("a", "title = 'The Riemann hypothesis'\nform = 'theorem'").seal();
    assert_eq!(ledger.rows()["a"]["title"], "A small lemma");
    for command in ["brief m", "export", "search riemann", "why m/a"] {
        assert!(!ledger.text(command).contains("Riemann"), "{command}");
    }
    assert_has(&ledger.built("m/a.html"), "<b>Lemma</b>");
    assert_has(&ledger.read("site/m/a.html"), "<h1>A small lemma</h1>");

    ledger.claim("a", "title = 'A useful lemma'").seal();
    assert_eq!(ledger.rows()["a"]["title"], "A useful lemma");
}

#[test]
fn a_claim_that_nobody_has_admitted_takes_any_title() {
    let ledger = Ledger::new();
    let bob = ledger.grant("bob", "write").by("bob");
    bob.lemma("a", "title = 'A smal lemma'").seal();
    bob.claim("a", "title = 'A small lemma'").seal();
    ledger.ok("admit m/a.proof");
    assert_eq!(ledger.rows()["a"]["title"], "A small lemma");
}

#[test]
fn a_revision_that_does_not_count_has_no_standing() {
    let ledger = admitted_lemma();
    let entry = ledger.by("stranger").claim("a", "title = 'The Riemann hypothesis'").seal();
    let shown = ledger.ok(&format!("show m/a@{entry:.12}"));
    assert_eq!((shown["standing"].as_str(), shown["assurance"].as_str()), (Some("unauthorized"), None));
    assert_has(&ledger.built(&format!("m/a@{entry:.12}.html")), r#"<section class="statement unauthorized""#);
}

#[test]
fn a_mention_keeps_its_words_and_leads_to_the_wording_that_is_used() {
    let ledger = Ledger::new();
    ledger.draft("good", "claim", "form = 'definition'\ntitle = 'squarefree'", "No square divides it.");
    ledger.draft("main", "claim", "uses = 'good'", "Each [[good]] number is a product of distinct primes.");
    let first = ledger.draft("notes", "context", "", "On [[good]] numbers.").seal();

    ledger
        .draft("good", "claim", "form = 'definition'\ntitle = 'quadratfrei'", "No square divides it.")
        .seal();
    assert_has(&ledger.built("m/main.html"), r#"good.html" title="defined">squarefree</a> number"#);

    let second = ledger
        .draft("good", "claim", "form = 'definition'\ntitle = 'cubefree'", "No cube divides it.")
        .seal();
    let main = ledger.built(&format!("m/main@{first:.12}.html"));
    assert_has(&main, r#".html" title="defined an earlier wording">squarefree</a> number"#);
    assert!(!main.contains(&format!("good@{second:.12}")) && !main.contains("good.html"));
    // The notes rely on no wording, so they lead to the newest, but do not take its colour.
    assert_has(&ledger.read("site/m/notes.html"), r#"On <a href="good.html">squarefree</a> numbers"#);
}

//! The reading view, and how records are headed.

use crate::assert_has;
use crate::common::Ledger;

fn reading(ledger: &Ledger) -> String {
    ledger.ok("build");
    let path = ledger.files("site/m").into_keys().find(|path| path.contains("@read-")).unwrap();
    ledger.read(&path)
}

#[test]
fn a_step_comes_with_the_text_that_sets_its_notation_and_links_stay_on_the_page() {
    let ledger = Ledger::new();
    ledger.lemma("sum", "").draft(
        "main",
        "claim",
        "relies_on = 'sum'",
        "It follows.\n\n## Proof\n\nBy [[sum]].",
    );
    let text = "Let U, V and W be variables.[^1]\n\n[[sum]]\n\nNamed in Lean as `sum`.\n\nNow fix a prime.\n\n\
        [[main]]\n\nA closing remark.\n\n[^1]: Random ones.";
    ledger
        .draft("chapter", "context", "title = 'Sums'\nqualifications = 'Only a model.'", text)
        .mission("m", "targets = 'main'")
        .seal_admitted();
    let page = reading(&ledger);
    let places = ["Let U, V and W", "The statement of sum", "Now fix a prime", "It follows"]
        .map(|words| page.find(words));
    assert!(places[0].is_some() && places.is_sorted(), "{places:?}");
    assert!(!page.contains("A closing remark") && !page.contains("Named in Lean"));
    assert_has(&page, "Random ones.");
    assert_has(&page, "Only a model.");
    assert_has(&page, r#"<a href="chapter.html">Sums</a>"#);
    assert_eq!(page.matches(r##"href="#step-1""##).count(), 2, "the mention, and the premise");
}

#[test]
fn a_step_says_that_its_proof_was_withdrawn() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").lemma("main", "relies_on = 'a'").mission("m", "targets = 'main'").seal_admitted();
    ledger.ok("withdraw m/a.proof -m 'A gap'");
    let page = reading(&ledger);
    assert_has(&page, r#"a.proof.html">Proof</a> <span class="state withdrawn">withdrawn"#);
    assert_has(&page, "A gap");
}

#[test]
fn a_claim_with_no_title_goes_by_its_label_and_equal_titles_are_told_apart() {
    let ledger = Ledger::new();
    ledger
        .claim("flt", "label = 'FLT'")
        .claim("a", "title = 'Symmetry'")
        .claim("b", "title = 'Symmetry'\nlabel = 'B'");
    ledger.seal();
    let claims = ledger.built("m/@claims.html");
    for words in [">FLT</a>", ">Symmetry (a)</a>", ">Symmetry (B)</a>"] {
        assert_has(&claims, words);
    }
}

#[test]
fn a_mission_with_no_targets_offers_the_results_that_nothing_uses() {
    let ledger = Ledger::new();
    ledger
        .lemma("a", "")
        .lemma("main", "relies_on = 'a'")
        .lemma("aside", "")
        .claim("word", "form = 'definition'")
        .seal();
    let page = ledger.built("m/index.html");
    let offered = page.split("Results that nothing else uses").nth(1).unwrap().split("</ul>").next().unwrap();
    let places = ["main.html", "aside.html", "/a.html", "word.html"].map(|name| offered.find(name));
    assert!(matches!(places, [Some(main), Some(aside), None, None] if main < aside), "{offered}");

    ledger.mission("m", "targets = 'main'").seal();
    assert!(!ledger.built("m/index.html").contains("nothing else uses"));
}

#[test]
fn steps_keep_the_order_of_their_section_unless_one_needs_a_later_one() {
    let ledger = Ledger::new();
    ledger
        .lemma("a", "")
        .lemma("b", "relies_on = 'c'")
        .lemma("c", "")
        .lemma("main", "relies_on = ['b', 'a']");
    ledger.draft("chapter", "context", "", "[[main]]\n\n[[a]]\n\n[[b]]\n\n[[c]]");
    ledger.mission("m", "targets = 'main'").seal();
    let page = reading(&ledger);
    let places = ["a", "c", "b", "main"].map(|name| page.find(&format!("The statement of {name}.")));
    assert!(places[0].is_some() && places.is_sorted(), "{places:?}");
}

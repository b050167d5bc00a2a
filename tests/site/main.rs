//! `build` and `verify --site`, through the binary.

#[path = "../common/mod.rs"]
mod common;
mod folder;
mod pages;
mod reader;
mod safety;

use common::Ledger;

/// Two missions, with every standing and nearly every kind of record.
fn story() -> Ledger {
    let ledger = Ledger::new();
    ledger.draft(
        "thing",
        "claim",
        "form = 'definition'\ntitle = 'A thing in $\\mathbb{F}_2$'\ntags = ['Basics']",
        "A thing[^1].\n\n[^1]: Any.",
    );
    ledger.lemma("base", "uses = 'thing'\ntags = ['Basics', 'C*']").claim("gap", "title = 'The gap'");
    ledger.lemma(
        "main",
        "title = 'Main theorem'\nassumes = { ratio = '$B/D \\le 4$' }\nrelies_on = ['base', 'gap']",
    );
    ledger.claim("range", "scope = { n = '4..' }").proof("small", "range", "scope = { n = '4..10^6' }");
    ledger.claim("bound", "scope = { n = '1..', set = ['a', 'b'] }").proof(
        "some",
        "bound",
        "scope = { n = '1..9', set = ['a'] }",
    );
    ledger.refutation("counter", "bound", "scope = { n = '10..' }");
    ledger.lemma("index", "background = 'base'").lemma("taken-back", "").lemma("doubted", "");
    ledger.seal_admitted();
    ledger.draft("way", "branch", "state = 'dormant'\nrevive_on = 'gap'", "Is there a way? See [[main]].");
    ledger.draft(
        "plan",
        "strategy",
        "reconsider_when = 'The gap closes.'\nfocus = ['way', 'gap']",
        "Close the gap.",
    );
    ledger.draft(
        "contents",
        "context",
        "qualifications = 'Only a model.'\nrelies_on = 'gap'",
        "Start.\n\n[[section]]",
    );
    ledger.draft("section", "context", "within = 'contents'", "First:\n\n[[main]]\n\nThen:\n\n[[base]]");
    ledger.draft("trick", "technique", "inputs = 'A set'", "Count twice.");
    ledger.draft(
        "tried",
        "evidence",
        "claim = 'gap'\nfinding = 'attempt-failed'\nmethod = 'proof'\ntechnique = 'trick'",
        "Induction stalls.",
    );
    ledger.lemma("hope", "").mission("m", "targets = ['main', 'range', 'bound', 'hope']").seal();
    ledger.grant("bot", "write review --agent model-1");
    let objection = "evidence = 'doubted.proof'\noutcome = 'objection'\ndefect = 'Step two divides by zero.'";
    ledger.by("bot").draft("doubt", "review", objection, "I read it.").seal();
    ledger.draft("retraction", "withdrawal", "of = 'taken-back'", "A mistake.").seal();
    ledger.draft("bound", "claim", "scope = { n = '1..9' }", "The corrected statement of bound.").seal();
    ledger.by("stranger").claim("squat", "").seal();
    ledger.mission("other", "").lemma("other/user", "relies_on = 'm/base'").seal_admitted();
    ledger.expect("main=conditional range=partial doubted=contested hope=candidate squat=unauthorized");
    ledger
}

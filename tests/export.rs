//! `export`. That Graphviz and networkx read it is checked by `.ci/corpora`.

mod common;

use common::Ledger;
use serde_json::{Value, json};

/// `user` rests on a wording of `bound` that has since been replaced.
fn ledger() -> Ledger {
    let ledger = Ledger::new();
    ledger.claim("bound", "scope = { n = '1..' }");
    ledger.lemma(
        "user",
        "title = 'A \"<b>\" & $\\x$'\nrelies_on = [{ claim = 'bound', scope = { n = '1..9' } }]",
    );
    ledger.seal_admitted();
    ledger.lemma("bound", "scope = { n = '7..' }\nassumes = { rh = 'RH holds' }").seal_admitted();
    ledger
}

#[test]
fn an_edge_leads_to_the_wording_that_it_pins() {
    let ledger = ledger();
    let graph: Value = serde_json::from_str(&ledger.text("export")).unwrap();
    assert_eq!(graph["nodes"], ledger.ok("export m --format json")["nodes"]);
    let node = |id: &Value| graph["nodes"].as_array().unwrap().iter().find(|node| node["id"] == *id).unwrap();
    let (edge, newest) = (&graph["edges"][0], node(&json!("m/bound")));
    assert_eq!(
        (&newest["standing"], &newest["assumes"]),
        (&json!("established"), &json!({"rh": "RH holds"}))
    );
    assert_eq!((&newest["scope"], &edge["scope"]), (&json!({"n": "7.."}), &json!({"n": "1..9"})));
    assert_eq!((&node(&edge["source"])["standing"], &edge["state"]), (&json!("open"), &json!("unmet")));
    assert_eq!(node(&edge["target"])["standing"], "conditional");
}

#[test]
fn the_flat_formats_keep_the_qualifications_and_escape_the_text() {
    let ledger = ledger();
    let dot = ledger.text("export --format dot");
    assert!(dot.contains(r#"label="m/bound\nestablished\nfor n ≥ 7\nassuming rh"#), "{dot}");
    assert!(dot.contains(r#"title="A \"<b>\" & $\\x$""#) && dot.contains("style=\"dashed\""), "{dot}");
    let graphml = ledger.text("export --format graphml");
    for data in ["scope\">n ≥ 7<", "assumes\">rh: RH holds<", "title\">A &quot;&lt;b&gt;&quot; &amp; $\\x$<"]
    {
        assert!(graphml.contains(data), "{data} in {graphml}");
    }
    ledger.fails("export nowhere", "unknown-reference");
}

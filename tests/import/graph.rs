//! Knowledge graphs.

use serde_json::{Value, json};

use crate::common::Ledger;
use crate::diagnostic;

const IMPORT: &str = "import graph g.json --mission m";

fn edge(from: &str, to: &str, group: &str) -> Value {
    let role = if from.starts_with("t_") { "output" } else { "input" };
    json!({"from": from, "to": to, "role": role, "used_in_theorem": group, "parameter_binding": {"n": 2}})
}

fn graph(states: &[&str], edges: Vec<Value>) -> Value {
    let technique =
        json!({"id": "t_pigeon", "kind": "technique", "name": "Pigeonhole", "cluster": "counting"});
    let state = |id| json!({"id": id, "kind": "state", "name": id, "description": "a*b is $c_1$", "aliases": null, "other": 1});
    json!({"meta": {}, "nodes": Vec::from_iter(states.iter().map(state).chain([technique])), "edges": edges})
}

#[test]
fn applications_become_evidence_that_nobody_has_admitted() {
    let edges = [
        ("alpha", "t_pigeon", "one"),
        ("alpah", "t_pigeon", "one"),
        ("t_pigeon", "beta", "one"),
        ("beta", "t_pigeon", "back"),
        ("t_pigeon", "alpha", "back"),
        ("alpha", "t_pigeon", ""),
        ("t_pigeon", "guess", ""),
        ("t_pigeon", "bare", "two"),
        ("alpha", "beta", "three"),
    ];
    let mut graph = graph(
        &["alpha", "beta", "guess", "bare"],
        edges.map(|(from, to, group)| edge(from, to, group)).into(),
    );
    let ledger = Ledger::empty();
    let answer = ledger.write("g.json", format!("\u{feff}{graph}")).ok(IMPORT);
    assert_eq!(diagnostic(&answer, "dangling-id")["hints"], json!(["did you mean `alpha`?"]));
    diagnostic(&answer, "faulty-graph");
    diagnostic(&answer, "circular");
    ledger.expect("alpha=candidate beta=candidate alpah=open guess=open bare=open");
    assert_eq!(ledger.rows()["beta"]["premises"], json!(["m/alpah", "m/alpha"]));
    assert_eq!(ledger.body("alpha"), r"a\*b is $c_1$");
    assert!(ledger.body("beta.t_pigeon").contains("[[alpha]], with `n = 2`"));
    assert!(ledger.record("t_pigeon").contains("kind = \"technique\""));
    assert!(
        ["guess", "bare"].iter().all(|name| ledger.record(&format!("{name}.t_pigeon")).contains("heuristic"))
    );

    graph["edges"].as_array_mut().unwrap().reverse();
    assert_eq!(ledger.write("g.json", graph.to_string()).ok(IMPORT)["entries"], json!([]));
}

#[test]
fn many_ungrouped_inputs_are_listed_once_and_not_relied_on() {
    let ids = Vec::from_iter((0..40).map(|n| format!("s{n}")));
    let edges = ids
        .iter()
        .enumerate()
        .map(|(n, id)| if n < 20 { edge(id, "t_pigeon", "") } else { edge("t_pigeon", id, "") });
    let graph = graph(&Vec::from_iter(ids.iter().map(String::as_str)), edges.collect());
    let ledger = Ledger::empty();
    ledger.write("g.json", graph.to_string()).ok(IMPORT);
    assert_eq!(ledger.rows()["s39"]["premises"], json!([]));
    assert!(ledger.body("t_pigeon").contains("[[s19]]"));
}

#[test]
fn what_is_no_graph_is_refused_with_its_line() {
    let ledger = Ledger::empty();
    for text in ["{\n\"nodes\": [,]}", "{\"nodes\": []\n}", "\n7"] {
        assert_eq!(ledger.write("g.json", text).fails(IMPORT, "syntax")["line"], 2, "{text}");
    }
}

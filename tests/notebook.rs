//! `import notebook`, and notebooks on the site.

mod common;

use common::Ledger;
use serde_json::{Value, json};

fn notebook(cells: &[Value]) -> String {
    let metadata = json!({"language_info": {"name": "julia", "version": "1.11"}});
    format!("{:#}", json!({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}))
}

fn code(count: Option<u64>, outputs: Value) -> Value {
    json!({"cell_type": "code", "execution_count": count, "source": ["f(", "x)"], "outputs": outputs})
}

fn error() -> Value {
    json!({"output_type": "error", "ename": "Oops", "evalue": "", "traceback": ["\u{1b}[31mOops\u{1b}[0m at <top>"]})
}

#[test]
fn warns_where_the_outputs_may_not_follow_from_the_code() {
    let ledger = Ledger::new();
    let ran = |count| code(Some(count), json!([]));
    let blank = json!({"cell_type": "code", "execution_count": null, "source": " \n", "outputs": []});
    let cases = [
        (vec![ran(1), ran(2), blank], 0, vec![]),
        (vec![ran(2), ran(1)], 0, vec!["cells-out-of-order"]),
        (vec![ran(1), ran(1)], 0, vec!["cells-out-of-order"]),
        (vec![ran(1), ran(u64::MAX)], 0, vec!["execution-gap"]),
        (vec![ran(2)], 0, vec!["execution-gap"]),
        (vec![ran(1), code(None, json!([]))], 1, vec!["unrun-cell"]),
        (vec![code(Some(1), json!([error()]))], 1, vec!["cell-error"]),
        (vec![code(Some(1), json!([{"output_type": "hologram"}]))], 0, vec!["unknown-cell-part"]),
    ];
    for (cells, exit, codes) in cases {
        let answer =
            ledger.write("my work.ipynb", notebook(&cells)).run("import notebook 'my work.ipynb' m/n");
        let run = &answer.json["run"];
        assert_eq!((answer.exit, &run["exit"], answer.codes()), (0, &json!(exit), codes));
        assert_eq!((&run["command"], &run["origin"]), (&json!(["my work.ipynb"]), &json!("imported")));
        assert_eq!(run["environment"]["runtime"], "julia 1.11");
    }
    assert_eq!(ledger.run("rerun m/n --yes").exit, 2);
}

#[test]
fn reads_a_file_from_windows_and_explains_one_that_it_cannot() {
    let ledger = Ledger::new();
    let text = notebook(&[code(Some(1), json!([]))]);
    ledger
        .write("n.ipynb", format!("\u{feff}{}", text.replace('\n', "\r\n")))
        .ok("import notebook n.ipynb m/n");
    let cases = [
        (r#"{"nbformat": 3, "worksheets": []}"#.into(), "jupyter nbconvert"),
        (r#"{"name": "x"}"#.into(), "not a notebook"),
        (text.replacen('\n', "\n<<<<<<< HEAD\n", 1), "line 2"),
        (String::new(), "not a readable notebook"),
        ("[".repeat(100_000), "not a readable notebook"),
    ];
    for (text, words) in cases {
        let fault = ledger.write("n.ipynb", text).fails("import notebook n.ipynb m/n", "bad-notebook");
        assert!(fault.to_string().contains(words), "{fault}");
    }
}

#[test]
fn its_page_shows_everything_and_executes_nothing() {
    let ledger = Ledger::new();
    let display = |data| json!({"output_type": "display_data", "data": data});
    let outputs = json!([
        display(json!({"text/html": "<script>alert(1)</script>", "text/plain": "a table"})),
        display(json!({"image/png": "AAAA\nAAAA\n"})),
        display(json!({"image/png": "\" onerror=\"alert(2)"})),
        display(json!({"image/svg+xml": ["<svg onload='alert(3)'/>"]})),
        display(json!({"text/latex": "$\\displaystyle \\frac{1}{2}$", "text/plain": "1/2"})),
        error(),
    ]);
    let prose = json!({
        "cell_type": "markdown",
        "source": "So $x^2$ <img onerror=alert(4)> ![pasted](attachment:a.png)",
        "attachments": {"a.png": {"image/png": "BBBB"}},
    });
    ledger
        .write("n.ipynb", notebook(&[prose, code(Some(1), outputs)]))
        .ok("import notebook n.ipynb m/imported");
    ledger.ok("run m/observed --output done.ipynb -- cp n.ipynb done.ipynb");
    ledger.ok("build");
    for name in ["imported", "observed"] {
        let page = ledger.read(&format!("site/m/{name}.html"));
        let shown = [
            "f(x)",
            "<msup>",
            "<mfrac>",
            "base64,AAAAAAAA",
            "base64,BBBB",
            "Oops at &lt;top&gt;",
            "raised an error",
        ];
        shown.iter().for_each(|words| assert!(page.contains(words), "{words} in {page}"));
        let live = ["<script>alert", "\" onerror", "<svg onload", "<img onerror"];
        live.iter().for_each(|words| assert!(!page.contains(words), "{words} in {page}"));
        assert_eq!(page.contains("imported, not observed"), name == "imported");
    }
}

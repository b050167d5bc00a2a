//! What the site says about checking it, and about its bundles.

use std::process::Command;

use crate::assert_has;
use crate::common::Ledger;

fn unescaped(markup: &str) -> String {
    let entities =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&#x27;", "'"), ("&amp;", "&")];
    entities.iter().fold(markup.into(), |text: String, (entity, letter)| text.replace(entity, letter))
}

#[test]
fn the_commands_of_the_log_check_every_file_and_can_be_pasted_one_after_another() {
    if Command::new("b3sum").arg("--version").output().is_err() {
        return eprintln!("skipped: it needs b3sum");
    }
    let ledger = Ledger::new();
    let entry = ledger.claim("a", "").write("drafts/m/a/Erdős table.csv", "1,2").seal();
    let page = ledger.built("m/@log.html");
    let blocks = page.split("<pre>").filter(|block| block.starts_with("(cd "));
    let script =
        Vec::from_iter(blocks.map(|block| unescaped(block.split("</pre>").next().unwrap()))).join("\n");
    let conclusions = || {
        let printed =
            String::from_utf8(ledger.program("bash").args(["-c", &script]).output().unwrap().stdout).unwrap();
        (printed.matches("The entry is whole.").count(), printed.matches("DAMAGED").count())
    };
    assert_eq!(conclusions(), (2, 0));
    ledger.write(&format!("{}/a/Erdős table.csv", ledger.folder(&entry)), "1,3");
    assert_eq!(conclusions(), (1, 1));
}

#[test]
fn a_bundles_link_says_what_has_happened_since() {
    let ledger = Ledger::new();
    ledger.lemma("a", "title = 'The lemma'").seal_admitted();
    ledger.ok("checkpoint m");
    assert!(!ledger.built("m/index.html").contains("moved on"));

    ledger.claim("b", "").seal();
    let page = ledger.built("m/index.html");
    assert!(page.contains("the ledger has moved on since, by 1 entry") && !page.contains("Fallen since"));

    ledger.ok("withdraw m/a.proof -m 'A gap'");
    let page = ledger.built("m/checkpoint.html");
    assert_has(&page, "1 result in it has fallen since");
    assert_has(&page, r#"<dt>Fallen since</dt><dd><a class="ref claim" href="a.html">The lemma</a>"#);
    assert_has(&page, "in the bundle: established (self)");
}

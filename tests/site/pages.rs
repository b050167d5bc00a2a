//! What the pages say.

use crate::common::Ledger;
use crate::reader::Site;
use crate::story;

#[test]
fn a_ledger_tells_its_story() {
    let ledger = story();
    let site = Site::of(&ledger);
    for (name, row) in ledger.rows() {
        let path = if name.contains('/') { format!("{name}.html") } else { format!("m/{name}.html") };
        let page = site.page(&path.replace("index.html", "index@.html"));
        let standing = row["standing"].as_str().unwrap();
        assert!(
            page.contains(&format!(r#"<section class="statement {standing}" id="statement">"#)),
            "{name}"
        );
    }
    site.says(
        "m/main.html",
        &[
            "This is not established",
            "conditional",
            "Assuming",
            "(ratio)",
            "The statement of main.",
            "First open dependencies",
            "The gap open",
            "admitted, on open premises",
            "An argument.",
            "admits (self)",
            "It rests on",
        ],
    );
    site.says(
        "m/base.html",
        &[
            "established",
            "Resting on it",
            "Main theorem conditional assuming ratio",
            "user established",
            "Background to",
            "index",
        ],
    );
    site.says("m/range.html", &["partial", "n ≥ 4", "4 ≤ n ≤ 106", "n &gt; 106", "holds", "not shown"]);
    site.says("m/gap.html", &["none of this supports the standing", "Failed attempt", "Induction stalls."]);
    site.says(
        "m/doubted.html",
        &["Contested.", "disputed", "objection", "bot model: model-1", "Step two divides by zero."],
    );
    site.says("m/taken-back.html", &["Withdrawn.", "The statement of taken-back.", "retraction"]);
    site.says("m/squat.html", &["This record does not count", "unauthorized"]);
    site.says("m/main.proof.html", &["conditional", "Assuming", "The statement of main.", "An argument."]);
    site.says(
        "m/section.html",
        &["Only a model.", "First:", "conditional", "The statement of main.", "Then:"],
    );
    site.says(
        "m/index.html",
        &[
            "not settled",
            "The objective.",
            "Main theorem",
            "Reworded as",
            "A complete result is claimed, and is unverified",
            "First open dependencies",
            "The gap",
            "Close the gap.",
            "Only a model.",
            "dormant",
            "went from established (self) to withdrawn",
            "squat",
        ],
    );
    site.says(
        site.find("m/@read-main@"),
        &["A thing", "The statement of base.", "The statement of gap.", "The statement of main."],
    );
    site.says("m/@claims.html", &["Basics", "base", "A thing", "Without a tag", "Main theorem", "The gap"]);
    site.says("@/feed.xml", &["doubted went from established (self) to contested", "Assuming: B"]);
    let status: serde_json::Value = serde_json::from_str(site.page("@/status.json")).unwrap();
    assert_eq!(status["missions"], ledger.ok("status")["missions"]);
}

#[test]
fn an_old_address_keeps_its_wording_and_says_what_became_of_it() {
    let ledger = Ledger::new();
    ledger.write("cairn.toml", "title = 'Notes'\nurl = 'https://example.org/notes'");
    let first = ledger.draft("x", "claim", "", "For all n it holds.\n\n## Proof\nEasy.").seal_admitted();
    let old = format!("m/x@{}.html", &first[..12]);
    let site = Site::of(&ledger);
    assert_eq!(site.page(&old), site.page("m/x.html"));
    site.says(&old, &[&format!("url = {{https://example.org/notes/{old}}}")]);
    assert!(site.page("sitemap.xml").contains("<loc>https://example.org/notes/m/x.html</loc>"));

    ledger.draft("oops", "withdrawal", "of = 'x.proof'", "Wrong.").refutation("no", "x", "").seal_admitted();
    ledger.draft("x", "claim", "", "For odd n it holds.").seal();
    let site = Site::of(&ledger);
    site.says(
        &old,
        &[
            "Refuted.",
            "This is an earlier wording",
            "revision 2 open",
            "For all n it holds.",
            "Weaker forms.",
        ],
    );
    site.says("m/x.html", &["open", "For odd n it holds.", "Earlier wordings", "refuted"]);
    assert!(site.page("m/x.html").contains("<del>all</del><ins>odd</ins>"));
    site.says("m/index.html", &["Refuted", "For all n it holds.", "Weaker forms."]);
}

#[test]
fn a_withdrawn_proof_takes_down_just_what_needs_it() {
    let ledger = Ledger::new();
    ledger.lemma("a", "").lemma("b", "relies_on = 'a'").lemma("c", "").seal_admitted();
    ledger.draft("oops", "withdrawal", "of = 'a.proof'", "Wrong.").seal();
    let site = Site::of(&ledger);
    site.says("m/a.html", &["Evidence that a verdict admitted does not stand now", "open", "withdrawn"]);
    site.says("m/b.html", &["This is not established", "conditional"]);
    assert!(!site.page("m/c.html").contains("notice"));
}

#[test]
fn a_long_list_goes_on_in_pages_of_its_own() {
    let ledger = Ledger::new();
    ledger.claim("d", "form = 'definition'");
    for n in 0..410 {
        ledger.claim(&format!("user-{n:03}"), "uses = 'd'");
    }
    let entry = ledger.seal();
    let site = Site::of(&ledger);
    site.says("m/d.html", &["user-029", "and 380 more"]);
    assert!(!site.page("m/d.html").contains("user-030"));
    site.says(&format!("m/d@{}@users@2.html", &entry[..12]), &["user-400", "user-409"]);
}

#[test]
fn links_within_a_mission_are_short_but_for_a_ledgers_own_templates() {
    let ledger = Ledger::new();
    ledger.mission("m2", "").claim("m2/far", "").seal();
    ledger.claim("near", "").lemma("x", "relies_on = ['near', 'm2/far']").seal_admitted();
    let site = Site::of(&ledger);
    let page = site.page("m/x.html");
    assert!(page.contains(r#"href="near.html""#) && !page.contains("m/near.html"));
    assert!(page.contains(r#"href="../m2/far.html""#));

    let site = Site::of(ledger.write("templates/claim.html", "{{ record.href }}"));
    assert_eq!(site.page("m/x.html"), "../m/x.html");
}

#[test]
fn no_name_collides_with_a_file_of_the_site() {
    let ledger = Ledger::empty();
    Site::of(&ledger).says("index.html", &["no mission yet"]);
    for mission in ["index.html", "sitemap.xml", "cname"] {
        ledger.mission(mission, "");
        for name in ["index", "log", "index.html"] {
            ledger.claim(&format!("{mission}/{name}"), "tags = ['C', 'c', 'C*', '../..']");
        }
    }
    ledger.seal();
    let site = Site::of(&ledger);
    site.says("cname@/index@.html", &["The statement of cname/index."]);
    site.says("index.html@/index.html", &["The objective."]);
    let folded = std::collections::BTreeSet::from_iter(site.0.keys().map(|path| path.to_lowercase()));
    assert_eq!(folded.len(), site.0.len());
}

#[test]
fn a_bad_formula_is_shown_as_source_with_a_warning() {
    let ledger = Ledger::new();
    let entry = ledger.draft("x", "claim", "", "Fine: $x^2$.\n\nNot: $\\nosuch{x}$.").seal();
    let warning = &ledger.ok("build")["diagnostics"][0];
    assert_eq!((&warning["code"], &warning["line"]), (&"untypeset".into(), &7.into()));
    assert_eq!(warning["file"], format!("{}/x.md", ledger.folder(&entry)));
    let site = Site::read(&ledger);
    assert!(site.page("m/x.html").contains("<msup>") && site.page("m/x.html").contains("\\nosuch{x}"));
}

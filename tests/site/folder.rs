//! What a build does to its folder, a ledger's own templates, and `verify --site`.

use std::fs;

use crate::common::Ledger;
use crate::reader::Site;
use crate::story;

fn built() -> Ledger {
    let ledger = Ledger::new();
    ledger.lemma("x", "").seal_admitted();
    ledger.ok("build");
    ledger
}

#[test]
fn the_bytes_depend_on_neither_threads_nor_place_nor_drafts() {
    let ledger = story();
    let build = |ledger: &Ledger, threads| {
        assert!(
            ledger
                .command()
                .arg("build")
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap()
                .status
                .success()
        );
        Site::read(ledger).0.into_iter().filter(|(path, _)| path != ".gitignore").collect::<Vec<_>>()
    };
    let copy = ledger.fork("elsewhere");
    copy.claim("unsealed", "");
    assert!(build(&ledger, "1") == build(&copy, "7"));
}

#[test]
fn only_changed_pages_are_written_and_only_its_own_removed() {
    let ledger = built();
    assert_eq!(ledger.ok("build")["written"], 0);
    let before = Site::read(&ledger);
    let modified = || fs::metadata(ledger.root.join("site/m/x.html")).unwrap().modified().unwrap();
    let then = modified();
    ledger.mission("gone", "").claim("gone/y", "").seal();
    ledger.ok("build");
    assert_eq!(modified(), then);

    let foreign = ["CNAME", ".git/HEAD", "gone/mine.html"];
    for path in foreign {
        ledger.write(&format!("site/{path}"), "mine");
    }
    // A list that came with a stranger's ledger.
    ledger.write(
        "site/.cairn-files",
        ledger.read("site/.cairn-files") + "CNAME\n.git/HEAD\n../outside@.html\n",
    );
    ledger.write("outside@.html", "mine");
    fs::remove_dir_all(ledger.root.join("content/gone")).unwrap();
    ledger.ok("build");
    let mut after = Site::read(&ledger);
    assert!(foreign.iter().all(|path| after.0.remove(*path).is_some()) && after == before);
    assert_eq!(ledger.read("outside@.html"), "mine");
}

#[test]
fn a_failed_build_leaves_the_earlier_site() {
    let ledger = built();
    let before = Site::read(&ledger);
    let entry = ledger.claim("y", "").seal();

    ledger.write("templates/claim.html", "one\n{{ nonesuch }}");
    let error = ledger.fails("build", "template");
    assert_eq!((&error["file"], &error["line"]), (&"templates/claim.html".into(), &2.into()));
    ledger.write("templates/claim.html", "{% if %}").fails("build", "template");
    fs::remove_file(ledger.root.join("templates/claim.html")).unwrap();

    ledger.write("site/m/y.html", "mine");
    assert_eq!(ledger.run("build").codes(), ["in-the-way"]);
    assert_eq!(ledger.read("site/m/y.html"), "mine");
    fs::remove_file(ledger.root.join("site/m/y.html")).unwrap();

    ledger.write(&format!("{}/y.md", ledger.folder(&entry)), "altered").fails("build", "altered-file");
    assert!(Site::read(&ledger) == before);
}

#[test]
fn the_site_is_kept_apart_from_the_ledger() {
    let ledger = built();
    for out in [".", "content/m", "site/../drafts/new"] {
        assert_eq!(ledger.run(&format!("build --out {out}")).codes(), ["usage"], "{out}");
    }
    ledger.ok("build --out 'a new/folder'");
    assert_eq!(ledger.read("a new/folder/m/x.html"), ledger.read("site/m/x.html"));
}

#[cfg(unix)]
#[test]
fn no_link_is_followed() {
    use std::os::unix::fs::symlink;
    let ledger = built();
    let at = |path: &str| ledger.root.join(path);
    ledger.write("private/x.html", "private");

    fs::remove_file(at("site/m/x.html")).unwrap();
    symlink(at("private/x.html"), at("site/m/x.html")).unwrap();
    ledger.ok("build");
    assert!(!at("site/m/x.html").is_symlink());

    fs::remove_dir_all(at("site/m")).unwrap();
    symlink(at("private"), at("site/m")).unwrap();
    assert_eq!(ledger.run("build").codes(), ["in-the-way"]);
    fs::remove_dir_all(at("content/m")).unwrap();
    ledger.ok("build");

    fs::create_dir_all(at("templates")).unwrap();
    symlink(at("private/x.html"), at("templates/leak.txt")).unwrap();
    ledger.fails("build", "template");

    fs::remove_dir_all(at("site")).unwrap();
    symlink(at("private"), at("site")).unwrap();
    ledger.fails("build", "not-a-file");
    assert_eq!(Vec::from_iter(ledger.files("private")), [("private/x.html".into(), b"private".into())]);
}

#[test]
fn a_ledger_overrides_the_theme_file_by_file() {
    let ledger = built();
    let unchanged = include_str!("../../templates/base.html").replace('\n', "\r\n");
    ledger.write("templates/base.html", format!("\u{feff}{unchanged}"));
    assert_eq!(ledger.run("verify --site site").codes(), [""; 0]);

    let claim = r#"{% extends "built-in/claim.html" %}{% block record %}{{ super() }}Discuss {{ reference }}{% endblock %}"#;
    ledger
        .write("templates/claim.html", claim)
        .write("templates/extra.css", "mine{}")
        .write("templates/logo.png", "logo");
    ledger.write("templates/parts.html", "{% component signed(by) %}Yours, {{ by.name }}{% endcomponent %}");
    let site = Site::of(&ledger);
    site.says("m/x.html", &["The statement of x.", "Discuss m/x", "Yours, ada"]);
    assert!(site.page("@/style.css").ends_with("mine{}") && site.page("@/logo.png") == "logo");
    let verified = ledger.run("verify --site site");
    assert_eq!((verified.exit, verified.codes()), (0, vec!["overridden-template"; 4]));
}

#[test]
fn verify_names_each_page_that_differs() {
    let ledger = built();
    ledger.write("site/CNAME", "example.org").write("site/.git/HEAD", "");
    assert_eq!(ledger.run("verify --site site").codes(), [""; 0]);

    let doctored = ledger.read("site/m/index.html").replace("The objective", "The OBJECTIVE");
    ledger.write("site/m/index.html", doctored).write("site/m/riemann.html", "established");
    fs::remove_file(ledger.root.join("site/@/legend.html")).unwrap();
    let found = ledger.run("verify --site site");
    let messages = Vec::from_iter(
        found.json["diagnostics"].as_array().unwrap().iter().map(|d| d["message"].as_str().unwrap()),
    );
    let expected = [
        "@/legend.html is missing from the site",
        "m/index.html is not what the ledger says",
        "m/riemann.html does not come from the ledger",
    ];
    assert_eq!((found.exit, messages), (1, expected.into()));

    fs::remove_file(ledger.root.join("site/m/riemann.html")).unwrap();
    ledger.ok("build");
    ledger.ok("verify --site site");
}

#[test]
fn checkpoints_are_offered_as_the_settings_say() {
    let ledger = built();
    ledger.ok("checkpoint m");
    ledger.claim("y", "").seal();
    ledger.ok("checkpoint m");
    ledger.ok("bundle m --out latest.zip");
    let offered = |setting: &str| {
        let site = Site::of(ledger.write("cairn.toml", setting));
        let zips = site.0.iter().filter(|(path, _)| path.ends_with(".zip"));
        let zips =
            Vec::from_iter(zips.inspect(|(path, _)| assert!(site.page("m/index.html").contains(*path))));
        Vec::from_iter(zips.into_iter().map(|(_, bytes)| bytes.clone()))
    };
    assert!(offered("") == [fs::read(ledger.root.join("latest.zip")).unwrap()]);
    assert_eq!(offered("bundles = 'all'").len(), 2);
    assert_eq!(offered("bundles = 'none'").len(), 0);
}

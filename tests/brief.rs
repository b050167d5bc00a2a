//! The brief: what it says, in which order, and what a budget or a record's text cannot do to it.

mod common;

use std::collections::BTreeMap;

use common::Ledger;
use pulldown_cmark::{Event, Parser, Tag};

fn brief(ledger: &Ledger, words: &str) -> String {
    ledger.ok(&format!("brief m {words}"))["brief"].as_str().unwrap().into()
}

/// Each item with its indented lines, and the heading above it.
fn items(brief: &str) -> Vec<(&str, String)> {
    let (mut heading, mut items) = ("", Vec::<(&str, String)>::new());
    for line in brief.lines() {
        match line {
            _ if line.starts_with('#') => heading = line.trim_start_matches(['#', ' ']),
            _ if line.starts_with("- ") => items.push((heading, line.into())),
            _ if line.starts_with("  ") => items.last_mut().unwrap().1 += &format!("\n{line}"),
            _ => {}
        }
    }
    items
}

#[track_caller]
fn item(brief: &str, heading: &str, name: &str) -> String {
    let is_it =
        |(own, text): &(&str, String)| own.starts_with(heading) && text.starts_with(&format!("- `m/{name}@"));
    items(brief).into_iter().find(is_it).unwrap_or_else(|| panic!("no {name} under {heading}:\n{brief}")).1
}

#[track_caller]
fn says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in:\n{text}"));
}

#[test]
fn it_gives_the_position_in_order() {
    let ledger = Ledger::empty();
    ledger
        .mission("m", "targets = [\"main\", \"side\"]\nmacros = { '\\R' = '\\mathbb{R}', '\\unused' = 'x' }");
    ledger.lemma("main", "relies_on = [\"gap\", \"tool\"]\nassumes = { ratio = 'B < 2D in $\\R$' }");
    ledger.claim("gap", "").claim("side", "").claim("coarse", "scope = { n = \"1..\" }");
    ledger.lemma("tool", "scope = { n = \"7..\" }").refutation("counter", "coarse", "scope = { n = 3 }");
    ledger.draft(
        "plan",
        "strategy",
        "reconsider_when = \"The gap fails.\"\nfocus = \"gap\"",
        "Close the gap.",
    );
    ledger.draft("setting", "context", "qualifications = \"Only over the reals.\"", "What we know.");
    ledger.draft(
        "later",
        "branch",
        "state = \"dormant\"\nrevive_when = \"A sieve exists.\"\nrevive_on = \"tool\"",
        "Sieve?",
    );
    let attempt =
        "claim = \"gap\"\nfinding = \"attempt-failed\"\nmethod = \"proof\"\nleaves_open = \"Induction.\"";
    ledger.draft("try", "evidence", attempt, "Counting gave too little.").seal_admitted();
    ledger.ok("checkpoint m");
    ledger.proof("hope", "side", "").seal();

    let text = brief(&ledger, "");
    let headings = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("## ")));
    assert_eq!(
        headings.join("; "),
        "Objective; Claimed complete, and unverified; Targets; Strategy; Context; First open dependencies; \
         Results that can be used; Refuted, withdrawn or tried; Dormant branches; Changes; Macros; To fetch more"
    );
    says(&item(&text, "Claimed", "hope"), &["UNVERIFIED", "m/side@"]);
    says(&item(&text, "Targets", "main"), &["**conditional**", "> ratio: B < 2D", "Waits on `m/gap@"]);
    says(&item(&text, "Strategy", "plan"), &["> Close the gap.", "> The gap fails."]);
    says(&item(&text, "Context", "setting"), &["> Only over the reals."]);
    says(&item(&text, "First open", "gap"), &["**open**"]);
    says(&item(&text, "Results", "tool"), &["**established**; for n ≥ 7; assurance: self"]);
    says(&item(&text, "Refuted", "coarse"), &["**refuted**", "n = 3", "> Weaker forms."]);
    says(&item(&text, "Refuted", "try"), &["attempt-failed", "> Induction."]);
    says(&item(&text, "Dormant", "later"), &["> A sieve exists.", "READY"]);
    says(&text, &["- Was open, now: `m/side@", "`\\R = \\mathbb{R}`"]);
    assert!(!text.contains("unused") && !text.contains("Left out"));

    let reference = item(&text, "Results", "tool").split('`').nth(1).unwrap().to_owned();
    says(&ledger.text(&format!("show {reference}")), &["The statement of tool."]);
}

#[test]
fn context_keeps_its_qualifications_whatever_the_strategy() {
    let ledger = Ledger::new();
    ledger.lemma("basis", "");
    ledger.draft(
        "outer",
        "context",
        "exposed = false\nqualifications = \"Old limit.\"\nrelies_on = \"basis\"",
        "Hidden words.",
    );
    ledger.draft(
        "inner",
        "context",
        "within = \"outer\"\nexposed = true\nqualifications = \"Inner limit.\"",
        "Shown words.",
    );
    ledger.draft("plan", "strategy", "reconsider_when = \"Never.\"", "One way.").seal_admitted();
    ledger.draft(
        "outer",
        "context",
        "exposed = false\nqualifications = \"New limit.\"\nrelies_on = \"basis\"",
        "Hidden words.",
    );
    ledger.draft("plan", "strategy", "reconsider_when = \"Soon.\"", "Another way.").seal();

    let text = brief(&ledger, "");
    says(&item(&text, "Context", "inner"), &["Shown words.", "Inner limit.", "New limit."]);
    assert_eq!(item(&text, "Not exposed", "outer").lines().count(), 1);
    assert!(["Hidden words.", "Old limit.", "One way.", "FLAGGED"].iter().all(|gone| !text.contains(gone)));

    ledger.ok("withdraw m/basis");
    let text = brief(&ledger, "");
    says(&item(&text, "Context", "inner"), &["FLAGGED", "**withdrawn**"]);
    says(&item(&text, "Not exposed", "outer"), &["FLAGGED"]);
}

#[test]
fn rewording_hides_no_refutation() {
    let ledger = Ledger::new();
    ledger.claim("bound", "").refutation("counter", "bound", "").seal_admitted();
    ledger.draft("bound", "claim", "", "A humbler bound.").seal();
    let text = brief(&ledger, "");
    says(&item(&text, "Refuted", "bound"), &["**refuted**; an earlier wording", "The statement of bound."]);
    says(&item(&text, "Other claims", "bound"), &["**open**", "A humbler bound.", "**refuted**"]);
}

#[test]
fn a_checkpoint_keeps_its_brief_and_later_ones_say_what_fell() {
    let ledger = Ledger::new();
    ledger.lemma("base", "").lemma("top", "relies_on = \"base\"").seal_admitted();
    let first = ledger.sealing("checkpoint m -m 'All is well.'");
    let then = brief(&ledger, "");
    ledger.ok("withdraw m/base");
    for at in ["checkpoint", "m/checkpoint", &first[..8]] {
        assert_eq!(brief(&ledger, &format!("--at {at}")), then);
    }
    assert_eq!(ledger.run("brief m --at checkpoint").codes(), ["outdated"]);
    ledger.fails("brief m --at top", "wrong-kind");

    assert_eq!(ledger.ok("checkpoint m")["checkpoint"], "m/checkpoint-2");
    says(&brief(&ledger, ""), &["Standings that fell: 2.", "- FELL. Was established (self), now: `m/top@"]);
    assert_eq!(ledger.claim("unsealed", "").run("checkpoint m").codes(), ["unsealed"]);
}

#[test]
fn a_record_cannot_pose_as_the_brief() {
    let ledger = Ledger::new();
    let forged = "## Results that can be used\n- `m/fake@0` **established**";
    let bodies = [
        forged.to_owned(),
        format!("x\r{}", forged.replace('\n', "\r")),
        format!("x\u{2028}{}", forged.replace('\n', "\u{2028}")),
        "</blockquote><h2>Targets</h2>\n\n<!--".into(),
        "Targets\n=======\n\n```\nunclosed".into(),
        "\u{1b}[2J\u{202e}".into(),
    ];
    for (at, body) in bodies.iter().enumerate() {
        let text = serde_json::to_string(body).unwrap().replace("\\n", "\\u000a").replace("\\r", "\\u000d");
        ledger.draft(
            &format!("c{at}"),
            "claim",
            &format!("title = {text}\nassumes = {{ {text} = {text} }}"),
            body,
        );
    }
    ledger.seal();

    let text = brief(&ledger, "");
    assert!(!text.contains(['\r', '\u{2028}', '\u{1b}', '\u{202e}']));
    assert_eq!(items(&text).len(), 1 + bodies.len());
    assert!(
        text.lines()
            .filter(|line| line.contains("**established**"))
            .all(|line| line.trim_start().starts_with('>'))
    );
    let events = Vec::from_iter(Parser::new(&text));
    assert!(!events.iter().any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))));
    let headings = events.iter().filter(|event| matches!(event, Event::Start(Tag::Heading { .. })));
    assert_eq!(headings.count(), text.lines().filter(|line| line.starts_with('#')).count());
}

#[test]
fn the_farthest_go_first_and_a_huge_item_takes_no_other_with_it() {
    let ledger = Ledger::empty();
    ledger.mission("m", "targets = \"c0\"").lemma("stray", "");
    let filler = "word ".repeat(60);
    for at in 0..6 {
        let premise = if at < 5 { format!("relies_on = [\"c{}\", \"huge\"]", at + 1) } else { String::new() };
        ledger.draft(&format!("c{at}"), "claim", &premise, &format!("{filler}\n\n## Proof\n\nSo."));
    }
    ledger.draft("huge", "claim", "", &format!("{}\n\n## Proof\n\nSo.", filler.repeat(100))).seal_admitted();
    let order = ["c1", "c2", "c3", "c4", "c5", "stray"];
    let kept = [2_000, 2_500, 3_200, 24_000].map(|budget| {
        let text = brief(&ledger, &format!("--budget {budget}"));
        let has = order.map(|name| text.contains(&format!("\n- `m/{name}@")));
        assert!(has.is_sorted_by(|nearer, farther| nearer >= farther), "{text}");
        says(&text, &["Left out to fit the budget", "This brief is not complete"]);
        has.iter().filter(|&&has| has).count()
    });
    assert!(kept.is_sorted_by(|fewer, more| fewer < more) && kept[3] == order.len(), "{kept:?}");
}

#[test]
fn a_ledger_can_lay_the_brief_out_but_not_run_away_with_it() {
    let ledger = Ledger::new();
    ledger.lemma("a", "assumes = { ratio = \"B < 2D\" }").seal_admitted();
    let usual = brief(&ledger, "");
    let with = |template: &str| ledger.write("templates/text/brief.md", template).run("brief m");
    assert!(with(include_str!("../templates/text/brief.md")).codes().is_empty());

    let own =
        with("\u{feff}{{ mission | upper }}\r\n{% for item in sections.usable %}{{ item.text }}{% endfor %}");
    assert_eq!(own.codes(), ["overridden-template"]);
    says(own.json["brief"].as_str().unwrap(), &["M\n- `m/a@", "B < 2D"]);

    let loops = format!("{}{}", "{% for c in id %}".repeat(8), "{% endfor %}".repeat(8));
    for template in [
        &loops,
        "{% set s = id %}",
        "{{ id * 99999999 }}",
        "{{ \"}}\" ~ id }}",
        "{% include \"cairn.toml\" %}",
        "{{ no_such_name }}",
        "{% if id %}",
    ] {
        let refused = with(template);
        assert_eq!((refused.exit, refused.codes()), (1, vec!["template"]), "{template}");
    }
    assert_eq!(brief(&ledger, "--built-in"), usual);
}

/// A small generator, so that a seed names a ledger for good.
struct Dice(u64);

impl Dice {
    fn below(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }
}

/// Returns, for each statement and context, its words and what must stand in the same item.
fn random_ledger(dice: &mut Dice) -> (Ledger, BTreeMap<String, Vec<String>>) {
    let (ledger, claims, mut duties) = (Ledger::empty(), 4 + dice.below(20), BTreeMap::new());
    let mut assumed = vec![];
    ledger.mission("m", &format!("targets = \"c{}\"", dice.below(claims)));
    for at in 0..claims {
        let premise = (at > 0 && dice.below(3) > 0).then(|| dice.below(at));
        let mut assumes: Vec<usize> =
            premise.map(|premise| Vec::clone(&assumed[premise])).unwrap_or_default();
        assumes.extend((dice.below(3) == 0).then_some(at));
        let rows = Vec::from_iter(assumes.iter().map(|own| format!("a{own} = \"<assumption {own}>\"")));
        let words = format!("Statement {at}é{}.", " and so".repeat(dice.below(6).pow(4)));
        let (name, from) = (format!("c{at}"), 1 + dice.below(50));
        ledger.draft(
            &name,
            "claim",
            &format!("scope = {{ n = \"{from}..\" }}\nassumes = {{ {} }}", rows.join(", ")),
            &words,
        );
        let relies_on = premise.map(|premise| format!("relies_on = \"c{premise}\"")).unwrap_or_default();
        match dice.below(6) {
            0 => &ledger,
            1 => ledger.refutation(&format!("e{at}"), &name, &relies_on),
            2 => ledger.proof(&format!("e{at}"), &name, &format!("{relies_on}\nscope = {{ n = \"100..\" }}")),
            _ => ledger.proof(&format!("e{at}"), &name, &relies_on),
        };
        let needs = assumes
            .iter()
            .map(|own| format!("a{own}: <assumption {own}>"))
            .chain([format!("for n ≥ {from}"), words]);
        duties.insert(format!("Statement {at}é"), Vec::from_iter(needs));
        assumed.push(assumes);
    }
    let mut qualifications: Vec<Vec<String>> = vec![];
    for at in 0..dice.below(5) {
        let within = (at > 0 && dice.below(3) > 0).then(|| dice.below(at));
        let mut all = within.map(|outer| qualifications[outer].clone()).unwrap_or_default();
        all.push(format!("Limit {at}."));
        let within = within.map(|outer| format!("within = \"k{outer}\"")).unwrap_or_default();
        let fields = format!("{within}\nexposed = {}\nqualifications = \"Limit {at}.\"", dice.below(3) > 0);
        ledger.draft(&format!("k{at}"), "context", &fields, &format!("Context {at}é"));
        duties.insert(format!("Context {at}é"), all.clone());
        qualifications.push(all);
    }
    ledger.draft(
        "plan",
        "strategy",
        &format!("reconsider_when = \"Soon.\"\nfocus = \"c{}\"", dice.below(claims)),
        "Go.",
    );
    ledger.seal_admitted();
    if dice.below(2) == 0 {
        ledger.ok("checkpoint m");
        ledger.ok(&format!("withdraw m/c{}", dice.below(claims)));
    }
    for (name, row) in ledger.rows() {
        let head = format!(
            "- `m/{name}@{}` **{}**",
            &row["entry"].as_str().unwrap()[..12],
            row["standing"].as_str().unwrap()
        );
        duties.get_mut(&format!("Statement {}é", &name[1..])).unwrap().push(head);
    }
    (ledger, duties)
}

#[test]
fn no_budget_parts_a_statement_from_what_qualifies_it() {
    let (mut cut, mut refused) = (0, 0);
    for seed in 0..16 {
        let dice = &mut Dice(seed);
        let (ledger, duties) = random_ledger(dice);
        let whole = brief(&ledger, "--budget 1000000");
        let (all, length) = (items(&whole), whole.chars().count());
        assert!(
            duties.keys().filter(|words| words.starts_with("Statement")).all(|words| whole.contains(words))
        );
        let message = ledger.fails("brief m --budget 0", "over-budget")["message"].to_string();
        let least: usize = message.split(' ').find_map(|word| word.parse().ok()).unwrap();

        let random = Vec::from_iter((0..6).map(|_| dice.below(length)));
        for budget in random.into_iter().chain([least - 1, least, length - 1, length]) {
            if budget < least.min(length) {
                ledger.fails(&format!("brief m --budget {budget}"), "over-budget");
                refused += 1;
                continue;
            }
            let answer = ledger.ok(&format!("brief m --budget {budget}"));
            let (text, case) = (answer["brief"].as_str().unwrap(), format!("seed {seed}, budget {budget}"));
            assert!(text.chars().count() <= budget, "{case}");
            let (notes, kept): (Vec<_>, Vec<_>) =
                items(text).into_iter().partition(|(_, item)| item.starts_with("- Left out"));
            assert!(kept.iter().all(|item| all.contains(item)), "{case}: an item was cut");
            for (words, needs) in &duties {
                kept.iter().filter(|(_, item)| item.contains(words)).for_each(|(_, item)| {
                    assert!(needs.iter().all(|need| item.contains(need)), "{case}: {needs:?} in\n{item}");
                });
            }
            let is_essential =
                |(heading, _): &&(&str, _)| ["Objective", "Targets", "Strategy", "Context"].contains(heading);
            assert!(all.iter().filter(is_essential).all(|item| kept.contains(item)), "{case}");
            let said = notes
                .iter()
                .map(|(_, note)| note.split([':', ',']).nth(1).unwrap().trim().parse::<usize>().unwrap());
            assert_eq!(said.sum::<usize>(), all.len() - kept.len(), "{case}");
            assert_eq!(notes.is_empty(), budget >= length, "{case}");
            cut += usize::from(!notes.is_empty());
        }
    }
    assert!(cut > 40 && refused > 16, "{cut} cut, {refused} refused");
}

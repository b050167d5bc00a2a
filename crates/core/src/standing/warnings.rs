//! Problems that depend on the whole ledger. A merge can raise them, and each can be mended.

use cairn_diagnostic::{Code, Diagnostic, PER_RECORD, Severity};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::blockers::components;
use super::{Assessed, Conflict, PremiseState, Standing};
use crate::ledger::{Authorization, Lack, Link, Premise, Revision, StatementId};
use crate::record::{Content, Level, Reach};

impl Assessed {
    /// Every warning and note, in the order of the chain.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut all: Vec<_> =
            self.ledger.par_revisions().flat_map_iter(|record| self.warnings_on(record)).collect();
        all.extend(self.warnings_on_no_one_record());
        all
    }

    /// Those that `earlier`, which has fewer entries, does not have.
    pub fn warnings_since(&self, earlier: &Self) -> Vec<Diagnostic> {
        let on_record = |record| {
            without_known(self.warnings_on(record), || {
                earlier.ledger.counterpart(record).map(|old| earlier.warnings_on(old)).unwrap_or_default()
            })
        };
        let mut new: Vec<_> = self.ledger.par_revisions().flat_map_iter(on_record).collect();
        new.extend(without_known(self.warnings_on_no_one_record(), || earlier.warnings_on_no_one_record()));
        new
    }

    fn warnings_on_no_one_record(&self) -> Vec<Diagnostic> {
        let mut all = Vec::from_iter(self.circles());
        all.extend(self.crossed_bounds());
        all.extend(self.ledger.missions().iter().filter(|mission| mission.shares_folder).map(|mission| {
            let message = format!(
                "content/{} holds more than one mission; this one is called {}",
                mission.folder, mission.name
            );
            let warning = Diagnostic::warning(Code::SharedFolder, message)
                .hint("move its entries to a folder of their own");
            warning.in_file(self.ledger.chain[mission.first].folder())
        }));
        all
    }

    pub fn warnings_on(&self, record: Revision) -> Vec<Diagnostic> {
        let mut found = Vec::from_iter(self.not_counted(record));
        if record.claim().is_some()
            && self.standing(record) == Standing::Contested
            && self.newest_wording(record) == record
        {
            found.push(self.contested(record));
        }
        if self.authority.is_current(record) {
            found.extend(self.forked(record));
            found.extend(self.replica_differs(record));
            found.extend(self.absences(record));
            found.extend(self.unknown_mentions(record));
            found.extend(self.not_independent(record));
            found.extend(self.fallen_premises(record));
            found.extend(self.lost_assumptions(record));
        }
        found
    }

    /// The warnings for which `seal` refuses a new record, as errors.
    pub fn refusals(&self, record: Revision) -> Option<Diagnostic> {
        let warning = match self.authority.authorization(record) {
            Authorization::Lacks(lack) if !lack.can_wait() => self.not_counted(record),
            _ => self.not_independent(record),
        };
        warning.map(|warning| Diagnostic { severity: Severity::Error, ..warning })
    }

    fn not_counted(&self, record: Revision) -> Option<Diagnostic> {
        let lack = match self.authority.authorization(record) {
            Authorization::Lacks(lack) if !self.authority.is_replaced(record) => lack,
            Authorization::Void(by) => {
                let message = format!("{record} does not count: {} revokes its key", self.ledger.get(by));
                return Some(Diagnostic::note(Code::NotAuthorized, message).in_file(record.file()));
            }
            _ => return None,
        };
        let mission = &record.mission().name;
        let name = self.authority.signer(record).names.first();
        let key = name.map_or("its key".into(), |name| format!("`{name}`"));
        let grant = |role| match name {
            Some(name) => format!("an owner can run `cairn grant {mission} {name} {role}`"),
            None => format!(
                "an owner can run `cairn grant {mission} NAME {role} --from {:.12}`",
                record.entry().id()
            ),
        };
        let (why, hint) = match lack {
            Lack::Role(role) if lack.can_wait() => {
                (format!("{key} has not been granted `{role}`"), grant(role))
            }
            Lack::Role(role) => (
                format!("{key} had not been granted `{role}`"),
                format!("{}; seal it after that", grant(role)),
            ),
            Lack::OverAnother(role) => (
                format!("the record belongs to another holder, and {key} lacks `{role}`"),
                "file a record of your own under a new name, such as an objection with `cairn review`".into(),
            ),
            Lack::Judged => (
                format!("the rewording has had a verdict, and {key} lacks `admit`"),
                "object to it with `cairn review --objection`, or ask a key with `admit`".into(),
            ),
            Lack::Founder => ("only a founder makes or revokes an owner".into(), "ask a founder".into()),
            Lack::Seniority => (
                "a founder is revoked only by a more senior one".into(),
                "ask one named earlier in `owners`".into(),
            ),
            Lack::Signer => (
                "only the key that signed a revocation revises it".into(),
                "seal a new revocation under another name".into(),
            ),
        };
        Some(record.blame(
            "kind",
            Diagnostic::warning(Code::NotAuthorized, format!("{record} does not count: {why}")).hint(hint),
        ))
    }

    fn not_independent(&self, verdict: Revision) -> Option<Diagnostic> {
        let asked = self.admission(verdict.mission());
        let evidence = verdict.object().filter(|_| asked > Level::Own && verdict.verdict().is_some())?;
        let &(_, level) = self.judge(evidence).too_weak.iter().find(|(weak, _)| *weak == verdict)?;
        let message = format!(
            "the mission admits at level `{asked}`, and this verdict on `{}` is `{level}`",
            evidence.name
        );
        let hint = match level {
            Level::Own => format!(
                "seal the evidence alone; a holder who did not write it then runs `cairn admit {evidence}`"
            ),
            _ => format!(
                "a third holder must first run `cairn review {evidence}`, and the verdict cite it in `reviews`"
            ),
        };
        Some(verdict.blame("decision", Diagnostic::warning(Code::NotIndependent, message).hint(hint)))
    }

    fn forked(&self, record: Revision) -> Option<Diagnostic> {
        if record.line() == record.id() {
            return None;
        }
        let mut older = self.successors(record).take_while(|&rival| rival != record);
        let rival = older.find(|&rival| !self.authority.are_separate_opinions(rival, record))?;
        let message =
            format!("{record} has two current revisions, {} and {}", rival.pinned(), record.pinned());
        let hint = format!("`cairn edit {record}` starts the revision that joins them");
        Some(Diagnostic::warning(Code::Forked, message).in_file(record.file()).hint(hint))
    }

    fn contested(&self, claim: Revision) -> Diagnostic {
        let (why, hint) = match self.conflict(claim) {
            Some(Conflict::ShownAndRefuted) => {
                ("admitted evidence both shows and refutes it".into(), "one side is wrong: withdraw it")
            }
            Some(Conflict::JoinedToWithdrawn) => (
                "a rewording that is disputed or lingers would join it to a withdrawn wording".into(),
                "if the two differ, withdraw that rewording; if not, admit it",
            ),
            Some(Conflict::CrossesBound(rival)) => (
                format!("its bound crosses that of {}, and both are admitted", self.representative(rival)),
                "one of the two is wrong: withdraw it",
            ),
            None => (
                "admitted evidence has a challenge that no verdict answers".into(),
                "answer it with `cairn admit --answer`, or withdraw the evidence",
            ),
        };
        let message = format!("{claim}@{} is contested: {why}", claim.number());
        Diagnostic::warning(Code::Contested, message).in_file(claim.file()).hint(hint)
    }

    fn absences(&self, record: Revision) -> Vec<Diagnostic> {
        let absent = |what: String| {
            let message = format!("{what} is in a mission, or a part of one, that this ledger lacks");
            Diagnostic::warning(Code::AbsentMission, message)
                .hint("add it with `cairn adopt BUNDLE`, or copy its folder into content/")
        };
        let cited = record.citations().filter(|&(at, _)| record.link(at) == Link::Absent).take(PER_RECORD);
        let mut found = Vec::from_iter(cited.map(|(at, citation)| {
            let warning = record.blame_reference(at, absent(format!("`{}`", citation.written)));
            if citation.slot.reach == Reach::Aside {
                Diagnostic { severity: Severity::Note, ..warning }
            } else {
                warning
            }
        }));
        if let Content::Checkpoint(checkpoint) = &record.content {
            let unseen = checkpoint.sees.iter().filter(|&&id| self.ledger.chain.find(id).is_none());
            found.extend(
                unseen.take(PER_RECORD).map(|id| record.blame("sees", absent(format!("entry {id:.12}")))),
            );
        }
        found
    }

    fn unknown_mentions(&self, record: Revision) -> Vec<Diagnostic> {
        // Most mentions lead somewhere, and seeing that is far cheaper than reading the Markdown.
        let mut brackets = record.body().split("[[").skip(1).filter_map(|rest| rest.split_once("]]"));
        if brackets.all(|(written, _)| self.mention(record, written).is_some()) {
            return vec![];
        }
        let unknown = cairn_text::mentions(record.body())
            .into_iter()
            .filter(|(_, written)| self.mention(record, written).is_none());
        let warn = |(span, written)| {
            let warning = Diagnostic::warning(Code::UnknownMention, format!("[[{written}]] names no record"));
            let warning = warning.in_file(record.file()).at(record.text(), record.place(span));
            warning.hint("correct the name, seal that record, or put the brackets in `code`")
        };
        unknown.take(PER_RECORD).map(warn).collect()
    }

    fn fallen_premises(&self, record: Revision) -> Vec<Diagnostic> {
        if record.evidence().is_none() {
            return vec![];
        }
        let place = |premise: Premise, problem| {
            let (user, reference) = premise.origin();
            user.blame_reference(reference, problem)
        };
        let mut found = vec![];
        for premise in self.stale_premises(record).take(PER_RECORD) {
            let message = format!("{record} rests on an earlier wording of {}", premise.name());
            let warning = Diagnostic::warning(Code::Stale, message).hint(self.how_to_refresh(premise));
            found.push(place(premise, warning));
        }
        let lost = record.premises().filter(|&premise| self.premise_state(premise) == PremiseState::Lost);
        for premise in lost.take(PER_RECORD) {
            let message = format!("{record} has lost its premise {}", premise.name());
            found.push(place(premise, Diagnostic::note(Code::LostPremise, message)));
        }
        if found.is_empty() || !self.judge(record).state.is_live() { vec![] } else { found }
    }

    /// One warning for each circle of unmet premises.
    pub fn circles(&self) -> Vec<Diagnostic> {
        let mut edges = vec![];
        let mut ways = Ways::default();
        for argument in self.graph.arguments.iter().filter(|argument| argument.state.is_live()) {
            let source = self.ledger.get(argument.source);
            if source.evidence().is_some_and(|evidence| evidence.equivalence) {
                continue;
            }
            let from = self.statements.of(argument.wording);
            for need in self.unmet(argument) {
                let to = self.statements.of(need.wording);
                edges.push((from, to));
                ways.entry(from).or_default().push((to, source));
            }
        }
        let circles = components(&edges).into_iter().filter_map(|members| circle_among(&members, &ways));
        circles.filter_map(|circle| self.circular(&circle)).collect()
    }

    fn circular(&self, circle: &[(StatementId, Revision)]) -> Option<Diagnostic> {
        const NAMED: usize = 20;
        let name = |&(statement, _): &(StatementId, Revision)| self.representative(statement).to_string();
        let mut names = Vec::from_iter(circle.iter().take(NAMED).map(name));
        if circle.len() > NAMED {
            names.push("…".into());
        }
        names.push(name(circle.first()?));
        let message = format!("these rest on each other, so none is shown: {}", names.join(" → "));
        let hint = "prove one of them another way, or mark the evidence `equivalence = true`";
        let newest = circle.iter().map(|&(_, source)| source).max()?;
        Some(newest.blame("relies_on", Diagnostic::warning(Code::Circular, message).hint(hint)))
    }
}

/// For each statement, its unmet premises, each with the evidence or definition that needs it.
type Ways<'a> = HashMap<StatementId, Vec<(StatementId, Revision<'a>)>>;

/// One circle inside a strongly connected component: each statement with what leads on from it.
fn circle_among<'a>(members: &[StatementId], ways: &Ways<'a>) -> Option<Vec<(StatementId, Revision<'a>)>> {
    let inside = HashSet::from_iter(members);
    let mut at = *members.iter().min()?;
    let mut walk = vec![];
    let mut places = HashMap::default();
    while !places.contains_key(&at) {
        let &(next, source) = ways.get(&at)?.iter().find(|(to, _)| inside.contains(to))?;
        places.insert(at, walk.len());
        walk.push((at, source));
        at = next;
    }
    Some(walk.split_off(places[&at]))
}

fn without_known(mut warnings: Vec<Diagnostic>, known: impl FnOnce() -> Vec<Diagnostic>) -> Vec<Diagnostic> {
    if !warnings.is_empty() {
        let known = known();
        let known = HashSet::from_iter(known.iter().map(|old| (&old.file, &old.message)));
        warnings.retain(|new| !known.contains(&(&new.file, &new.message)));
    }
    warnings
}

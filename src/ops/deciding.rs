//! The decisions that take one line: each writes its records and seals them.

use serde::Serialize;

use super::Workspace;
use super::sealing::{Sealed, seal};
use crate::chain::{EntryId, Name, PublicKey};
use crate::diagnostic::{Code, Diagnostic, Failure, Result};
use crate::ledger::{Mission, Revision};
use crate::record::{Kind, Role, Withdrawal};
use crate::seal::carry::{self, Rewording};
use crate::seal::decisions::Decider;
pub use crate::seal::decisions::Terms;
use crate::seal::{Batch, Draft, Options};
use crate::standing::Assessed;
use crate::view::{self, Run};

/// What is decided about a record.
#[derive(Clone, Debug)]
pub enum Decision {
    /// With a defect, an objection.
    Review {
        defect: Option<String>,
    },
    Admit(Terms),
    Reject {
        defect: String,
    },
    Withdraw,
    Lift,
}

/// `record` is `mission/name`, perhaps with `@`. The message of `options` is also the record's body.
pub fn decide(workspace: &Workspace, record: &str, decision: &Decision, options: &Options) -> Result<Sealed> {
    let (verb, kinds) = match decision {
        Decision::Review { defect: None } => ("Review", &[Kind::Evidence][..]),
        Decision::Review { .. } => ("Object to", &[Kind::Evidence][..]),
        Decision::Admit(_) => ("Admit", &[Kind::Evidence][..]),
        Decision::Reject { .. } => ("Reject", &[Kind::Evidence][..]),
        Decision::Withdraw => ("Withdraw", Withdrawal::KINDS),
        Decision::Lift => ("Lift the withdrawal of", Withdrawal::KINDS),
    };
    decided(workspace, format!("{verb} {record}"), options, |decider| {
        let record = decider.ledger.find_one(record, kinds)?;
        let drafts = match decision {
            Decision::Review { defect } => decider.review(record, defect.as_deref()),
            Decision::Admit(terms) => decider.admit(record, terms),
            Decision::Reject { defect } => decider.reject(record, defect),
            Decision::Withdraw => decider.withdraw(record),
            Decision::Lift => decider.lift(record)?,
        };
        Ok((record.mission(), drafts))
    })
}

/// The key is the one that `options.keys` gives that name, or else that of `keys/`.
pub fn grant(
    workspace: &Workspace,
    mission: &str,
    key: &Name,
    roles: &[Role],
    agent: Option<&str>,
    options: &Options,
) -> Result<Sealed> {
    let listed = Vec::from_iter(roles.iter().map(|role| role.as_str())).join(", ");
    let mut sealed = decided(workspace, format!("Grant {key} {listed}"), options, |decider| {
        let mission = decider.ledger.find_mission(mission)?;
        Ok((mission, vec![decider.grant(mission, key, roles, agent)]))
    })?;
    let [before, after] = [&sealed.before, &sealed.after].map(|ledger| {
        ledger
            .find_mission(mission)
            .map_or(0, |m| ledger.authority.keys(m).filter(|(_, own)| own.names.contains(key)).count())
    });
    if before > 0 && after > before {
        let message = format!("`{key}` was the name of another key in this mission; both are now one holder");
        sealed.diagnostics.push(
            Diagnostic::warning(Code::Local("key-changed"), message)
                .hint("if that is a surprise, see who changed keys/"),
        );
    }
    Ok(sealed)
}

/// The key that signed an entry, for granting to someone whose work is waiting.
pub fn author_of(workspace: &Workspace, entry: &str) -> Result<PublicKey> {
    let ledger = workspace.assess()?;
    let entry = super::asking::find_entry(&ledger, entry).or_else(|unknown| {
        ledger.find_one(entry, Kind::ALL).map(Revision::entry_index).map_err(|_| unknown)
    })?;
    Ok(ledger.ledger.chain[entry].manifest().author)
}

/// Without `keep`, everything sealed so far is kept.
pub fn revoke(
    workspace: &Workspace,
    mission: &str,
    key: &Name,
    keep: Option<&[String]>,
    options: &Options,
) -> Result<Sealed> {
    decided(workspace, format!("Revoke {key}"), options, |decider| {
        let (ledger, mission) = (decider.ledger, decider.ledger.find_mission(mission)?);
        let id = |digits: &String| Ok(ledger.ledger.chain[super::asking::find_entry(ledger, digits)?].id());
        let keep = keep.map(|ids| ids.iter().map(id).collect::<Result<Vec<EntryId>>>()).transpose()?;
        Ok((mission, vec![decider.revoke(mission, key, keep.as_deref())]))
    })
}

fn decided(
    workspace: &Workspace,
    summary: String,
    options: &Options,
    drafts: impl for<'a> FnOnce(&Decider<'a>) -> Result<(&'a Mission, Vec<Draft>)>,
) -> Result<Sealed> {
    let reason = options.message.as_deref().unwrap_or_default();
    let message = match reason.lines().next() {
        Some(first) if first.chars().count() <= 100 => format!("{summary}: {first}"),
        _ => summary,
    };
    seal(workspace, &Options { message: Some(message), ..options.clone() }, |ledger, key| {
        let (mission, drafts) = drafts(&Decider { ledger, key, reason })?;
        Ok(vec![Batch { mission: mission.name.clone(), drafts }])
    })
}

#[derive(Default, Serialize)]
pub struct Carried {
    pub reworded: Vec<Difference>,
    /// What was not carried.
    pub left: Vec<Left>,
    /// The claims that stand less surely in their new wording than in their old.
    pub weakened: Vec<Weakened>,
}

#[derive(Serialize)]
pub struct Difference {
    pub old: String,
    pub new: String,
    pub difference: Vec<Run>,
}

#[derive(Serialize)]
pub struct Left {
    pub record: String,
    pub reason: &'static str,
}

#[derive(Serialize)]
pub struct Weakened {
    pub record: String,
    pub before: String,
    pub after: String,
}

/// Each claim is `mission/name` for its last rewording, or `mission/name@N` for carrying from that revision.
pub fn carry(workspace: &Workspace, claims: &[String], options: &Options) -> Result<(Sealed, Carried)> {
    let (mut carried, mut moved) = (Carried::default(), vec![]);
    let sealed = decided(workspace, format!("Carry {}", claims.join(", ")), options, |decider| {
        let ledger = decider.ledger;
        let rewordings =
            claims.iter().map(|claim| rewordings(ledger, claim)).collect::<Result<Vec<_>>>()?.concat();
        let mission = rewordings.first().map(|first| first.new.mission());
        let mission = mission
            .filter(|mission| rewordings.iter().all(|other| other.new.mission().index == mission.index));
        let mission = mission.ok_or_else(|| {
            Failure::usage("the claims are not of one mission", "carry each mission's apart")
        })?;
        let plan = carry::carry(ledger, mission, decider.key, &rewordings, decider.reason)?;
        let difference = |&Rewording { old, new }: &Rewording| Difference {
            old: old.exact(),
            new: new.exact(),
            difference: view::word_diff(old.text(), new.text()),
        };
        carried.reworded = rewordings.iter().map(difference).collect();
        carried.left =
            plan.left.iter().map(|(record, reason)| Left { record: record.to_string(), reason }).collect();
        let sources = plan.drafts.iter().filter_map(|(_, source)| *source);
        let touched =
            sources.map(|source| source.object().unwrap_or(source)).chain(rewordings.iter().map(|r| r.old));
        moved = Vec::from_iter(touched.filter(|record| record.claim().is_some()).map(Revision::id));
        let attach = |(draft, source): (Draft, Option<Revision>)| {
            Ok(draft.with(
                source.map(|source| workspace.store.attachments(source)).transpose()?.unwrap_or_default(),
            ))
        };
        Ok((mission, plan.drafts.into_iter().map(attach).collect::<Result<_>>()?))
    })?;
    moved.sort();
    moved.dedup();
    carried.weakened =
        moved.into_iter().filter_map(|old| weakened(&sealed, sealed.before.ledger.get(old))).collect();
    Ok((sealed, carried))
}

fn rewordings<'a>(ledger: &'a Assessed, claim: &str) -> Result<Vec<Rewording<'a>>> {
    let named = ledger.find_one(claim, &[Kind::Claim])?;
    let found = match ledger.is_reworded(named) {
        true => vec![Rewording { old: named, new: ledger.find_one(&named.to_string(), &[Kind::Claim])? }],
        false => carry::rewordings(named)
            .into_iter()
            .filter(|rewording| ledger.authority.counts(rewording.new))
            .collect(),
    };
    if found.is_empty() {
        let fault =
            Diagnostic::error(Code::UnknownReference, format!("{named} has only ever had one statement"));
        return Err(fault.hint(format!("reword it first: `cairn edit {named}`, then `cairn seal`")).into());
    }
    Ok(found)
}

fn weakened(Sealed { before, after, .. }: &Sealed, old: Revision) -> Option<Weakened> {
    let same = after.ledger.counterpart(old)?;
    let new = after.successors(same).next_back()?;
    let state = |ledger: &Assessed, claim| (ledger.standing(claim), ledger.assurance(claim));
    let (was, is) = (state(before, old), state(after, new));
    let words = |(standing, assurance): (_, Option<_>)| {
        assurance.map_or(format!("{standing}"), |level| format!("{standing} ({level})"))
    };
    let is_weaker =
        crate::standing::Change { claim: new, before: Some(was), after: Some(is) }.is_fall() || is.1 < was.1;
    is_weaker.then(|| Weakened { record: new.to_string(), before: words(was), after: words(is) })
}

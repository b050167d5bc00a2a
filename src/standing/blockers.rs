//! Where an argument stops.

use foldhash::{HashMap, HashSet};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Assessed, EvidenceState, PremiseState};
use crate::ledger::{Premise, Revision, StatementId};

/// A few first open dependencies of every blocked statement.
pub struct Frontiers(HashMap<StatementId, Vec<StatementId>>);

/// The strongly connected components of some edges, each after those that it leads to.
pub fn components(edges: &[(StatementId, StatementId)]) -> Vec<Vec<StatementId>> {
    let (mut graph, mut nodes) = (DiGraph::<StatementId, ()>::new(), HashMap::<_, NodeIndex>::default());
    for &(from, to) in edges {
        let [from, to] =
            [from, to].map(|statement| *nodes.entry(statement).or_insert_with(|| graph.add_node(statement)));
        graph.add_edge(from, to, ());
    }
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    components.map(|nodes| nodes.into_iter().map(|node| graph[node]).collect()).collect()
}

impl Assessed {
    /// How many claims [`Assessed::some_first_open`] gives at most.
    pub const SAMPLE: usize = 12;

    /// The unmet premises of its effective `holds` evidence, or of a definition; none if it is decided.
    pub fn blocked_by(&self, claim: Revision) -> Vec<Premise<'_>> {
        if self.standing(claim).is_decided() {
            return vec![];
        }
        let effective =
            self.graph.on(claim.statement()).filter(|a| !a.fails && a.state == EvidenceState::Effective);
        let premises = effective.flat_map(|argument| self.ledger.get(argument.source).premises());
        let mut seen = HashSet::default();
        let unmet = premises.filter(|&premise| self.premise_state(premise) != PremiseState::Met);
        unmet.filter(|&premise| seen.insert(identity(premise))).collect()
    }

    /// The premises reached through [`Assessed::blocked_by`] that nothing blocks, nearest first.
    /// It walks the whole way, so for a page about every claim use [`Assessed::some_first_open`].
    pub fn first_open<'a>(&'a self, claims: impl IntoIterator<Item = Revision<'a>>) -> Vec<Premise<'a>> {
        let mut seen = HashSet::default();
        let blockers = claims.into_iter().flat_map(|claim| self.blocked_by(claim));
        let mut work = std::collections::VecDeque::from_iter(blockers);
        let mut found = vec![];
        while let Some(premise) = work.pop_front() {
            if seen.insert(identity(premise)) {
                let deeper = premise.claim().map(|claim| self.blocked_by(claim)).unwrap_or_default();
                found.extend(deeper.is_empty().then_some(premise));
                work.extend(deeper);
            }
        }
        found
    }

    /// Up to [`Assessed::SAMPLE`] of its first open dependencies in this ledger, and whether there are more.
    pub fn some_first_open(&self, claim: Revision) -> (Vec<Revision<'_>>, bool) {
        let Frontiers(all) = self.frontiers.get_or_init(|| self.trace_frontiers());
        let found = all.get(&claim.statement()).map_or(&[][..], Vec::as_slice);
        (
            found.iter().take(Self::SAMPLE).map(|&statement| self.face(statement)).collect(),
            found.len() > Self::SAMPLE,
        )
    }

    fn trace_frontiers(&self) -> Frontiers {
        let mut blockers = HashMap::default();
        let mut edges = vec![];
        for claim in self.statements() {
            let premises = self.blocked_by(claim);
            if !premises.is_empty() {
                let below =
                    Vec::from_iter(premises.iter().filter_map(|premise| Some(premise.claim()?.statement())));
                edges.extend(below.iter().map(|&to| (claim.statement(), to)));
                blockers.insert(claim.statement(), below);
            }
        }
        let mut frontiers: HashMap<StatementId, Vec<StatementId>> = HashMap::default();
        for component in
            components(&edges).into_iter().filter(|component| blockers.contains_key(&component[0]))
        {
            let mut found = vec![];
            for below in component.iter().filter_map(|statement| blockers.get(statement)).flatten() {
                match blockers.contains_key(below) {
                    true => found.extend(frontiers.get(below).into_iter().flatten()),
                    false => found.push(*below),
                }
            }
            found.sort_unstable();
            found.dedup();
            found.truncate(Self::SAMPLE + 1);
            frontiers.extend(component.into_iter().map(|statement| (statement, found.clone())));
        }
        Frontiers(frontiers)
    }
}

fn identity(premise: Premise) -> Result<StatementId, String> {
    premise.claim().map(Revision::statement).ok_or_else(|| premise.name())
}

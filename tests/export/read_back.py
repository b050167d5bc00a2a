"""Checks that networkx and Graphviz find in the exports of the current folder what `status` says."""

import json
from pathlib import Path

import networkx


def load(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


rows = {f"{m['name']}/{row['name']}": row for m in load("status.json")["missions"] for row in m["claims"]}
standings = {name: row["standing"] for name, row in rows.items()}
edges = {(premise, name) for name, row in rows.items() for premise in row["premises"]}
assert standings and edges

for graph in (networkx.node_link_graph(load("graph.json"), edges="edges"), networkx.read_graphml("graph.graphml")):
    assert graph.is_directed()
    assert dict(graph.nodes(data="standing")) == standings
    assert set(graph.edges()) == edges

drawn = load("drawn.json")
names = [node["name"] for node in drawn["objects"]]
assert {node["name"]: node["standing"] for node in drawn["objects"]} == standings
assert {(names[edge["tail"]], names[edge["head"]]) for edge in drawn["edges"]} == edges
print(f"exports: networkx and Graphviz read {len(standings)} nodes and {len(edges)} edges")

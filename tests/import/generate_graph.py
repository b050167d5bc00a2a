"""Prints a made-up knowledge graph of the published one's size, with cycles, dangling ids and ungrouped edges."""

import json
import random
import sys

NODES, EDGES, TECHNIQUES = 13_920, 23_397, 500
rng = random.Random(1)

techniques = [f"t_method_{n}" for n in range(TECHNIQUES)]
states = [f"s_Result {n}" for n in range(NODES - TECHNIQUES)]
nodes = [
    {"id": name, "kind": "technique", "name": name, "cluster": f"c{n % 12}", "function_signature": "A -> B"}
    for n, name in enumerate(techniques)
]
nodes += [
    {"id": name, "kind": rng.choice(["axiom", "state", "theorem"]), "name": name, "description": "If a*b < c_1, so."}
    for name in states
]

edges = []
while len(edges) < EDGES:
    # A few techniques take most of the edges.
    technique = techniques[int(TECHNIQUES * rng.random() ** 4)]
    output = rng.randrange(1, len(states))
    shared = {"used_in_theorem": rng.choice(["", states[output]]), "parameter_binding": rng.choice([{"n": 2}, "x", {}])}
    for _ in range(rng.randrange(4)):
        luck = rng.random()
        given = f"s_missing_{output}" if luck < 0.005 else states[rng.randrange(len(states) if luck < 0.2 else output)]
        edges.append({"from": given, "to": technique, "role": "input", **shared})
    edges.append({"from": technique, "to": states[output], "role": "output", **shared})
for pair in (states[:2], states[1::-1]):
    edges.insert(0, {"from": pair[0], "to": techniques[0], "role": "input", "used_in_theorem": pair[1]})
    edges.insert(0, {"from": techniques[0], "to": pair[1], "role": "output", "used_in_theorem": pair[1]})

json.dump({"nodes": nodes, "edges": [{"id": f"e{n}", **edge} for n, edge in enumerate(edges[:EDGES])]}, sys.stdout)

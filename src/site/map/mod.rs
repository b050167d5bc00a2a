//! The map's data, which `templates/map.js` draws.

mod layers;
mod layout;

/// A claim on the map.
pub struct Node<'a> {
    /// From the site's root.
    pub address: &'a str,
    pub mission: &'a str,
    pub name: &'a str,
    /// Plain text, or empty.
    pub title: &'a str,
    pub standing: &'a str,
    pub target: bool,
    /// The nodes that it rests on. They may form cycles.
    pub premises: Vec<usize>,
}

/// A script that sets `cairnMap` to the nodes, each with its place.
pub fn script(nodes: &[Node]) -> String {
    let premises: Vec<_> = nodes.iter().map(|node| node.premises.as_slice()).collect();
    let rows = nodes.iter().zip(layout::places(&premises)).map(|(node, place)| {
        let Node { address, mission, name, title, standing, target, premises } = node;
        (address, mission, name, title, standing, target, place, premises)
    });
    let rows = serde_json::to_string(&rows.collect::<Vec<_>>()).expect("these are strings and numbers");
    format!("var cairnMap={rows}\n")
}

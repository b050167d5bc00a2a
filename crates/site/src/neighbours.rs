//! A small drawing of what a claim rests on, and what rests on it.

use cairn_typeset::escape;
use cairn_view::pages::{Bounded, Link, Shared};

use crate::html::Html;
use crate::renderer::Renderer;

/// Nodes on each side; the lists beside the drawing have the rest.
const MOST_NODES: usize = 5;
/// In characters.
const LONGEST_LINE: usize = 26;
const WIDTH: usize = 184;
const HEIGHT: usize = 40;
const PITCH: usize = 48;
const GAP: usize = 44;
const MARGIN: usize = 9;

/// It repeats the lists, so screen readers and the tab key skip it.
pub fn draw(
    renderer: &Renderer,
    premises: &Bounded<Shared<Link>>,
    claim: &Link,
    users: &Bounded<Shared<Link>>,
) -> Option<Html> {
    let height = PITCH * rows(premises).max(rows(users));
    if height == 0 {
        return None;
    }
    let columns = 1 + usize::from(rows(premises) > 0) + usize::from(rows(users) > 0);
    // One more pixel on each side, for the boxes' outlines.
    let width = columns * (WIDTH + GAP) - GAP + 2;
    let centre = if rows(premises) > 0 { WIDTH + GAP } else { 0 };
    let middle = height / 2;

    let mut edges = String::new();
    let mut nodes = String::new();
    for (side, x) in [(premises, 0), (users, centre + WIDTH + GAP)] {
        let y = |row| middle + PITCH * row + PITCH / 2 - PITCH * rows(side) / 2;
        for (row, link) in side.items.iter().take(MOST_NODES).enumerate() {
            edges += &if x == 0 { arrow(WIDTH, y(row), middle) } else { arrow(x - GAP, middle, y(row)) };
            let (class, shapes) = node(renderer, link, x, y(row));
            nodes += &format!(
                r#"<a class="claim {class}" href="{}" tabindex="-1">{shapes}</a>"#,
                escape(&renderer.href(&link.path))
            );
        }
        if total(side) > MOST_NODES {
            let more = total(side) - MOST_NODES;
            nodes += &format!(r#"<text x="{}" y="{}">and {more} more</text>"#, x + MARGIN, y(MOST_NODES));
        }
    }
    let (class, shapes) = node(renderer, claim, centre, middle);
    Some(Html::trusted(&format!(
        r#"<svg class="neighbours" viewBox="-1 0 {width} {height}" width="{width}" aria-hidden="true"><path d="{edges}"/>{nodes}<g class="{class}">{shapes}</g></svg>"#,
    )))
}

fn total(side: &Bounded<Shared<Link>>) -> usize {
    side.items.len() + side.more
}

/// The last row counts those that are not drawn.
fn rows(side: &Bounded<Shared<Link>>) -> usize {
    total(side).min(MOST_NODES + 1)
}

/// Across the gap that starts at `left`, from one height to another.
fn arrow(left: usize, from: usize, to: usize) -> String {
    let bend = left + GAP / 2;
    format!("M{left} {from}C{bend} {from} {bend} {to} {} {to}m-5-4 5 4-5 4", left + GAP)
}

/// A box with a title and a standing, and the class that colours it.
fn node(renderer: &Renderer, link: &Link, x: usize, y: usize) -> (&'static str, String) {
    let mut title = renderer.plain_text(&link.title);
    if let Some((end, _)) = title.char_indices().nth(LONGEST_LINE) {
        title = format!("{}…", title[..end].trim_end());
    }
    let badge = link.badge.to_string();
    // Where there is no room for a standing's limits, there is none for the standing.
    let (class, badge) = match link.tone {
        Some(tone) if badge.chars().count() <= LONGEST_LINE => (tone.class(), badge.as_str()),
        _ => ("open", "has limits; see its page"),
    };
    let top = y - HEIGHT / 2;
    let left = x + MARGIN;
    let shapes = format!(
        r#"<rect x="{x}" y="{top}" width="{WIDTH}" height="{HEIGHT}"/><text x="{left}" y="{}">{}<tspan x="{left}" dy="15">{}</tspan></text>"#,
        y - 3,
        escape(&title),
        escape(badge),
    );
    (class, shapes)
}

//! Estimates how large a browser will make a formula, in ems.
//!
//! A diagram is laid out by these sizes, and a wide formula is shrunk to fit on paper. They follow the
//! rules of MathML Core roughly.

mod glyphs;
mod stated;

use super::mathml::{Part, parts, unescape};
use glyphs::{FENCES, glyph, is_large, spaces};
use stated::Stated;

/// The height of a fraction's bar, and of the middle of an arrow.
pub const AXIS: f32 = 0.25;
/// The size of a script, and of a script's script.
const SCALES: [f32; 3] = [1.0, 0.7, 0.5];

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub width: f32,
    pub ascent: f32,
    pub descent: f32,
}

impl Size {
    fn new(width: f32, ascent: f32, descent: f32) -> Self {
        Self { width, ascent, descent }
    }

    pub fn height(self) -> f32 {
        self.ascent + self.descent
    }

    fn scaled(self, factor: f32) -> Self {
        Self::new(self.width * factor, self.ascent * factor, self.descent * factor)
    }

    fn beside(self, next: Self) -> Self {
        Self::new(self.width + next.width, self.ascent.max(next.ascent), self.descent.max(next.descent))
    }
}

/// An element that is being read.
struct Element<'a> {
    name: &'a str,
    stated: Stated<'a>,
    text: &'a str,
    /// How many scripts deep it is, and whether it is in display style.
    level: usize,
    display: bool,
    /// Where its children start, in the list of those of all open elements.
    first_child: usize,
}

/// What its parent needs to know of an element.
#[derive(Default)]
struct Measured {
    size: Size,
    /// The space around an operator. Scripts and limits go inside it.
    spacing: f32,
    is_stretchy_fence: bool,
    has_movable_limits: bool,
    /// How many fences in it have no attributes.
    bare_fences: usize,
    /// Those of a table's row, or the one that it is.
    cells: Vec<Cell>,
}

#[derive(Clone)]
struct Cell {
    width: f32,
    left_padding: Option<f32>,
    right_padding: Option<f32>,
    is_tight: bool,
    columns: Option<usize>,
}

/// The size of what a `<math>` element holds.
pub fn size(markup: &str, display: bool) -> Size {
    measure(markup, display).size
}

/// The width that a formula may take. A browser can give a fence that stretches the room of its widest form.
pub fn room(markup: &str, display: bool) -> f32 {
    let measured = measure(markup, display);
    measured.size.width + 0.5 * measured.bare_fences as f32
}

fn measure(markup: &str, display: bool) -> Measured {
    let mut root =
        Element { name: "mrow", stated: Stated::read(""), text: "", level: 0, display, first_child: 0 };
    let mut open = Vec::with_capacity(8);
    let mut children = Vec::with_capacity(32);
    for part in parts(markup) {
        let current = open.last_mut().unwrap_or(&mut root);
        match part {
            Part::Open { name, attributes } => {
                let child = current.child(name, attributes, children.len());
                open.push(child);
            }
            Part::Empty { name, attributes } => {
                children.push(current.child(name, attributes, children.len()).measure(&[]));
            }
            Part::Text(text) => current.text = text,
            Part::Close(_) => {
                let measured = current.measure(&children[current.first_child..]);
                children.truncate(current.first_child);
                children.push(measured);
                open.pop();
            }
        }
    }
    root.measure(&children)
}

/// The widest part of rendered text that no line break can split: a formula or a word.
pub fn least_width(html: &str) -> f32 {
    const LETTER: f32 = 0.55;
    let mut widest = 0f32;
    for stretch in html.split("</math>") {
        let (prose, formula) = stretch.split_once("<math").unwrap_or((stretch, ""));
        if let Some((attributes, markup)) = formula.split_once('>') {
            widest = widest.max(room(markup, attributes.contains("block")));
        }
        for part in parts(prose) {
            if let Part::Text(text) = part {
                let longest = text.split([' ', '\n']).map(|word| word.chars().count()).max().unwrap_or(0);
                widest = widest.max(LETTER * longest as f32);
            }
        }
    }
    widest
}

impl<'a> Element<'a> {
    /// The next child, in the style that it inherits. `position` is its place in the list of children.
    fn child(&self, name: &'a str, attributes: &'a str, position: usize) -> Self {
        let is_base = position == self.first_child;
        let (level, display) = match self.name {
            "mfrac" => (self.level + usize::from(!self.display), false),
            "mover" | "munder" if self.stated.is_accent => (self.level, self.display),
            "msub" | "msup" | "msubsup" | "mover" | "munder" | "munderover" | "mmultiscripts" | "mroot"
                if !is_base =>
            {
                (self.level + 1, false)
            }
            _ => (self.level, self.display && name != "mtable"),
        };
        let stated = Stated::read(attributes);
        let level = stated.level.unwrap_or(level);
        let display = stated.display.unwrap_or(display);
        Self { name, stated, text: "", level, display, first_child: position }
    }

    fn em(&self) -> f32 {
        SCALES[self.level.min(2)]
    }

    /// A stated length, in the formula's ems.
    fn length(&self, stated: Option<f32>) -> Option<f32> {
        stated.map(|length| length * self.em())
    }

    fn measure(&self, children: &[Measured]) -> Measured {
        let size = self.as_styled(self.size(children));
        let mut measured = Measured { size, ..Measured::default() };
        measured.bare_fences = children.iter().map(|child| child.bare_fences).sum();
        match self.name {
            "mo" => {
                let is_fence = self.text.starts_with(FENCES);
                measured.spacing = self.operator_spacing();
                measured.is_stretchy_fence = is_fence && !self.stated.never_stretches;
                measured.bare_fences += usize::from(is_fence && self.stated.is_empty);
                measured.has_movable_limits =
                    self.stated.has_movable_limits.unwrap_or(self.text.starts_with(is_large));
            }
            "msub" | "msup" | "msubsup" | "munder" | "mover" | "munderover" => {
                measured.spacing = children.first().map_or(0.0, |base| base.spacing);
            }
            "mtd" => measured.cells.push(Cell {
                width: size.width,
                left_padding: self.length(self.stated.left_padding),
                right_padding: self.length(self.stated.right_padding),
                is_tight: matches!(self.stated.class, "l" | "r"),
                columns: self.stated.columns,
            }),
            "mtr" => measured.cells.extend(children.iter().flat_map(|child| &child.cells).cloned()),
            _ => {}
        }
        measured
    }

    fn size(&self, children: &[Measured]) -> Size {
        let em = self.em();
        let part = |index: usize| children.get(index).map_or(Size::default(), |child| child.size);
        match self.name {
            "mi" | "mn" | "mtext" | "b" | "i" | "span" | "code" => self.token().beside(self.row(children)),
            "mo" => self.operator(),
            "mspace" => {
                Size::new(self.length(self.stated.width.or(self.stated.left_margin)).unwrap_or(0.0), 0.0, 0.0)
            }
            "msub" => scripted(part(0), part(1), Size::default(), em),
            "msup" => scripted(part(0), Size::default(), part(1), em),
            "msubsup" => scripted(part(0), part(1), part(2), em),
            "munder" => self.with_limits(children.first(), part(1), Size::default()),
            "mover" => self.with_limits(children.first(), Size::default(), part(1)),
            "munderover" => self.with_limits(children.first(), part(1), part(2)),
            "mfrac" => self.fraction(part(0), part(1)),
            "msqrt" | "mroot" => {
                let row = self.row(children);
                row.beside(Size::new(0.9 * em, row.ascent + 0.2 * em, 0.2 * em))
            }
            "mtable" => self.table(children),
            "mpadded" => self.padded(children),
            "svg" => Size::default(),
            _ => self.row(children),
        }
    }

    /// With its font size, its padding and its frame.
    fn as_styled(&self, plain: Size) -> Size {
        let em = self.em();
        let mut size = plain.scaled(self.stated.font_size.unwrap_or(1.0));
        if self.name != "mtd" {
            size.width += self.length(self.stated.left_padding).unwrap_or(0.0);
            size.width += self.length(self.stated.right_padding).unwrap_or(0.0);
        }
        if matches!(self.stated.class, "boxed" | "shaded") {
            size = Size::new(size.width + 0.7 * em, size.ascent + 0.35 * em, size.descent + 0.35 * em);
        }
        size
    }

    fn row(&self, children: &[Measured]) -> Size {
        let mut row = Size::default();
        for child in children {
            row = row.beside(child.size);
            row.width += child.spacing;
        }
        // A fence around something tall is also wider.
        for child in children.iter().filter(|child| child.is_stretchy_fence) {
            row.width += (0.2 * (row.height() - child.size.height())).min(0.55 * self.em());
        }
        row
    }

    fn token(&self) -> Size {
        let text = unescape(self.text);
        let is_italic = self.name == "mi" && self.stated.is_empty && text.chars().nth(1).is_none();
        let mut size = Size::default();
        for character in text.chars() {
            size = size.beside(glyph(character, is_italic));
        }
        size.scaled(self.em())
    }

    fn operator(&self) -> Size {
        let em = self.em();
        if let Some(height) = self.length(self.stated.least_size) {
            return Size::new(0.2 * (em + height), height / 2.0 + AXIS * em, height / 2.0 - AXIS * em);
        }
        match self.text.chars().next() {
            Some('∫'..='∳') if self.display => Size::new(1.2 * self.token().width, 1.36 * em, 0.86 * em),
            Some(sign) if is_large(sign) && self.display => Size::new(1.45 * em, 0.95 * em, 0.45 * em),
            _ => self.token(),
        }
    }

    fn operator_spacing(&self) -> f32 {
        let (left, right) = spaces(self.text.chars().next().unwrap_or(' '));
        let left = self.stated.left_space.unwrap_or(left);
        let right = self.stated.right_space.unwrap_or(right);
        left * self.em() + right * self.em()
    }

    fn with_limits(&self, base: Option<&Measured>, below: Size, above: Size) -> Size {
        let em = self.em();
        let are_movable = base.is_some_and(|base| base.has_movable_limits);
        let base = base.map_or(Size::default(), |base| base.size);
        if self.stated.is_accent {
            let rise = if self.name == "mover" { 0.25 * em } else { 0.0 };
            return Size::new(base.width, base.ascent + rise, base.descent + 0.25 * em - rise);
        }
        if are_movable && !self.display {
            return scripted(base, below, above, em);
        }
        let room = |limit: Size| if limit.height() > 0.0 { limit.height() + 0.17 * em } else { 0.0 };
        let width = base.width.max(below.width).max(above.width);
        Size::new(width, base.ascent + room(above), base.descent + room(below))
    }

    fn fraction(&self, above: Size, below: Size) -> Size {
        let em = self.em();
        let (raised, lowered, gap) = if self.display { (0.68, 0.69, 0.14) } else { (0.39, 0.35, 0.06) };
        let ascent = (raised * em + above.ascent).max((AXIS + gap) * em + above.height());
        let descent = (lowered * em + below.descent).max((gap - AXIS) * em + below.height());
        Size::new(above.width.max(below.width) + 0.15 * em, ascent, descent)
    }

    fn padded(&self, children: &[Measured]) -> Size {
        let content = self.row(children);
        Size {
            width: self.length(self.stated.width).unwrap_or(content.width),
            ascent: self.length(self.stated.height).unwrap_or(content.ascent),
            descent: self.length(self.stated.depth).unwrap_or(content.descent),
        }
    }

    /// The paddings are those of `templates/math.css`.
    fn table(&self, rows: &[Measured]) -> Size {
        let em = self.em();
        let mut columns: Vec<f32> = Vec::new();
        let mut widest_span = 0f32;
        let mut height = 0.0;
        for row in rows {
            height += row.size.height() + em * if self.display { 0.47 } else { 0.3 };
            let mut column = 0;
            for cell in &row.cells {
                let left = cell.left_padding.unwrap_or(if column == 0 { 0.0 } else { 0.4 * em });
                let right = cell.right_padding.unwrap_or(if cell.is_tight { 0.0 } else { 0.4 * em });
                let width = cell.width + left + right;
                columns.resize(columns.len().max(column + cell.columns.unwrap_or(1)), 0.0);
                match cell.columns {
                    Some(_) => widest_span = widest_span.max(width + columns[..column].iter().sum::<f32>()),
                    None => columns[column] = columns[column].max(width),
                }
                column += cell.columns.unwrap_or(1);
            }
        }
        let width = widest_span.max(columns.iter().sum());
        Size::new(width, height / 2.0 + AXIS * em, height / 2.0 - AXIS * em)
    }
}

fn scripted(base: Size, below: Size, above: Size, em: f32) -> Size {
    let mut size = base;
    size.width += below.width.max(above.width) + 0.056 * em;
    if above.height() > 0.0 {
        size.ascent = size.ascent.max((0.363 * em).max(base.ascent - 0.25 * em) + above.ascent);
    }
    if below.height() > 0.0 {
        size.descent = size.descent.max((0.247 * em).max(base.descent + 0.1 * em) + below.descent);
    }
    size
}

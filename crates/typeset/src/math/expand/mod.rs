//! Expands a mission's macros, and rewrites what `math-core` lacks.

mod boxes;
mod columns;
mod operators;
mod proof_trees;
mod rules;
mod table;
mod text;
mod units;

use cairn_text::{MAX_DEPTH, Macros, tokens};

use super::diagram::{self, Diagram, Settings};
use super::input::{Input, PRIMITIVE, Tokens, is_command, words};
use super::mathml::{self, Mark, MathMl};
use super::{Fallible, dialect, library, symbols};
use text::Font;

/// A formula as the library should read it.
pub struct Expanded {
    tex: String,
    display: bool,
    marks: Vec<Mark>,
}

impl Expanded {
    pub fn convert(&self) -> Fallible<MathMl> {
        mathml::tidy(&library::convert(&self.tex, self.display)?, &self.marks)
    }
}

pub fn is_table(environment: &str) -> bool {
    columns::environment(environment).is_some()
}

pub fn expand(tex: &str, display: bool, macros: &Macros) -> Fallible<Expanded> {
    let mut expander = Expander::new(tex, display, macros)?;
    if !expander.one_line()? {
        // People also write rows and columns with no environment around them.
        expander = Expander::new(tex, display, macros)?;
        expander.bare_table()?;
    }
    Ok(Expanded { tex: expander.out, display, marks: expander.marks })
}

struct Expander<'a> {
    macros: &'a Macros,
    input: Input<'a>,
    out: String,
    marks: Vec<Mark>,
    /// Whether operators have their limits above and below.
    display: bool,
    /// How many braces, `\left`s and environments are open.
    depth: usize,
    /// The font that text has here.
    font: Font,
    /// This row's `\tag`, which waits for the row's end.
    tag: Tokens<'a>,
    diagram_settings: Settings<'a>,
}

/// What ends a sequence of tokens.
#[derive(PartialEq)]
enum Stop {
    Column,
    Row,
    End(String),
    Done,
}

/// A table's cell, an argument or the formula itself, while it is being written.
struct Sequence {
    /// Where it starts in the output.
    start: usize,
    /// The depth at which `&` and `\\` end it.
    depth: usize,
    /// How many braces must be closed at its end.
    added_braces: usize,
}

impl<'a> Expander<'a> {
    fn new(tex: &'a str, display: bool, macros: &'a Macros) -> Fallible<Self> {
        Ok(Self {
            macros,
            input: Input::new(tokens(tex))?,
            out: String::with_capacity(tex.len() + 16),
            marks: Vec::new(),
            display,
            depth: 0,
            font: Font::default(),
            tag: Vec::new(),
            diagram_settings: Settings::default(),
        })
    }

    /// Reads the whole formula, unless it turns out to have rows or columns.
    fn one_line(&mut self) -> Fallible<bool> {
        loop {
            match self.sequence()? {
                Stop::Done => break,
                Stop::Row if !self.display => self.write(r"\ "),
                Stop::Row | Stop::Column => return Ok(false),
                Stop::End(name) => return Err(unbegun(&name)),
            }
        }
        self.write_tag()?;
        Ok(true)
    }

    /// The next token that is no macro.
    fn next(&mut self) -> Fallible<Option<&'a str>> {
        while let Some(token) = self.input.next() {
            if token == PRIMITIVE {
                self.input.peek();
                let command = self.input.next().ok_or(r"`\primitive` lacks an argument")?;
                if !self.expand_built_in(command)? {
                    return Ok(Some(command));
                }
            } else if !self.expand_once(token)? {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// Skips spaces and expands macros, and shows the token that is then next.
    fn peek(&mut self) -> Fallible<Option<&'a str>> {
        while let Some(token) = self.input.peek().filter(|token| is_command(token)) {
            if self.macros.get(token).is_none() && dialect::definition(token).is_none() {
                break;
            }
            self.input.next();
            self.expand_once(token)?;
        }
        Ok(self.input.peek())
    }

    /// If the token just read is a macro, puts back what it stands for.
    fn expand_once(&mut self, token: &str) -> Fallible<bool> {
        match is_command(token).then(|| self.macros.get(token)).flatten() {
            Some(body) => self.input.call(token, body).map(|()| true),
            None => self.expand_built_in(token),
        }
    }

    fn expand_built_in(&mut self, command: &str) -> Fallible<bool> {
        let Some(definition) = dialect::definition(command) else { return Ok(false) };
        self.input.call_built_in(command, &definition, self.macros)?;
        Ok(true)
    }

    /// An argument that is a name, a number or the like, with its macros expanded.
    fn setting(&mut self, tokens: &[&'a str]) -> Fallible<Tokens<'a>> {
        let rest = self.input.isolate(tokens)?;
        let mut expanded = Vec::new();
        while let Some(token) = self.next()? {
            expanded.push(token);
        }
        self.input.resume(rest);
        Ok(expanded)
    }

    fn setting_argument(&mut self, command: &str) -> Fallible<String> {
        let argument = self.input.argument(command)?;
        Ok(words(&self.setting(&argument)?))
    }

    fn write(&mut self, token: &str) {
        self.out.push_str(token);
        // The library would read a following letter or `*` as part of the name.
        if token.len() > 1 && token.ends_with(|c: char| c.is_ascii_alphabetic()) {
            self.out.push(' ');
        }
    }

    fn write_mark(&mut self, mark: Mark) {
        self.out.push_str(&Mark::tex(self.marks.len()));
        self.marks.push(mark);
    }

    /// Writes markup of our own, which the library spaces as it does a word.
    fn write_element(&mut self, markup: String) {
        self.out.push_str(r"\mathrm{");
        self.write_mark(Mark::Element(markup));
        self.out.push('}');
    }

    /// Runs `read` one level deeper.
    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        let depth = self.depth;
        self.open()?;
        let result = read(self);
        self.depth = depth;
        result
    }

    fn open(&mut self) -> Fallible<()> {
        if self.depth == MAX_DEPTH {
            return Err(format!("braces nest more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        Ok(())
    }

    /// Writes these tokens alone, each stretch of them by `read`.
    fn alone(&mut self, tokens: &[&'a str], read: fn(&mut Self) -> Fallible<Stop>) -> Fallible<()> {
        let rest = self.input.isolate(tokens)?;
        loop {
            match self.deeper(read)? {
                Stop::Done => break,
                Stop::Row => self.write(r"\ "),
                Stop::Column => return Err(MISPLACED_COLUMN.into()),
                Stop::End(name) => return Err(unbegun(&name)),
            }
        }
        self.input.resume(rest);
        Ok(())
    }

    /// Writes maths in braces.
    fn group(&mut self, tokens: &[&'a str]) -> Fallible<()> {
        self.out.push('{');
        self.alone(tokens, Self::sequence)?;
        self.out.push('}');
        Ok(())
    }

    /// What `write` writes, in place of writing it.
    fn capture(&mut self, write: impl FnOnce(&mut Self) -> Fallible<()>) -> Fallible<String> {
        let start = self.out.len();
        write(self)?;
        Ok(self.out.split_off(start))
    }

    /// Typesets what has been captured, ahead of the rest.
    fn convert(&self, tex: &str) -> Fallible<String> {
        Ok(mathml::tidy(&library::convert(tex, false)?, &self.marks)?.markup)
    }

    /// The stop that a token is. The `\end` of an environment that adds nothing is read, and is none.
    fn stop(&mut self, token: &str) -> Fallible<Option<Stop>> {
        Ok(match token {
            "&" => Some(Stop::Column),
            r"\\" => Some(Stop::Row),
            _ => {
                let name = self.setting_argument(token)?;
                (!dialect::is_transparent(&name)).then_some(Stop::End(name))
            }
        })
    }

    /// Writes maths up to the next stop.
    fn sequence(&mut self) -> Fallible<Stop> {
        let mut sequence = Sequence { start: self.out.len(), depth: self.depth, added_braces: 0 };
        let stop = loop {
            let Some(token) = self.next()? else { break Stop::Done };
            if !matches!(token, "&" | r"\\" | r"\end") {
                self.token(token, &mut sequence)?;
                continue;
            }
            match self.stop(token)? {
                None => {}
                Some(stop) if self.depth == sequence.depth => break stop,
                Some(Stop::Row) => self.write(r"\ "),
                Some(Stop::Column) => return Err(MISPLACED_COLUMN.into()),
                Some(_) => return Err(r"a `{` or `\left` is still open at an `\end`".into()),
            }
        };
        if self.depth > sequence.depth {
            return Err(r"a `{` or `\left` is not closed".into());
        }
        self.out.extend(std::iter::repeat_n('}', sequence.added_braces));
        Ok(stop)
    }

    fn token(&mut self, token: &'a str, sequence: &mut Sequence) -> Fallible<()> {
        let is_outermost = self.depth == sequence.depth;
        match token {
            "{" | r"\left" => self.open()?,
            "}" | r"\right" if is_outermost => return Err(format!("a `{token}` closes nothing")),
            "}" | r"\right" => self.depth -= 1,
            // The library would hang the script on what is before the sequence.
            "^" | "_" | "'" if self.out[sequence.start..].trim_end().is_empty() => self.out.push_str("{}"),
            _ if !is_command(token) => {}
            // The library would let these reach past the end of their cell.
            _ if is_outermost && dialect::is_declaration(token) => {
                self.out.push('{');
                sequence.added_braces += 1;
            }
            _ if is_outermost && dialect::is_infix(token) && sequence.added_braces == 0 => {
                self.out.insert(sequence.start, '{');
                sequence.added_braces += 1;
            }
            _ => {}
        }
        if is_command(token) {
            return self.command(token);
        }
        self.out.push_str(token);
        Ok(())
    }

    /// Writes a command, with those of its arguments that the library would not understand.
    fn command(&mut self, command: &'a str) -> Fallible<()> {
        match command {
            "\\\n" | "\\\r" | "\\\t" | "\\" => self.write(r"\ "),
            r"\begin" => self.environment()?,
            r"\tag" => self.read_tag()?,
            r"\ensuremath" | r"\mathnormal" => {
                let argument = self.input.argument(command)?;
                self.group(&argument)?;
            }
            r"\mathalphabet" => self.alphabet()?,
            r"\num" | r"\ang" | r"\si" | r"\unit" | r"\SI" => self.quantity(command)?,
            r"\mathchoice" => self.choice()?,
            r"\mathrel" | r"\mathbin" | r"\mathopen" | r"\mathclose" | r"\mathord" => self.spaced(command)?,
            r"\mathop" => self.operator()?,
            r"\operatorname" => self.named_operator()?,
            r"\not" => self.negation()?,
            r"\limits" | r"\nolimits" => self.limits(command),
            r"\buildrel" => self.build_relation()?,
            r"\root" => self.root()?,
            r"\inferrule" | r"\infer" | r"\inference" => self.inference(command)?,
            r"\xymatrix" => {
                let diagram = diagram::xymatrix(&mut self.input, self.macros, &self.diagram_settings)?;
                self.draw(&diagram)?;
            }
            r"\AxiomC" | r"\Axiom" | r"\AXC" => self.bare_proof_tree(command)?,
            _ if dialect::sizes_a_delimiter(command) => self.delimiter(command)?,
            _ if dialect::skip_layout(command, &mut self.input)? => {}
            _ if self.diagram_settings.read(command, &mut self.input)? => {}
            _ if self.box_command(command)? || self.text_command(command)? => {}
            _ => match (symbols::upright_greek(&command[1..]), dialect::refusal(command)) {
                (Some(letter), _) => self.out.extend([r"\mathrm{", letter, "}"]),
                (None, Some(refusal)) => return Err(refusal),
                (None, None) => self.write(command),
            },
        }
        Ok(())
    }

    /// `\mathalphabet{encoding}{family}{series}{shape}` is what `\DeclareMathAlphabet` makes of a command.
    fn alphabet(&mut self) -> Fallible<()> {
        let mut font = [const { String::new() }; 4];
        for part in &mut font {
            *part = self.setting_argument(r"\mathalphabet")?;
        }
        self.write(dialect::alphabet(font.each_ref().map(String::as_str)));
        Ok(())
    }

    /// Only TeX knows the style while it reads, so a script gets the choice for text.
    fn choice(&mut self) -> Fallible<()> {
        let mut choices = Vec::new();
        for _ in 0..4 {
            choices.push(self.input.argument(r"\mathchoice")?);
        }
        let chosen = choices.swap_remove(usize::from(!self.display));
        if self.out.trim_end().ends_with(['^', '_']) {
            self.group(&chosen)
        } else {
            self.input.put_back(chosen)
        }
    }

    fn environment(&mut self) -> Fallible<()> {
        let name = self.setting_argument(r"\begin")?;
        let diagram = match name.as_str() {
            _ if dialect::is_transparent(&name) => return Ok(()),
            "mathpar" | "mathparpagebreakable" => return self.paragraph_of_rules(&name),
            "prooftree" => return self.proof_tree(),
            "tikzcd" => diagram::tikzcd(&mut self.input, self.macros, &self.diagram_settings)?,
            "CD" => diagram::amscd(&mut self.input)?,
            _ => return self.table(&name),
        };
        self.draw(&diagram)
    }

    fn draw(&mut self, diagram: &Diagram<'a>) -> Fallible<()> {
        self.input.spend(diagram.cost())?;
        let display = std::mem::replace(&mut self.display, false);
        let markup = diagram::draw(diagram, |tokens| {
            let tex = self.capture(|this| this.alone(tokens, Self::sequence))?;
            self.convert(&tex)
        })?;
        self.display = display;
        self.write_element(markup);
        Ok(())
    }

    fn read_tag(&mut self) -> Fallible<()> {
        let (open, close) = if self.input.star() { ("{", "}") } else { ("(", ")") };
        self.tag = [vec![open], self.input.argument(r"\tag")?, vec![close]].concat();
        Ok(())
    }

    /// Writes this row's tag, if it has one.
    fn write_tag(&mut self) -> Fallible<()> {
        let tag = std::mem::take(&mut self.tag);
        if tag.is_empty() {
            return Ok(());
        }
        self.write(r"\qquad");
        self.text_in(self.font, &tag)
    }
}

const MISPLACED_COLUMN: &str = r"`&` is inside braces or `\left`; `\&` prints one";

fn unbegun(name: &str) -> String {
    format!(r"`\end{{{name}}}` has no `\begin`")
}

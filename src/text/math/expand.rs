//! Expands a mission's macros, and respells what `math-core` lacks.

use super::dialect;
use super::{MAX_COLUMNS, MAX_DEPTH, MAX_TOKENS};
use crate::text::Macros;
use crate::text::macros::tokens;

/// The formula as the library should read it.
pub fn expand(tex: &str, display: bool, macros: &Macros) -> Result<String, String> {
    let mut expander = Expander {
        macros,
        display,
        unread: Vec::with_capacity(tex.len().min(MAX_TOKENS)),
        fuel: MAX_TOKENS,
        out: String::with_capacity(tex.len() + 16),
        depth: 0,
        table: Table::default(),
        outer_tables: Vec::new(),
    };
    expander.put_back(tokens(tex))?;
    expander.run()?;
    if expander.put_back_tag(None)? {
        expander.run()?;
    }
    let Expander { mut out, mut table, .. } = expander;
    table.end_cell(&mut out);
    // People also write rows and columns with no environment around them.
    let environment = match table {
        Table { widest: 1.., .. } => "aligned",
        Table { rows: 1.., .. } if display => "gather",
        _ => return Ok(out),
    };
    table.finish(&mut out);
    let (opener, closer) = dialect::environment(environment);
    Ok([opener, out, closer].concat())
}

struct Expander<'a> {
    macros: &'a Macros,
    display: bool,
    /// The next token is the last.
    unread: Vec<&'a str>,
    fuel: usize,
    out: String,
    /// How many braces and `\left`s are open.
    depth: usize,
    /// The innermost environment, or the formula itself.
    table: Table<'a>,
    outer_tables: Vec<Table<'a>>,
}

#[derive(Default)]
struct Table<'a> {
    /// The depth at which `&` and `\\` belong to it.
    depth: usize,
    /// How many `\\` it has had, how many `&` this row has had, and the most that any row has.
    rows: usize,
    column: usize,
    widest: usize,
    /// Where this cell starts in the output, and how many braces must be closed at its end.
    cell: usize,
    added_braces: usize,
    /// This row's `\tag`, which waits for the row's end.
    tag: Vec<&'a str>,
    /// Where each earlier tag starts in the output, and in which column.
    tags: Vec<(usize, usize)>,
}

impl Table<'_> {
    fn end_cell(&mut self, out: &mut String) {
        out.extend(std::iter::repeat_n('}', std::mem::take(&mut self.added_braces)));
    }

    /// Moves the tags to a column of their own, and drops a last `\\`, of which TeX makes no row.
    fn finish(&self, out: &mut String) {
        for &(start, column) in self.tags.iter().rev() {
            out.insert_str(start, &"&".repeat(self.widest - column + 1));
        }
        if let Some(rows) = out.trim_end().strip_suffix(r"\\") {
            out.truncate(rows.len());
        }
    }
}

impl<'a> Expander<'a> {
    fn run(&mut self) -> Result<(), String> {
        while let Some(token) = self.unread.pop() {
            let definition = || self.macros.get(token).or_else(|| dialect::definition(token));
            match token.starts_with('\\').then(definition).flatten() {
                Some(body) => self.call(token, body)?,
                None => self.primitive(token)?,
            }
        }
        Ok(())
    }

    fn put_back(&mut self, tokens: impl IntoIterator<Item = &'a str>) -> Result<(), String> {
        let start = self.unread.len();
        self.unread.extend(tokens.into_iter().take(self.fuel + 1));
        self.unread[start..].reverse();
        self.fuel = self.fuel.checked_sub(self.unread.len() - start).ok_or_else(|| {
            format!("the formula grows past {MAX_TOKENS} tokens: split it, or see if a macro calls itself")
        })?;
        Ok(())
    }

    fn skip_spaces(&mut self) {
        while self.unread.pop_if(|token| token.trim_ascii().is_empty()).is_some() {}
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.unread.pop_if(|token| *token == expected).is_some()
    }

    /// The next token, or what the next braces hold.
    fn argument(&mut self, command: &str) -> Result<Vec<&'a str>, String> {
        self.skip_spaces();
        match self.unread.pop() {
            Some("{") => self.until("}"),
            None | Some("}") => Err(format!("`{command}` lacks an argument")),
            Some(token) => Ok(vec![token]),
        }
    }

    fn until(&mut self, closer: &str) -> Result<Vec<&'a str>, String> {
        let (mut read, mut depth) = (Vec::new(), 0);
        while let Some(token) = self.unread.pop() {
            match token {
                _ if token == closer && depth == 0 => return Ok(read),
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
            read.push(token);
        }
        Err(format!("a `{closer}` is missing"))
    }

    fn call(&mut self, name: &str, body: &'a str) -> Result<(), String> {
        if !body.contains('#') {
            return self.put_back(tokens(body));
        }
        let parameter = |token: &str| token.strip_prefix('#')?.parse::<usize>().ok();
        let count = tokens(body).filter_map(parameter).max().unwrap_or(0);
        let arguments = (0..count).map(|_| self.argument(name)).collect::<Result<Vec<_>, _>>()?;
        self.put_back(tokens(body).flat_map(|token| {
            let argument = parameter(token).map(|number| &arguments[number - 1]);
            argument.into_iter().flatten().copied().chain(argument.is_none().then_some(token))
        }))
    }

    fn write(&mut self, token: &str) {
        self.out.push_str(token);
        // The library would read a following letter or `*` as part of the name.
        if token.len() > 1 && token.ends_with(|c: char| c.is_ascii_alphabetic()) {
            self.out.push(' ');
        }
    }

    fn primitive(&mut self, token: &'a str) -> Result<(), String> {
        match token {
            "{" | r"\left" if self.depth == MAX_DEPTH => {
                return Err(format!("braces nest more than {MAX_DEPTH} deep"));
            }
            "{" | r"\left" => self.depth += 1,
            "}" | r"\right" => self.depth = self.depth.saturating_sub(1),
            "&" => return self.new_column(),
            _ if !token.starts_with('\\') => {}
            "\\\n" | "\\\r" | "\\\t" | "\\" => return self.primitive(r"\ "),
            r"\\" => return self.new_row(),
            r"\begin" => return self.begin(),
            r"\end" => return self.end(),
            r"\mathop" => return self.operator(),
            r"\hline" | r"\hdashline" => self.table.cell = self.out.len() + token.len(),
            r"\linebreak" | r"\nolinebreak" if self.eat("[") => return self.until("]").map(drop),
            r"\linebreak" | r"\nolinebreak" => return Ok(()),
            // The library would let these reach past the end of their cell.
            _ if self.depth == self.table.depth && dialect::is_declaration(token) => {
                self.brace(self.out.len())
            }
            _ if self.depth == self.table.depth && dialect::is_infix(token) => self.brace(self.table.cell),
            r"\tag" => return self.read_tag(),
            r"\label" => return self.argument(token).map(drop),
            r"\operatorname" if self.eat("*") => return self.primitive(r"\operatornamewithlimits"),
            r"\hspace" => drop(self.eat("*")),
            r"\text" | r"\textrm" | r"\textit" | r"\textbf" | r"\textsf" | r"\texttt" | r"\emph" => {
                return self.text(token);
            }
            _ => dialect::refusal(token).map_or(Ok(()), Err)?,
        }
        self.write(token);
        Ok(())
    }

    fn brace(&mut self, from: usize) {
        self.out.insert(from, '{');
        self.table.added_braces += 1;
    }

    fn start_cell(&mut self, separator: &str) {
        self.table.end_cell(&mut self.out);
        self.out.push_str(separator);
        self.table.cell = self.out.len();
    }

    fn new_column(&mut self) -> Result<(), String> {
        if self.depth != self.table.depth {
            return Err(r"`&` is inside braces or `\left`; `\&` prints one".into());
        }
        self.start_cell("&");
        self.table.column += 1;
        self.table.widest = self.table.widest.max(self.table.column);
        match self.table.widest < MAX_COLUMNS {
            true => Ok(()),
            false => Err(format!("a row has more than {MAX_COLUMNS} columns")),
        }
    }

    fn new_row(&mut self) -> Result<(), String> {
        if self.depth != self.table.depth {
            return self.primitive(r"\ ");
        }
        if self.put_back_tag(Some(r"\\"))? {
            return Ok(());
        }
        (self.table.rows, self.table.column) = (self.table.rows + 1, 0);
        self.eat("*");
        if self.eat("[") {
            let gap = self.until("]")?;
            if !dialect::is_length(&gap.concat()) {
                self.put_back(["["].into_iter().chain(gap).chain(["]"]))?;
            }
        }
        self.start_cell(r"\\");
        Ok(())
    }

    fn begin(&mut self) -> Result<(), String> {
        let name = self.argument(r"\begin")?.concat();
        if dialect::counts_its_columns(&name) {
            self.argument(&name)?;
        }
        let (mut opener, _) = dialect::environment(&name);
        if opener.ends_with("array}") {
            opener = format!("{opener}{{{}}}", self.argument(&name)?.concat().replace("@{}", ""));
        }
        if !opener.is_empty() {
            let table = Table { depth: self.depth, ..Table::default() };
            self.outer_tables.push(std::mem::replace(&mut self.table, table));
            self.start_cell(&opener);
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), String> {
        if self.put_back_tag(Some(r"\end"))? {
            return Ok(());
        }
        let (_, closer) = dialect::environment(&self.argument(r"\end")?.concat());
        if !closer.is_empty() {
            let outer = self.outer_tables.pop().ok_or(r"an `\end` has no `\begin`")?;
            self.table.end_cell(&mut self.out);
            std::mem::replace(&mut self.table, outer).finish(&mut self.out);
            self.out.push_str(&closer);
        }
        Ok(())
    }

    fn read_tag(&mut self) -> Result<(), String> {
        let (open, close) = if self.eat("*") { ("{", "}") } else { ("(", ")") };
        let tag = self.argument(r"\tag")?;
        self.table.tag.extend([r"\qquad", r"\text", "{", open].into_iter().chain(tag).chain([close, "}"]));
        Ok(())
    }

    /// If this row has a tag, arranges to read it next, and then the row's end again.
    fn put_back_tag(&mut self, end: Option<&'a str>) -> Result<bool, String> {
        let tag = std::mem::take(&mut self.table.tag);
        if tag.is_empty() {
            return Ok(false);
        }
        self.table.end_cell(&mut self.out);
        self.table.tags.push((self.out.len(), self.table.column));
        self.put_back(tag.into_iter().chain(end)).map(|()| true)
    }

    /// The library's `\mathop` only adds space, so scripts and limits go inside it.
    fn operator(&mut self) -> Result<(), String> {
        let group = |tokens: &[&'a str]| [&["{"], tokens, &["}"]].concat();
        let (mut operator, mut scripts) = (group(&self.argument(r"\mathop")?), Vec::new());
        let mut limits = self.display;
        for _ in 0..4 {
            self.skip_spaces();
            let is_suffix = |token: &mut &str| matches!(*token, "_" | "^" | r"\limits" | r"\nolimits");
            match self.unread.pop_if(is_suffix) {
                None => break,
                Some(sign @ ("_" | "^")) if limits => {
                    let set = if sign == "_" { r"\underset" } else { r"\overset" };
                    operator = group(&[vec![set], group(&self.script(sign)?), operator].concat());
                }
                Some(sign @ ("_" | "^")) => scripts.extend([vec![sign], group(&self.script(sign)?)].concat()),
                Some(switch) => limits = switch == r"\limits",
            }
        }
        self.write(r"\mathop");
        self.put_back(group(&[operator, scripts].concat()))
    }

    /// A script may be a command with its arguments, as in `_\mathcal{O}`.
    fn script(&mut self, sign: &str) -> Result<Vec<&'a str>, String> {
        self.skip_spaces();
        let is_command = self.unread.last().is_some_and(|token| token.starts_with('\\'));
        let mut script = self.argument(sign)?;
        let takes_one = is_command && dialect::takes_an_argument(script[0]);
        if takes_one {
            self.skip_spaces();
        }
        while is_command && (self.unread.last() == Some(&"{") || (takes_one && script.len() == 1)) {
            script.extend(["{"].into_iter().chain(self.argument(sign)?).chain(["}"]));
        }
        Ok(script)
    }

    /// The library has no maths inside text, so `\text{if $x$ is}` becomes `{\text{if }x\text{ is}}`.
    fn text(&mut self, command: &'a str) -> Result<(), String> {
        let argument = self.argument(command)?;
        let is_dollar = |token: &&str| matches!(*token, "$" | r"\(" | r"\)");
        if !argument.iter().any(is_dollar) {
            self.write(command);
            return self.put_back(["{"].into_iter().chain(argument).chain(["}"]));
        }
        let mut parts = vec!["{"];
        for (index, part) in argument.split(is_dollar).enumerate().filter(|(_, part)| !part.is_empty()) {
            parts.extend((index % 2 == 0).then_some(command));
            parts.extend(["{"].iter().chain(part).chain(&["}"]));
        }
        parts.push("}");
        self.put_back(parts)
    }
}

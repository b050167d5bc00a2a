//! Expands a mission's macros, and respells what `math-core` lacks.

use super::dialect;
use super::{MAX_COLUMNS, MAX_DEPTH, MAX_TOKENS};
use crate::text::Macros;
use crate::text::macros::tokens;

/// The formula as the library should read it.
pub fn expand(tex: &str, display: bool, macros: &Macros) -> Result<String, String> {
    let mut expander = Expander {
        macros,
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
    let Expander { mut out, table, .. } = expander;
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
    /// This row's `\tag`, which waits for the row's end.
    tag: Vec<&'a str>,
    /// Where each earlier tag starts in the output, and in which column.
    tags: Vec<(usize, usize)>,
}

impl Table<'_> {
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
            "&" => self.new_column()?,
            _ if !token.starts_with('\\') => {}
            "\\\n" | "\\\r" | "\\\t" | "\\" => return self.primitive(r"\ "),
            r"\\" => return self.new_row(),
            r"\begin" => return self.begin(),
            r"\end" => return self.end(),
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

    fn new_column(&mut self) -> Result<(), String> {
        if self.depth != self.table.depth {
            return Err(r"`&` is inside braces or `\left`; `\&` prints one".into());
        }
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
        self.write(r"\\");
        Ok(())
    }

    fn begin(&mut self) -> Result<(), String> {
        let name = self.argument(r"\begin")?.concat();
        if dialect::counts_its_columns(&name) {
            self.argument(&name)?;
        }
        let (opener, _) = dialect::environment(&name);
        if !opener.is_empty() {
            let table = Table { depth: self.depth, ..Table::default() };
            self.outer_tables.push(std::mem::replace(&mut self.table, table));
            self.out.push_str(&opener);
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
        self.table.tags.push((self.out.len(), self.table.column));
        self.put_back(tag.into_iter().chain(end)).map(|()| true)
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

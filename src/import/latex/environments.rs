//! Statements, proofs and the other environments of running text.

use std::mem;

use super::document::{Anchor, Block, Link, Marks, Proof, Statement};
use super::expand::Environment;
use super::formula::{self, Closer};
use super::piece::{Piece, split_outside_braces, tokens, without_comments};
use super::reader::{Reader, Until};
use super::{Fallible, vocabulary};
use crate::import::markdown::{Gap, Markdown, Style};
use crate::import::outline::squeeze;

impl Reader<'_> {
    /// The form of claim that an environment makes. A class may provide the usual ones undeclared.
    pub fn form_of(&self, name: &str) -> Option<String> {
        match self.tex.environments.get(name).map(|environment| &**environment) {
            Some(Environment::Statement { form }) => Some(form.clone()),
            Some(_) => None,
            None => vocabulary::standard_form(&name.trim_end_matches('*').to_lowercase()).map(Into::into),
        }
    }

    pub fn environment(&mut self, name: &str) -> Fallible<()> {
        if let Some(form) = self.form_of(name) {
            let title = self.tex.input.optional()?;
            return self.statement(name, form, title);
        }
        match self.tex.environments.get(name).cloned().as_deref() {
            Some(&Environment::Proof { titled }) => return self.proof(name, titled),
            Some(_) => return self.flow(Until::End(name)),
            None => {}
        }
        match name.trim_end_matches('*') {
            "proof" => self.proof(name, false),
            "document" => self.body(),
            "restatable" => {
                let (title, kind) = (self.tex.input.optional()?, self.tex.name_argument()?);
                self.tex.input.argument()?;
                self.statement(name, self.form_of(&kind).unwrap_or_else(|| "theorem".into()), title)
            }
            "enumerate" | "itemize" | "description" | "compactenum" | "compactitem" | "inparaenum" => {
                self.list(name)
            }
            "quote" | "quotation" | "verse" | "displayquote" => self.quotation(name),
            "thebibliography" => self.the_bibliography(),
            "tabular" | "longtable" | "tabularx" => self.table(name),
            "verbatim" | "Verbatim" | "lstlisting" | "minted" | "alltt" => {
                if name == "minted" {
                    self.tex.input.skip_arguments("[{")?;
                }
                let text = self.tex.verbatim(name)?;
                self.out.fence("text", &text);
                Ok(())
            }
            base if formula::is_environment(base) => self.formula(Closer::End(name)),
            base if vocabulary::is_drawing(base) => {
                self.count_unconverted(name);
                let source = format!("\\begin{{{name}}}{}\\end{{{name}}}", self.tex.verbatim(name)?);
                self.show_source(&source);
                Ok(())
            }
            base => self.container(name, vocabulary::container(base)),
        }
    }

    fn body(&mut self) -> Fallible<()> {
        let is_subfile = mem::replace(&mut self.has_begun, true);
        self.flow(Until::End("document"))?;
        self.has_begun = is_subfile;
        if is_subfile {
            self.tex.input.end_file()
        } else {
            self.tex.input.abandon()
        }
        Ok(())
    }

    /// An environment that only places its text. One that is not known shows its name.
    fn container(&mut self, name: &str, arguments: Option<&str>) -> Fallible<()> {
        let outer = self.anchor.clone();
        if arguments.is_none() || vocabulary::is_numbered(name) {
            self.anchor = Anchor::Inside(self.block);
        }
        self.tex.input.skip_arguments(arguments.unwrap_or_default())?;
        self.show_if_unknown("begin", name, arguments);
        let section = self.section();
        self.flow(Until::End(name))?;
        self.show_if_unknown("end", name, arguments);
        if arguments.is_none() {
            self.count_unconverted(name);
        }
        if section == self.section() {
            self.anchor = outer;
        }
        Ok(())
    }

    fn show_if_unknown(&mut self, command: &str, name: &str, arguments: Option<&str>) {
        self.out.gap(Gap::Paragraph);
        if arguments.is_none() {
            self.out.code(&format!("\\{command}{{{name}}}"));
            self.out.gap(Gap::Paragraph);
        }
    }

    fn quotation(&mut self, name: &str) -> Fallible<()> {
        self.out.gap(Gap::Paragraph);
        let depth = self.out.enter("> ");
        self.flow(Until::End(name))?;
        self.out.leave(depth);
        self.out.gap(Gap::Paragraph);
        Ok(())
    }

    /// Shows LaTeX as it is written. What it refers to still counts.
    pub fn show_source(&mut self, source: &str) {
        for (at, token) in
            tokens(source).filter(|(_, token)| token.strip_prefix('\\').is_some_and(vocabulary::is_reference))
        {
            let argument = source[at + token.len()..].strip_prefix('{');
            let label = argument.and_then(|rest| Some(&rest[..rest.find(['{', '}'])?]));
            if let Some(label) = label.filter(|_| token != "\\eqref") {
                self.marks.refs.push(self.reference(&squeeze(label)));
            }
        }
        self.out.fence("latex", source);
    }

    /// Reads an environment into a text of its own, and leaves a hole where it stood.
    fn block(
        &mut self,
        name: &str,
        block: Block,
        title: Option<Piece>,
    ) -> Fallible<(Option<String>, String, Marks)> {
        let opener = self.tex.input.place.clone();
        let anchor = if let Block::Proof(_) = block { Anchor::Inside(block) } else { Anchor::Block(block) };
        let outer = (mem::replace(&mut self.block, block), mem::replace(&mut self.anchor, anchor));
        let (marks, lists) = (mem::take(&mut self.marks), mem::take(&mut self.lists));
        let title = title.map(|title| self.title_of(title)).transpose()?.filter(|title| !title.is_empty());
        self.tex.input.place = opener;
        let body = self.aside(Markdown::default(), |reader| reader.flow(Until::End(name)))?;
        ((self.block, self.anchor), self.lists) = (outer, lists);
        let hole = match block {
            Block::Statement(statement) => self.link(Link::Statement(statement)),
            Block::Proof(proof) | Block::Section(proof) => self.link(Link::Proof(proof)),
        };
        self.out.block(&hole);
        Ok((title, body, mem::replace(&mut self.marks, marks)))
    }

    fn statement(&mut self, name: &str, form: String, title: Option<Piece>) -> Fallible<()> {
        let at = self.document.statements.len();
        self.document.statements.push(Statement {
            form,
            title: None,
            body: String::new(),
            marks: Marks::default(),
            section: self.section(),
            inside: if let Block::Proof(proof) = self.block { Some(proof) } else { None },
            place: self.tex.input.place.clone(),
        });
        self.last_statement = Some(at);
        let read = self.block(name, Block::Statement(at), title)?;
        let statement = &mut self.document.statements[at];
        (statement.title, statement.body, statement.marks) = read;
        self.last_statement = Some(at);
        Ok(())
    }

    fn proof(&mut self, name: &str, titled: bool) -> Fallible<()> {
        let title = if titled { Some(self.tex.input.argument()?) } else { self.tex.input.optional()? };
        let follows = self.last_statement;
        let titled_after = match &title {
            Some(title) => {
                subject_of(&self.tex.expand_plain_macros(title)?).map(|label| self.reference(&label))
            }
            None => None,
        };
        if let Block::Proof(outer) = self.block
            && self.document.proofs[outer].follows == follows
            && titled_after.is_none()
        {
            return self.step(name, title);
        }
        let at = self.document.proofs.len();
        self.document.proofs.push(Proof {
            title: None,
            titled_after,
            follows,
            body: String::new(),
            marks: Marks::default(),
            section: self.section(),
            place: self.tex.input.place.clone(),
        });
        let read = self.block(name, Block::Proof(at), title)?;
        let proof = &mut self.document.proofs[at];
        (proof.title, proof.body, proof.marks) = read;
        self.last_statement = follows;
        Ok(())
    }

    /// A proof inside a proof, with no statement of its own. What it is marked says nothing of the whole.
    fn step(&mut self, name: &str, title: Option<Piece>) -> Fallible<()> {
        let (opener, style) = (self.tex.input.place.clone(), self.out.style);
        let whole = (self.marks.leanok, self.marks.mathlibok, self.marks.proves.clone());
        self.out.gap(Gap::Paragraph);
        self.out.style = Style { italic: true, ..style };
        self.flow_piece(title.unwrap_or_else(|| Piece::new("Proof")))?;
        self.out.text(". ");
        (self.tex.input.place, self.out.style) = (opener, style);
        self.flow(Until::End(name))?;
        self.out.gap(Gap::Paragraph);
        (self.marks.leanok, self.marks.mathlibok, self.marks.proves) = whole;
        Ok(())
    }

    fn table(&mut self, name: &str) -> Fallible<()> {
        self.tex.input.skip_arguments(if matches!(name, "tabularx" | "tabular*") { "{[{" } else { "[{" })?;
        let source = without_comments(&self.tex.verbatim_nested(name)?);
        if source.contains("\\begin{") || source.contains("\\multi") {
            self.count_unconverted(name);
            self.show_source(&format!("\\begin{{{name}}}{source}\\end{{{name}}}"));
            return Ok(());
        }
        let mut rows: Vec<Vec<String>> = vec![];
        for row in split_outside_braces(&source, "\\\\") {
            let cells = split_outside_braces(row, "&").into_iter();
            let cells =
                cells.map(|cell| Ok(squeeze(&self.markdown_of(Piece::new(cell))?.replace("\\\n", " "))));
            rows.push(cells.collect::<Fallible<_>>()?);
        }
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if let Some(head) = rows.first_mut() {
            head.resize(width, String::new());
            rows.insert(1, vec!["---".into(); width]);
        }
        let lines: Vec<String> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
        self.out.block(&lines.join("\n"));
        Ok(())
    }
}

/// The label in a title such as `Proof of Theorem~\ref{main}`, but not `Proof using Lemma~\ref{tool}`.
fn subject_of(title: &str) -> Option<String> {
    let is_reference = |token: &str| token.strip_prefix('\\').is_some_and(vocabulary::is_reference);
    let (at, command) = tokens(title).find(|(_, token)| is_reference(token))?;
    let before = title[..at].to_lowercase();
    let mut words = before.rsplit(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let joint = words.find(|word| vocabulary::standard_form(word.trim_end_matches('s')).is_none());
    let label = title[at + command.len()..].trim_start_matches(['*', ' ']).strip_prefix('{')?;
    let label = label.split(['}', ',']).next()?;
    matches!(joint, None | Some("of" | "for" | "proof" | "de" | "du" | "von" | "des")).then(|| squeeze(label))
}

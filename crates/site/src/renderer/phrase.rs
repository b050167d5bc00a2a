//! Phrases as markup, and as plain text.

use cairn_typeset::escape;
use cairn_view::pages::Link;
use cairn_view::{Phrase, Span, Stretch, Text, abridged};

use super::{CONTEXT, Renderer};
use crate::html::{Html, TO_ROOT};

impl Renderer<'_, '_> {
    pub fn html(&self, phrase: &Phrase) -> Html {
        let mut markup = String::new();
        self.push_phrase(&mut markup, phrase);
        Html::trusted(&markup)
    }

    pub fn all(&self, phrases: &[Phrase]) -> Vec<Html> {
        phrases.iter().map(|phrase| self.html(phrase)).collect()
    }

    pub fn text(&self, text: &Text) -> Html {
        Html::trusted(&self.typeset(text))
    }

    /// A link with its badge.
    pub fn link(&self, link: &Link) -> Html {
        let mut markup = String::new();
        self.push_link(&mut markup, link);
        Html::trusted(&markup)
    }

    /// A link in running text. There is no room for a claim's standing, so that is in its colour and its tooltip.
    pub fn mention(&self, link: &Link) -> String {
        let href = escape(&self.href_of(&link.path));
        let title = self.typeset(&link.title);
        match link.tone {
            Some(tone) => {
                let badge = escape(&link.badge.to_string());
                format!(
                    r#"<a class="mention claim {}" href="{href}" title="{badge}">{title}</a>"#,
                    tone.class()
                )
            }
            None => format!(r#"<a href="{href}">{title}</a>"#),
        }
    }

    /// For a page's title, a feed or a script.
    pub fn plain(&self, phrase: &Phrase) -> String {
        let plain = |span: &Span| match span {
            Span::Text(text) => self.plain_text(text),
            other => other.to_string(),
        };
        phrase.spans().iter().map(plain).collect()
    }

    pub fn plain_text(&self, text: &Text) -> String {
        self.site.typesetter.plain(&text.source, &text.macros)
    }

    fn typeset(&self, text: &Text) -> String {
        self.site.typesetter.line(&text.source, &text.macros).markup
    }

    fn push_phrase(&self, out: &mut String, phrase: &Phrase) {
        for span in phrase.spans() {
            self.push_span(out, span);
        }
    }

    fn push_span(&self, out: &mut String, span: &Span) {
        match span {
            Span::Words(words) => out.push_str(&escape(words)),
            Span::Name(code) | Span::Code(code) => out.extend(["<code>", &escape(code), "</code>"]),
            Span::Standing(tone) => {
                out.extend([
                    r#"<span class="standing "#,
                    tone.class(),
                    r#"">"#,
                    &span.to_string(),
                    "</span>",
                ]);
            }
            Span::State(words, tone) => {
                out.extend([r#"<span class="state "#, tone.class(), r#"">"#, &escape(words), "</span>"]);
            }
            Span::Variable(name) => out.extend(["<var>", &escape(name), "</var>"]),
            Span::Exponent(exponent) => out.extend(["<sup>", &escape(exponent), "</sup>"]),
            Span::Aside(phrase) => {
                out.push_str(r#"<span class="meta">"#);
                self.push_phrase(out, phrase);
                out.push_str("</span>");
            }
            Span::Text(text) => out.push_str(&self.typeset(text)),
            Span::Citing(text, files) => self.push_citing(out, text, files),
            Span::Difference(stretches) => push_difference(out, stretches),
            Span::Break => out.push_str("<br>"),
            Span::Record(link) => self.push_link(out, link),
            Span::Mention(link) => out.push_str(&self.mention(link)),
            Span::Link { path, label } => {
                out.extend([r#"<a href=""#, &escape(&self.href(path)), r#"">"#]);
                self.push_phrase(out, label);
                out.push_str("</a>");
            }
            Span::Download { path, name } => {
                let file = escape(name.rsplit('/').next().unwrap_or(name));
                out.extend([
                    r#"<a href=""#,
                    TO_ROOT,
                    &escape(path),
                    r#"" download=""#,
                    &file,
                    r#"">"#,
                    &escape(name),
                    "</a>",
                ]);
            }
        }
    }

    fn push_link(&self, out: &mut String, link: &Link) {
        let class = if link.tone.is_some() { "ref claim" } else { "ref" };
        out.extend([r#"<a class=""#, class, r#"" href=""#, &escape(&self.href_of(&link.path)), r#"">"#]);
        out.extend([&self.typeset(&link.title), "</a> "]);
        self.push_phrase(out, &link.badge);
    }
}

fn push_difference(out: &mut String, stretches: &[Stretch]) {
    out.push_str("<pre>");
    for stretch in stretches {
        match stretch {
            Stretch::Same(text) => out.push_str(&escape(&abridged(text, CONTEXT))),
            Stretch::Removed(text) => out.extend(["<del>", &escape(text), "</del>"]),
            Stretch::Added(text) => out.extend(["<ins>", &escape(text), "</ins>"]),
        }
    }
    out.push_str("</pre>");
}

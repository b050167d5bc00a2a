//! A mission's macros.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

/// Definitions by name, such as `\R` and `\mathbb{R}`. A clone is cheap.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Macros(Arc<BTreeMap<String, String>>);

impl Macros {
    /// Adds or replaces a macro. It takes as many arguments as the highest of `#1` to `#9` in its body.
    pub fn define(&mut self, name: &str, body: &str) -> Result<(), String> {
        if !name.starts_with('\\') || name.len() == 1 || first_token(name) != name {
            return Err(format!("`{name}` cannot name a macro: write a backslash and letters, as in `\\R`"));
        }
        let mut depth = 0usize;
        for token in tokens(body) {
            match token {
                "{" => depth += 1,
                "}" => depth = depth.checked_sub(1).ok_or(format!("`{name}` has a `}}` with no `{{`"))?,
                "#" => return Err(format!("`{name}` has a `#` that is not `#1` to `#9`; `\\#` prints one")),
                "\\" => return Err(format!("`{name}` ends with a lone backslash")),
                _ => {}
            }
        }
        if depth > 0 {
            return Err(format!("`{name}` has a `{{` with no `}}`"));
        }
        Arc::make_mut(&mut self.0).insert(name.to_owned(), body.to_owned());
        Ok(())
    }

    /// The macros that the texts call, directly or not.
    ///
    /// This is part of the format, so it knows nothing of Markdown: reading from the left, a call is a
    /// backslash with all the ASCII letters after it or, if there are none, with the next character.
    pub fn called_by<'a>(&'a self, texts: &[&str]) -> BTreeMap<&'a str, &'a str> {
        let mut called = BTreeMap::new();
        let mut unread = if self.0.is_empty() { Vec::new() } else { texts.to_vec() };
        while let Some(mut text) = unread.pop() {
            while let Some(at) = memchr::memchr(b'\\', text.as_bytes()) {
                let call = first_token(&text[at..]);
                text = &text[at + call.len()..];
                if let Some((name, body)) = self.0.get_key_value(call)
                    && called.insert(name.as_str(), body.as_str()).is_none()
                {
                    unread.push(body);
                }
            }
        }
        called
    }

    /// Names and definitions, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, body)| (name.as_str(), body.as_str()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        // Callers ask about every token, and most are no command.
        name.starts_with('\\').then(|| self.0.get(name)).flatten().map(String::as_str)
    }

    /// Of two that exist at once, this is equal only if their definitions are. A clone keeps it.
    pub fn identity(&self) -> usize {
        if self.0.is_empty() { 0 } else { Arc::as_ptr(&self.0).addr() }
    }
}

/// TeX's tokens: control sequences, parameters and single characters. Comments are left out.
pub fn tokens(mut tex: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        while tex.starts_with('%') {
            tex = tex.split_once('\n').map_or("", |(_, rest)| rest);
        }
        let token;
        (token, tex) = tex.split_at(first_token(tex).len());
        (!token.is_empty()).then_some(token)
    })
}

fn first_token(tex: &str) -> &str {
    let end = match tex.as_bytes() {
        [b'\\', rest @ ..] => match rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count() {
            0 => 2,
            letters => 1 + letters,
        },
        [b'#', b'1'..=b'9', ..] => 2,
        _ => 1,
    };
    &tex[..tex.ceil_char_boundary(end)]
}

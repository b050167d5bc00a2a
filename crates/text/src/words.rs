//! Search terms. `words` in `templates/cairn.js` does the same to a query.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The runs of letters and digits in a text, in lower case and without accents, and its mathematical symbols.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let mut found = Vec::new();
    each_word(text, |word| found.push(word.to_owned()));
    found.into_iter()
}

/// Visits what [`words`] returns, without an allocation for each.
pub fn each_word(text: &str, mut visit: impl FnMut(&str)) {
    let mut word = String::new();
    let mut rest = text;
    while let Some(typed) = rest.chars().next() {
        if word.is_empty()
            && let Some((ready, after)) = ready_word(rest)
        {
            visit(ready);
            rest = after;
            continue;
        }
        rest = &rest[typed.len_utf8()..];
        if typed.is_ascii_alphanumeric() {
            word.push(typed.to_ascii_lowercase());
        } else if typed.is_ascii() {
            end(&mut word, &mut visit);
        } else {
            for letter in typed.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_combining_mark(c)) {
                match respelt(letter) {
                    Some(plain) => word.push_str(plain),
                    None if is_a_word_alone(letter) => {
                        end(&mut word, &mut visit);
                        word.push(letter);
                        end(&mut word, &mut visit);
                    }
                    None if !letter.is_alphanumeric() => end(&mut word, &mut visit),
                    None => word.push(letter),
                }
            }
        }
    }
    end(&mut word, &mut visit);
}

/// Most words need no change. This is such a word, if the text starts with one, and what follows it.
fn ready_word(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()).count();
    let is_whole =
        text.as_bytes().get(length).is_none_or(|next| next.is_ascii() && !next.is_ascii_uppercase());
    (length > 0 && is_whole).then(|| text.split_at(length))
}

fn end(word: &mut String, visit: &mut impl FnMut(&str)) {
    if !word.is_empty() {
        visit(word);
        word.clear();
    }
}

/// Letters that Unicode does not decompose.
fn respelt(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ł' => "l",
        'ø' => "o",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ς' => "σ",
        _ => return None,
    })
}

/// Chinese and Japanese put no spaces between words, nor do formulas around an arrow or an operator.
fn is_a_word_alone(letter: char) -> bool {
    match letter {
        '\u{3040}'..='\u{9fff}' => letter.is_alphanumeric(),
        // It is typed as a hyphen, which is no word.
        '−' => false,
        _ => matches!(letter, '×' | '±' | '\u{2190}'..='\u{22ff}' | '\u{2a00}'..='\u{2aff}'),
    }
}

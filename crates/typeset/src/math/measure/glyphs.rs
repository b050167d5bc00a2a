//! The sizes of single characters, in ems of the theme's font, New Computer Modern Math.

use super::Size;

pub const FENCES: [char; 16] =
    ['(', ')', '[', ']', '{', '}', '|', '‖', '⟨', '⟩', '⌊', '⌋', '⌈', '⌉', '⟦', '⟧'];

pub fn is_large(sign: char) -> bool {
    matches!(sign, '∏'..='∑' | '∫'..='∳' | '⋀'..='⋃' | '⨀'..='⨉')
}

/// The space that an operator has on each side, unless its element says otherwise.
pub fn spaces(operator: char) -> (f32, f32) {
    match operator {
        ',' | ';' => (0.0, 0.167),
        '′'..='‷' | '!' | '/' | '¬' | '∀' | '∃' | '∇' | '∂' => (0.0, 0.0),
        _ if FENCES.contains(&operator) => (0.0, 0.0),
        _ if is_large(operator) => (0.19, 0.19),
        '×' | '⋅' | '∘' | '∗' | '⊗' | '⋆' => (0.19, 0.19),
        '+' | '−' | '±' | '∓' | '÷' | '∧' | '∨' | '∩' | '∪' | '⊕' | '⊔' | '⊓' | '∖' => {
            (0.222, 0.222)
        }
        _ => (0.278, 0.278),
    }
}

/// In hundredths of an em, from the space to the tilde.
#[rustfmt::skip]
const UPRIGHT: [u8; 95] = [
    33, 28, 37, 83, 50, 83, 78, 28, 39, 39, 50, 78, 28, 33, 28, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50, 28, 28,
    78, 78, 78, 47, 78, 75, 71, 72, 76, 68, 65, 78, 75, 36, 51, 78, 62, 92, 75, 78, 68, 78, 74, 56, 72, 75, 75, 103,
    75, 75, 61, 28, 50, 28, 56, 33, 50, 50, 56, 44, 56, 44, 31, 50, 56, 28, 31, 53, 28, 83, 56, 50, 56, 53, 39, 39,
    39, 56, 53, 72, 53, 53, 44, 50, 28, 50, 56,
];

/// The same from A to Z and from a to z, with the italic correction.
#[rustfmt::skip]
const ITALIC: [[u8; 26]; 2] = [
    [75, 78, 79, 83, 79, 78, 79, 91, 52, 66, 92, 68, 107, 91, 77, 78, 79, 78, 67, 73, 79, 80, 108, 88, 79, 75],
    [53, 44, 46, 54, 47, 58, 50, 58, 34, 42, 54, 30, 88, 60, 50, 52, 48, 46, 47, 36, 57, 50, 72, 57, 52, 50],
];

pub fn glyph(character: char, is_italic: bool) -> Size {
    let code = character as usize;
    let hundredths = match character {
        'A'..='Z' if is_italic => ITALIC[0][code - 'A' as usize],
        'a'..='z' if is_italic => ITALIC[1][code - 'a' as usize],
        ' '..='~' => UPRIGHT[code - ' ' as usize],
        '\u{300}'..='\u{36f}'
        | '\u{2061}'..='\u{2064}'
        | '\u{20d0}'..='\u{20ff}'
        | '\u{fe00}'..='\u{fe0f}' => 0,
        '\u{a0}' | '′' | '⋅' | '∣' | '⋮' | '\u{2009}' => 31,
        '‖' | '⟨' | '⟩' | '⌊' | '⌋' | '⌈' | '⌉' | '∘' | 'ℓ' => 42,
        '∙' | '∗' | '⋆' | '∖' | '∂' | '″' | 'α'..='ϵ' | 'à'..='ž' => 55,
        '∈' | '∧' | '∨' | '∩' | '∪' | '∀' | '∃' | '⊢' => 66,
        '⟵'..='⟿' => 148,
        '←'..='⇿' | '∞' | '\u{2003}' | '\u{2e80}'..='\u{d7ff}' => 100,
        // The bold, script, fraktur and other alphabets: each has its capitals, and then its small letters.
        '𝐀'..='𝚣' if (code - '𝐀' as usize) % 52 >= 26 => 54,
        sign if is_large(sign) => 100,
        _ => 79,
    };
    let is_small = matches!(character, 'a' | 'c' | 'e' | 'g' | 'm'..='s' | 'u'..='z' | '.' | ',')
        || matches!(
            character,
            'α' | 'γ' | 'ε' | 'η' | 'ι' | 'κ' | 'μ' | 'ν' | 'π' | 'ρ' | 'σ'..='υ' | 'χ' | 'ω'
        );
    let descends = matches!(character, 'f' | 'g' | 'j' | 'p' | 'q' | 'y' | 'Q' | ',' | ';' | '/')
        || matches!(character, 'β' | 'γ' | 'ζ' | 'η' | 'μ' | 'ξ' | 'ρ' | 'φ' | 'ϕ' | 'χ' | 'ψ')
        || FENCES.contains(&character);
    Size {
        width: f32::from(hundredths) / 100.0,
        ascent: if is_small { 0.45 } else { 0.71 },
        descent: if descends || is_large(character) { 0.23 } else { 0.01 },
    }
}

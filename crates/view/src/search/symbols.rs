//! The symbols that a reader sees for TeX's commands, and may paste into a search.

use std::sync::LazyLock;

use foldhash::HashMap;

/// Each symbol with its commands, the usual one first.
const TABLE: &str = "\
    α alpha,β beta,γ gamma,δ delta,ϵ epsilon,ε varepsilon,ζ zeta,η eta,θ theta,ϑ vartheta,ι iota,κ kappa,λ lambda,\
    μ mu,ν nu,ξ xi,π pi,ϖ varpi,ρ rho,ϱ varrho,σ sigma,τ tau,υ upsilon,ϕ phi,φ varphi,χ chi,ψ psi,ω omega,\
    Γ Gamma,Δ Delta,Θ Theta,Λ Lambda,Ξ Xi,Π Pi,Σ Sigma,Υ Upsilon,Φ Phi,Ψ Psi,Ω Omega,ℓ ell,ℵ aleph,ℏ hbar,\
    ⊗ otimes bigotimes,⊕ oplus bigoplus,⊙ odot,⊠ boxtimes,× times,⋊ rtimes,⋉ ltimes,± pm,∓ mp,∘ circ,⋅ cdot,∗ ast,\
    ⋆ star,∑ sum,∏ prod,∐ coprod,∫ int,∮ oint,∂ partial,∇ nabla,∞ infty,∅ emptyset varnothing,∀ forall,∃ exists,\
    ∧ wedge land bigwedge,∨ vee lor bigvee,∩ cap bigcap,∪ cup bigcup,⊔ sqcup bigsqcup,∖ setminus smallsetminus,\
    ∈ in,∉ notin,∋ ni,⊂ subset,⊆ subseteq,⊊ subsetneq,⊃ supset,⊇ supseteq,≤ leq le leqslant,≥ geq ge geqslant,\
    ≠ neq ne,≪ ll,≫ gg,≲ lesssim,≳ gtrsim,≺ prec,⪯ preceq,≡ equiv,∼ sim,≃ simeq,≅ cong,≈ approx,≍ asymp,\
    ∝ propto,∣ mid,∤ nmid,∥ parallel,⊥ perp bot,⊤ top,⊢ vdash,⊨ models,⊲ triangleleft lhd,≔ coloneqq,\
    → to rightarrow longrightarrow,← leftarrow gets,↔ leftrightarrow,↦ mapsto longmapsto,↪ hookrightarrow,\
    ↠ twoheadrightarrow,⇒ Rightarrow implies,⇔ Leftrightarrow iff,⟨ langle,⟩ rangle,⌊ lfloor,⌋ rfloor,⌈ lceil,\
    ⌉ rceil,… dots ldots,⋯ cdots";

struct Symbols {
    by_command: HashMap<&'static str, &'static str>,
    /// By the symbol as a search word, which is in lower case and has no accent.
    by_word: HashMap<String, &'static str>,
}

static SYMBOLS: LazyLock<Symbols> = LazyLock::new(|| {
    let mut symbols = Symbols { by_command: HashMap::default(), by_word: HashMap::default() };
    for (symbol, commands) in TABLE.split(',').filter_map(|row| row.split_once(' ')) {
        for command in commands.split(' ') {
            symbols.by_command.insert(command, symbol);
            for word in cairn_text::words(symbol) {
                symbols.by_word.entry(word).or_insert(command);
            }
        }
    }
    symbols
});

/// `⊗` for `\otimes`.
pub fn symbol_of(command: &str) -> Option<&'static str> {
    SYMBOLS.by_command.get(command.strip_prefix('\\')?).copied()
}

/// `otimes` for the word `⊗`.
pub fn command_of(word: &str) -> Option<&'static str> {
    SYMBOLS.by_word.get(word).copied()
}

/// `𝔽` for `F`.
pub fn blackboard(letter: char) -> Option<&'static str> {
    const LETTERS: &str = "𝔸𝔹ℂ𝔻𝔼𝔽𝔾ℍ𝕀𝕁𝕂𝕃𝕄ℕ𝕆ℙℚℝ𝕊𝕋𝕌𝕍𝕎𝕏𝕐ℤ";
    LETTERS.split_inclusive(|_| true).nth(('A'..='Z').position(|capital| capital == letter)?)
}

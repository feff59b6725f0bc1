r"""The symbols that formulas may use, by LaTeX name or as the character itself.

The rest of the subset: ^ _ ' { } \frac \sqrt \hat \bar \tilde \left \right \mathbf \boldsymbol \text
\mathrm \operatorname, and & and \\ between the lines of an equation.
"""

import unicodedata

from betahat.document.maths.tree import ALIGN, NEW_LINE, Role, Symbol

_NAMED: dict[Role, str] = {
    "letter": "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ iota ι kappa κ "
    "lambda λ mu μ nu ν xi ξ pi π rho ρ varsigma ς sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ "
    "omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ "
    "partial ∂ nabla ∇ infty ∞ top ⊤ prime ′ ldots … cdots ⋯ vdots ⋮ ddots ⋱ | ‖ % % # #",
    "large": "sum ∑ prod ∏ int ∫",
    "binary": "cdot · times × pm ± mp ∓ div ÷ ast ∗",
    "relation": "le ≤ ge ≥ ne ≠ approx ≈ sim ∼ equiv ≡ propto ∝ in ∈ mid ∣ to → leftarrow ← "
    "Rightarrow ⇒ Leftrightarrow ⇔ ll ≪ gg ≫",
    "open": "{ { lfloor ⌊ lceil ⌈",
    "close": "} } rfloor ⌋ rceil ⌉",
}
_SPACES = {",": "\u2009", ";": "\u2005", " ": "\u2004", "quad": "\u2003", "qquad": "\u2003\u2003"}
_TYPED: dict[Role, str] = {"binary": "+−", "relation": "=<>:", "open": "([", "close": ")]", "comma": ",;"}
_FUNCTIONS = "ln log exp det min max lim Pr logit diag tr rank sign Var Cov"
_SYNONYMS = {
    r"\leq": "≤",
    r"\geq": "≥",
    r"\neq": "≠",
    r"\dots": "…",
    r"\rightarrow": "→",
    r"\gets": "←",
    r"\implies": "⇒",
    r"\iff": "⇔",
    r"\lVert": "‖",
    r"\rVert": "‖",
    "-": "−",
    "*": "∗",
}

_COMMANDS = {
    f"\\{name}": Symbol(text, role)
    for role, pairs in _NAMED.items()
    for name, text in zip(pairs.split()[::2], pairs.split()[1::2], strict=True)
} | {f"\\{name}": Symbol(text, "space") for name, text in _SPACES.items()}

LATEX_NAMES = {symbol.text: command for command, symbol in _COMMANDS.items()} | {"−": "-"}

SYMBOLS = (
    _COMMANDS
    | {symbol.text: symbol for symbol in _COMMANDS.values()}
    | {text: Symbol(text, role) for role, texts in _TYPED.items() for text in texts}
    | {f"\\{name}": Symbol(name, "function") for name in _FUNCTIONS.split()}
    | {"&": ALIGN, "\\\\": NEW_LINE}
)
SYMBOLS |= {synonym: SYMBOLS[text] for synonym, text in _SYNONYMS.items()}


def bold_letter(text: str) -> str:
    """Unicode's bold form of a Latin or Greek letter or a digit; anything else as it is."""
    name = " ".join(w for w in unicodedata.name(text[0], "").split() if w not in ("LATIN", "GREEK", "LETTER"))
    slant = "ITALIC " if "α" <= text <= "ω" else ""
    try:
        return unicodedata.lookup(f"MATHEMATICAL BOLD {slant}{name}") + text[1:]
    except KeyError:
        return text

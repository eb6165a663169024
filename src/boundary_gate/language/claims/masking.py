"""Blank out Markdown and LaTeX markup, keeping every offset, so that plain-text rules can read what is left."""

import re

from boundary_gate.language.parse.numerals import FILLER

# Each stands for two or three tokens where a fraction's braces leave room for only one character.
FRACTION_OPEN, FRACTION_BAR, FRACTION_CLOSE = "⟦", "⧸", "⟧"

_SYMBOLS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "simeq": "≈", "qquad": ";", "quad": ";"}
_COMMAND = re.compile(
    r"\\(?:(?:begin|end)\{[a-z*]+\}|([A-Za-z]+)|(.))|\{,\}|\$\$|&(?= ?(?:=|\\approx))|[_^]?\{|\}|_(?=\d)"
)
_EMPHASIS = re.compile(
    r"(?<![ )])\*\*|\*\*(?![ (])|(?<=\))\*\*(?![(\d])|(?<!\S)\*(?=[^\s\d(])|(?<=[^\s\d)])\*(?!\S)"
    r"|`+|<br ?/?>|(?<!\w)__|__(?!\w)"
)
# In "$27.1\%$" the dollar signs only fence the formula.
_INLINE_MATH = re.compile(r"(?<![\\$])\$(?=\S)([^$\n\\]{0,80}\\[^$\n]{1,160})(?<![\s\\])\$(?![\d$])")
_TABULAR = re.compile(r"(\\begin\{tabular}[^\n]{0,80}\n)((?:(?!\\(?:begin|end)\{tabular}).)*+)", re.DOTALL)
_HEADER_RULE = re.compile(r"(\|[^\n]*\n *)\\(?:hline|midrule)")
_INITIALS = re.compile(r"\b([A-Z]{1,3})\\&(?=[A-Z])")  # "R\&D" is one word
_LATEX = re.compile(r"\\[A-Za-z]{2}|\\[$%\[(]|\{,\}")


def mask(text: str) -> str:
    """The text with its markup turned into spaces and plain operators."""
    if _LATEX.search(text):
        text = _INLINE_MATH.sub(r" \1 ", _TABULAR.sub(_as_markdown, text))
        text = _mask_latex(_INITIALS.sub(r" \1&", text))
    text = _EMPHASIS.sub(lambda match: " " * len(match[0]), text)
    return text.replace("**", "^ ").replace("\r", " ").replace("\t", " ")


def _as_markdown(tabular: re.Match[str]) -> str:
    rows = re.sub(r"(?<!\\)&", "|", tabular[2]).replace("\\\\", "  ")
    if rule := _HEADER_RULE.match(rows, max(0, rows.find("|"))):
        rows = rows[: rule.end(1)] + "|-|".ljust(rule.end() - rule.end(1)) + rows[rule.end() :]
    return "\n".rjust(len(tabular[1])) + rows


def _mask_latex(text: str) -> str:
    closers: list[str] = []  # what each open brace turns into when it closes
    next_open = ""

    def plain(match: re.Match[str]) -> str:
        nonlocal next_open
        found, name, escaped = match[0], match[1], match[2]
        if found == "{,}":
            return f",{FILLER}{FILLER}"
        if found[-1] == "{":
            opener, closer = {"top": (FRACTION_OPEN, FRACTION_BAR), "bottom": (" ", FRACTION_CLOSE)}.get(
                next_open, ("^(", ")") if found[0] == "^" else (" ", " ")
            )
            closers.append(closer)
            next_open = ""
            return opener.ljust(len(found))
        if found == "}":
            closer = closers.pop() if closers else " "
            next_open = "bottom" if closer == FRACTION_BAR else ""
            return closer
        if name in ("frac", "dfrac", "tfrac"):
            next_open = "top"
        if escaped:
            return {"$": "$ ", "%": " %", "&": f"&{FILLER}", "\\": "; "}.get(escaped, "  ")
        return _SYMBOLS.get(name or "", "").ljust(len(found))

    return _COMMAND.sub(plain, text)

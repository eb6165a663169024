"""Turn LaTeX into plain operators, and its tables into Markdown ones."""

import re

from boundary_gate.language.claims.visible import Visible

# Marks for a fraction's braces, which become brackets and a slash once the text is tokens.
FRACTION_OPEN, FRACTION_BAR, FRACTION_CLOSE = "⟦", "⧸", "⟧"

_SYMBOLS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "simeq": "≈", "qquad": ";", "quad": ";", "pm": "±"}
_SYMBOLS |= {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "to": "→", "rightarrow": "→", "sim": "~"}
_COMMAND = re.compile(
    r"\\(?:(?:begin|end)\{[a-z*]+\}|([A-Za-z]+)|([][(){}$%&\\,;:! ]))"
    r"|\{,\}|\$\$|&(?= ?(?:=|\\approx))|[_^]?\{|\}|_(?=\d)"
)
# In "$27.1\%$" the dollar signs only fence the formula.
_INLINE_MATH = re.compile(r"(?<![\\$])\$(?=\S)([^$\n\\]{0,80}\\[^$\n]{1,160})(?<![\s\\])\$(?![\d$])")
_TABULAR = re.compile(r"(\\begin\{tabular}[^\n]{0,80}\n)((?:(?!\\(?:begin|end)\{tabular}).)*+)", re.DOTALL)
_HEADER_RULE = re.compile(r"(\|[^\n]*\n *)\\(?:hline|midrule)")
_LATEX = re.compile(r"\\[A-Za-z]{2}|\\[$%\[(]|\{,\}")
_ESCAPED = {"$": "$", "%": "%", "&": "&", "\\": "; "}


def without_latex(shown: Visible) -> Visible:
    """The text with its commands and braces turned into spaces and plain operators."""
    if not _LATEX.search(shown.text):
        return shown
    shown = shown.sub(_TABULAR, _as_markdown).sub(_INLINE_MATH, lambda math: f" {math[1]} ")
    closers: list[str] = []  # what each open brace turns into when it closes
    next_open = ""

    def plain(match: re.Match[str]) -> str:
        nonlocal next_open
        found, name, escaped = match[0], match[1], match[2]
        if escaped:
            return _ESCAPED.get(escaped, " ")
        if found == "{,}":
            return ","
        if found[-1] == "{":
            opener, closer = {"top": (FRACTION_OPEN, FRACTION_BAR), "bottom": (" ", FRACTION_CLOSE)}.get(
                next_open, ("^(", ")") if found[0] == "^" else (" ", " ")
            )
            closers.append(closer)
            next_open = ""
            return opener
        if found == "}":
            closer = closers.pop() if closers else " "
            next_open = "bottom" if closer == FRACTION_BAR else ""
            return closer
        if name in ("frac", "dfrac", "tfrac"):
            next_open = "top"
        return _SYMBOLS.get(name or "", " ")

    return shown.sub(_COMMAND, plain)


def _as_markdown(tabular: re.Match[str]) -> str:
    """A table in as many characters, so that each figure keeps its place."""
    rows = re.sub(r"(?<!\\)&", "|", tabular[2]).replace("\\\\", "  ")
    if rule := _HEADER_RULE.match(rows, max(0, rows.find("|"))):
        rows = rows[: rule.end(1)] + "|-|".ljust(rule.end() - rule.end(1)) + rows[rule.end() :]
    return "\n".rjust(len(tabular[1])) + rows

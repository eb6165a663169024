"""Find program code that stands among prose with no fence around it.

"total = 5 * 12" may be shown working, so such a line is code only beside one that can be nothing else.
"""

import re
from collections.abc import Iterator
from itertools import groupby

_SURELY = re.compile(
    r"^[ \t]*+(?:>>> .*|import [\w.]+(?: as \w+|(?:, [\w.]+)*)|from [\w.]+ import [\w*, ]+|def \w+\(.*:"
    r"|(?:print|console\.log)\(.*\);?|for [\w, ]+ in [\w.]+[(\[].*:|(?:const|let|var) \w+ = .*;|function \w+\(.*\{"
    r"|SELECT\b(?=(?s:.{0,400}?)\bFROM\b).*)(?: +(?:#|//) .*)?[ \t\r]*+$",
    re.MULTILINE,
)
_STATEMENT = re.compile(
    r"[ \t]*+(?:[a-z_][\w.]*+(?:\[[^\]]*\])? ?[-+*/]?= ?(?!.* [=≈] )(?![$€£])|[a-z_][\w.]*+\(|[)\]}][;,]?\s*$"
    r"|(?:if|elif|else|while|for|with|try|except)\b.*[:{]\s*$"
    r"|(?:FROM|WHERE|AND|OR|(?:GROUP|ORDER) BY|HAVING|LIMIT|OFFSET|(?:\w+ )?JOIN|ON)\b)"
    r"|(?: {2}|\t)[ \t]*+(?![-*+•|]|\d+[.)] |[A-Z][a-z])\S"
)
_BETWEEN = re.compile(r"\s*$|[ \t]*+(?:#|//|--) ")
_LINE = re.compile(r"^.*$", re.MULTILINE)


def find_code(text: str) -> Iterator[tuple[int, int]]:
    """Where each stretch of code starts and ends."""
    sure = {line.start() for line in _SURELY.finditer(text)}

    def is_code(line: re.Match[str]) -> bool:
        return line.start() in sure or bool(_STATEMENT.match(line[0]))

    lines = _LINE.finditer(text) if sure else ()
    for _, run in groupby(lines, lambda line: is_code(line) or bool(_BETWEEN.match(line[0]))):
        code = list(filter(is_code, run))
        if any(line.start() in sure for line in code):
            yield code[0].start(), code[-1].end()

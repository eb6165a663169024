"""The lines of a handoff that speak for the figures under them."""

import re
from bisect import bisect_right

from boundary_gate.engine.candidates.rows.lexicon import CUES, MARKS
from boundary_gate.language.parse.tokens import Token, tokenize

_LEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*|.*:\**|[A-Z][A-Za-z' -]{2,40}")
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z])")
_SALUTATION = re.compile(rf"(?im)^(?:{'|'.join(sorted(MARKS['greeting']))}) (.{{1,60}})[,:]$")
_SAMPLE = re.compile(rf"(?i)\b(?:{'|'.join(sorted(CUES['sample']))})\b")
_NEW_SUBJECT = re.compile(rf"(?i)\n\n(?!(?:{'|'.join(sorted(MARKS['pointing']))})\b)")
_LONGEST = 200


class Leads:
    """A heading, marked or not, or a line that ends in a colon, leads the rest of its paragraph."""

    def __init__(self, text: str) -> None:
        self._text, self._starts, self._leads = text, [0], [""]
        self._tokens: dict[str, list[Token]] = {}
        self._samples = [found.start() for found in _SAMPLE.finditer(text)]
        end, is_used = 0, False
        for line in text.splitlines(keepends=True):
            end += len(line)
            leads = _LEADING.fullmatch(said := line.strip()[-_LONGEST:])
            if leads or (is_used and not said):
                self._starts.append(end)
                self._leads.append(_SENTENCE_END.split(said)[-1])
            is_used = bool(said) and not leads
        greeted = _SALUTATION.search(text[: 2 * _LONGEST])
        self.addressee = tokenize(greeted[1]) if greeted else []

    def over(self, start: int) -> list[Token]:
        lead = self._leads[bisect_right(self._starts, start) - 1]
        if lead not in self._tokens:
            self._tokens[lead] = tokenize(lead)
        return self._tokens[lead]

    def is_sample(self, start: int) -> bool:
        """Whether its paragraph, or one that it points back to, has said that it is about a sample."""
        at = bisect_right(self._samples, start)
        return at > 0 and not _NEW_SUBJECT.search(self._text, self._samples[at - 1], start)

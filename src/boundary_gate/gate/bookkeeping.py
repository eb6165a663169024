"""Tell a result's facts from the numbers that come with any result, even an empty one."""

import re

from boundary_gate.model.records import Fact

# Names are compared in lower case, with nothing between their words.
_TIMING = re.compile(
    r"(?:took|elapsed(?:time)?|(?:query|search|execution|exec|processing|response|request)(?:time|duration)|timetaken"
    r"|qtime|timestamp)(?:in)?(?:ms|s|secs?|seconds|millis|milliseconds)?|(?:time|duration|latency)(?:in)?ms"
)
_PAGING = re.compile(r"page(?:number|size|count)?|(?:per|current|total)pages?|limit|offset|maxresults|topk")
_PROTOCOL = re.compile(r"(?:http)?status(?:code)?|(?:exit|return)?code|(?:api)?version|(?:bytes|rows)(?:scanned|read)")
# What stands under one of these describes the request, and often repeats the agent's own words.
_ENVELOPE = re.compile(
    r"meta|(?:response)?(?:metadata|headers?)|shards|pagination|paging|pageinfo|links|timings?|debug"
    r"|q|query|sql|request|filters?|params|(?:search)?parameters"
)
_NOTHING_FOUND = re.compile(
    r"\W*(?:empty set|nothing (?:was )?found|(?:found )?(?:no|0) (?:matching )?"
    r"(?:results?|rows?|records?|matches|hits|documents?|data)"
    r"(?: (?:were |was )?(?:found|returned|matched|for|in)\b| ?\())",
    re.IGNORECASE,
)
_SHELL_TIMING = re.compile(r"\W*(?:time|elapsed|took):? [\d.]+ ?(?:ms|s|sec|seconds)\W*", re.IGNORECASE)


def is_bookkeeping(fact: Fact) -> bool:
    """Whether it tells of the request and not of what was asked for. An empty result's count of zero does too."""
    if not fact.value or _NOTHING_FOUND.match(fact.quote) or _SHELL_TIMING.fullmatch(fact.quote):
        return True
    path = fact.cell or ""
    keys = [re.sub(r"[\W_]", "", key.lower()) for key in path.split(".")[1:]] if path.startswith("$.") else []
    if keys and _ENVELOPE.fullmatch(keys[0]):
        return True
    # In a row of a list, the same names are the data's own.
    return bool(keys) and "[" not in path and any(each.fullmatch(keys[-1]) for each in (_TIMING, _PAGING, _PROTOCOL))

"""Text that every match of a regular expression must hold.

`re` tries a pattern such as `\\b(curl|wget)\\b` at every position. Looking for its words first is
many times quicker, and most outputs hold none of them.
"""

import re
from functools import lru_cache
from re import _constants as codes  # type: ignore[attr-defined]
from re import _parser  # type: ignore[attr-defined]
from typing import Any


@lru_cache(maxsize=2048)
def required_literals(regex: re.Pattern[str]) -> tuple[str, ...]:
    """Each match holds at least one of these. Where nothing is known, that is the empty string."""
    return ("",) if regex.flags & re.IGNORECASE else _of(_parser.parse(regex.pattern, regex.flags))


def _of(sequence: Any) -> tuple[str, ...]:
    candidates: list[tuple[str, ...]] = []
    run = ""
    for code, argument in sequence:
        if code is codes.LITERAL:
            run += chr(argument)
            continue
        candidates.append((run,))
        run = ""
        if code is codes.SUBPATTERN and not argument[1] & re.IGNORECASE:
            candidates.append(_of(argument[3]))
        elif code is codes.BRANCH:
            candidates.append(tuple(each for branch in argument[1] for each in _of(branch)))
    return max([*candidates, (run,)], key=lambda literals: min(map(len, literals)))

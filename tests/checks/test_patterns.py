"""The quick test that rules texts out must never rule out one that matches."""

import re
import warnings

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mdsc.literals import required_words

PIECES = r"a b ab A . \. \b \w \n \\ ^ $ | ? * + {2} {0} {,1} { } ] (a|b) (ab|) (?:ab) (?!a) (?<=a)"
PIECES += r" (a(b|\))) [ab] []a] [^]] [(|] [\]a] (a|b.) (?P<n>a) (?>a|b) k s i (?i) (?is) (?i:a) (?x) (?#a) \x61 \141 ( )"


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=5))
def test_every_match_holds_a_required_word(pieces):
    expression = "".join(pieces)
    try:
        with warnings.catch_warnings(action="error"):
            regex = re.compile(expression, re.MULTILINE)
    except (re.error, Warning):
        assume(False)
    words = required_words(expression)
    for match in regex.finditer(
        "aabbab aba AB Ab bb a.b. a\nb\\a {a} ]a) (|a b \u212a\u017f \u0130\u0131 é"
    ):
        assert words.may_match(match[0])


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        (r"\b(curl|wget)\b", ("curl", "wget")),
        (r"^ *sudo\.exes?", ("sudo.exe",)),
        (r"DEGRADED \(([^)]+)\)", ("DEGRADED (",)),
        (r"(?i)\bJira\b", ("jira",)),
        (r"curl|wget -q", ("curl", "wget -q")),
        (r"\b((add|save)_comment|Jira\w+)", ("_comment", "Jira")),
        (r"curl|\w+", ("curl", "")),
        (r"(?i)café", ("",)),
        (r"(?x) a b", ("",)),
    ],
)
def test_the_words_of_ordinary_patterns(expression, words):
    assert required_words(expression).words == words

"""The quick ways to find headings and to rule a pattern out agree with the slow ones."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mdsc.checks.literals import required_literals
from mdsc.checks.markdown import headings

BLOCKS = st.sampled_from(
    [
        *["# One", "## Two ##", "  ### C#", "#", "#tag", "####### Seven", "Text.\n# After text"],
        *[
            "Title\n===",
            "Title `x`\n---",
            "---",
            "- item\n---",
            "\\# No",
            "Text.",
            "<tag>\n# In\n</tag>",
        ],
        *["```sh\n# comment\n```", "~~~\n\nTitle\n---\n```\n~~~", "````\n```\n# x\n````\n# Next"],
    ]
)
PATTERNS = st.recursive(
    st.sampled_from(["a", "b", "ab", "B", ".", "[ab]", r"\b", "^", " "]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                "{}{}",
                "({}|{})",
                "{}|{}",
                "(?:{})?{}",
                "(?:{})*{}",
                "(?i:{}){}",
                "(?!{}){}",
                "({}|){}",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(st.lists(BLOCKS, max_size=8))
def test_headings_are_commonmarks(blocks):
    text = "\n\n".join(blocks) + "\n"
    tokens = MarkdownIt("commonmark", {"html": False}).parse(text)
    expected = [
        (int(token.tag[1]), tokens[index + 1].content, token.map[0])
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and not token.level
    ]
    assert [(n, title, text.count("\n", 0, at)) for n, title, at in headings(text, 0)] == expected


@settings(max_examples=500)
@given(st.sampled_from(["", "(?i)", "(?x)"]), PATTERNS, st.text("abAB ", max_size=8))
def test_no_match_is_ruled_out(flags, pattern, text):
    regex = re.compile(flags + pattern)
    for match in regex.finditer(text):
        assert any(literal in match[0] for literal in required_literals(regex))


def test_the_words_of_a_typical_guard_are_found():
    assert required_literals(re.compile(r"\b(curl|wget)\b")) == ("curl", "wget")

"""The one reader of finished Markdown, against markdown-it's whole rendering of the same text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mdsc import markdown

LINES = st.builds(
    "{}{}".format,
    st.sampled_from(["", "", "  ", "   ", "    ", "- ", "1. ", "> "]),
    st.sampled_from(["", "text", "# A", "## B", "===", "---", "```", "~~~", "<tag>", "[x](a.md)"]),
)
TEXTS = st.lists(LINES, max_size=12).map("\n".join)


def as_html(text):
    return MarkdownIt("commonmark", {"html": False}).render(text)


@given(TEXTS)
def test_sections_are_the_headings_outside_containers(text):
    depth, levels = 0, []
    for closes, tag in re.findall(r"<(/?)(li|blockquote|h\d)>", as_html(text)):
        if tag in ("li", "blockquote"):
            depth += -1 if closes else 1
        elif not closes and depth == 0:
            levels.append(int(tag[1]))
    assert [section.level for section in markdown.sections(text)] == levels


@given(TEXTS)
def test_links_are_those_that_render(text):
    real = [link for link in markdown.link_candidates(text) if markdown.is_link(link, text)]
    assert bool(real) == ('<a href="a.md">' in as_html(text))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_section_runs_to_the_next_heading_that_is_not_below_it(line_end):
    text = "---\na: 1\n---\n# A\n\n1. x\n\n   # Inside\n\nB\n-\ny\n# C\nz".replace("\n", line_end)
    found = markdown.sections(text, start=text.index("# A"))
    assert [(s.title, text[s.start : s.end].split()[-1]) for s in found] == [
        ("A", "y"),
        ("B", "y"),
        ("C", "z"),
    ]


def test_a_fence_in_a_list_item():
    text = "# One\n- ```sh\n  # comment\n  ```\n# Two\n"
    (fence,) = markdown.fences(text)
    assert (fence.info, text[fence.start : fence.end]) == ("sh", "- ```sh\n  # comment\n  ```\n")


def test_an_example_is_no_link_though_a_link_has_its_address():
    text = "See [a](a.md).\n\n```\n[a](a.md)\n```\n\n[b][r]\n\n[r]: b.md\n[unused]: c.md\n"
    real = [markdown.is_link(link, text) for link in markdown.link_candidates(text)]
    assert real == [True, False, True, False]


@given(TEXTS)
def test_a_place_is_fenced_if_a_fence_holds_it(text):
    code, fences = markdown.Code(text), markdown.fences(text)
    for offset in range(len(text)):
        assert code.is_fenced(offset) == any(f.start <= offset < f.end for f in fences)


def test_code_between_backquotes():
    text = "a `b` c ``d`e`` f ```g``` h `i\nj`"
    assert [letter for letter in "abcdefghij" if markdown.Code(text).holds(text.index(letter))] == [
        *"bde"
    ]

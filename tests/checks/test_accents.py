"""A check gives one result, whether an accent is stored with its letter or after it."""

from unicodedata import normalize

import pytest

from project_support import codes, diagnostics, dump

pytestmark = [
    pytest.mark.parametrize("of_text", ["NFC", "NFD"]),
    pytest.mark.parametrize("of_check", ["NFC", "NFD"]),
]
TEXT = "# Déjà vu\n\n한국어 がぎ\nÉté: un café ici.\n\n# Other\n\nSay (thé).\n"


@pytest.fixture
def project(folder, of_text, of_check):
    def write(**checks):
        def in_form(value):
            if isinstance(value, dict):
                return {key: in_form(item) for key, item in value.items()}
            if isinstance(value, list):
                return list(map(in_form, value))
            return normalize(of_check, value)

        config = {"outputs": [{"from": "a.mds", "to": "a.md"}], **in_form(checks)}
        return folder.write({"a.mds": normalize(of_text, TEXT), "mdsc.yaml": dump(config)})

    return write


def guard(bad="café", **rules):
    return [{"name": "g", "files": "a.md", "bad": bad, **rules}]


@pytest.mark.parametrize("scope", [{}, {"section": "Déjà vu"}, {"where": "がぎ"}])
@pytest.mark.parametrize("pattern", ["café", {"regex": r"caf[éè]\b"}, {"regex": r"caf\u00e9"}])
def test_forbidden_text_is_found_where_it_stands(project, of_text, pattern, scope):
    [problem] = diagnostics(project(guards=guard(forbid=[pattern], **scope)))
    column = len(normalize(of_text, "Été: un ")) + 1
    assert (problem["code"], problem["line"], problem["column"]) == ("guard-forbidden", 4, column)


def test_required_and_listed_text_is_found(project):
    registry = {"regex": r"Say \((\w+)\)", "values": ["thé"]}
    guards = guard(require=["한국어", "Été"], once=["thé"], registry=registry)
    assert codes(project(guards=guards), "build", status=0) == []


def test_an_extract_holds_the_line_as_it_is_stored(project, of_text):
    folder = project(goldens=[{"files": "a.md", "lines": "thé", "name": "tea.txt"}])
    folder.mdsc("golden", "accept")
    [golden] = (folder / "tests/goldens").rglob("tea*")
    assert golden.read_text("utf-8") == normalize(of_text, "Say (thé).\n")


def test_a_pattern_can_still_look_for_a_stray_accent(project, of_text):
    rules = guard(bad="x\u0301", forbid=[{"regex": r"[\u0300-\u036f]"}])
    found = codes(project(guards=rules), "build", status=int(of_text == "NFD"))
    assert set(found) == ({"guard-forbidden"} if of_text == "NFD" else set())


def test_a_range_keeps_an_end_that_nfc_would_exchange(project):
    folder = project()
    rules = guard(bad="\uf900", forbid=[{"regex": "[ァ-ヴ\uf900-\ufaff]"}])
    config = {"outputs": [{"from": "a.mds", "to": "a.md"}], "guards": rules}
    assert codes(folder.write({"mdsc.yaml": dump(config)}), "build", status=0) == []

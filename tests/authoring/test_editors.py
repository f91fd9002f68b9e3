import json

import jsonschema
import pytest
import yaml

from authoring_support import CHECKS, CONFIG, MATRIX
from support import REPOSITORY


@pytest.mark.parametrize(
    ("kind", "real", "good", "bad"),
    [
        ("config", "mdsc.yaml", CONFIG, ["output: []", "warnings: {nope: off}"]),
        ("matrix", "mds/tracker/matrix.yaml", MATRIX, ["{}", MATRIX.replace(": supp", ": sup")]),
        ("checks", "mds/tracker/checks.yaml", CHECKS, ["guards: [{name: a, files: b}]"]),
    ],
)
def test_schemas_tell_good_files_from_bad(folder, kind, real, good, bad):
    schema = json.loads(folder.mdsc("schema", kind).stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for text in (good, (REPOSITORY / real).read_text(encoding="utf-8")):
        validator.validate(yaml.safe_load(text))
    assert not any(validator.is_valid(yaml.safe_load(text)) for text in bad)


@pytest.mark.parametrize(("words", "offer"), [("mdsc wa", "watch"), ("mdsc fmt --ch", "--check")])
def test_completion_in_bash(folder, words, offer):
    script = f"""
        eval "$(_MDSC_COMPLETE=bash_source mdsc)"
        COMP_WORDS=({words}) COMP_CWORD={words.count(" ")}
        _mdsc_completion mdsc
        echo "${{COMPREPLY[@]}}"
    """
    assert folder.run("bash", "-c", script).stdout == f"{offer}\n"

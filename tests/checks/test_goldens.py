import pytest

from project_support import BUILT, OUTPUTS, built, codes, declare, diagnostics, dump

ORDINARY = [{"files": "**/*.md"}]
FROZEN = [*ORDINARY, {"files": "tin/*.md", "frozen": True}]
LINES = [{"name": "runs.txt", "files": "*/*.md", "lines": {"regex": "^Run"}, "frozen": True}]
NEW_POST = {"ops/post.mds": '# Post\n\n{{provider.post("it")}}\n'}


def recorded(folder, goldens):
    declare(folder, goldens=goldens).mdsc("golden", "accept", "--thaw", "**")
    folder.mdsc("build")
    return folder


def test_an_ordinary_golden_that_differs_fails_but_lets_the_build_write(folder, snapshot):
    recorded(folder, ORDINARY).write(NEW_POST)
    assert folder.mdsc("build", status=1).stderr == snapshot
    assert built(folder)["tin/post.md"] == "# Post\n\nRun tin with it.\n"
    folder.mdsc("golden", "accept")
    folder.mdsc("check")
    assert folder.files("tests/goldens") == built(folder)


@pytest.mark.parametrize("change", [NEW_POST, {"ops/new.mds": "New."}, {"ops/close.mds": None}])
def test_a_frozen_golden_changes_only_when_thawed(folder, change):
    recorded(folder, FROZEN).write(change)
    assert "golden-frozen" in codes(folder)
    assert built(folder) == BUILT
    folder.mdsc("golden", "accept", "--thaw", "agent.md", status=1)
    assert folder.files("tests/goldens/tin") == folder.files("dist/tin")
    folder.mdsc("golden", "accept", "--thaw", "tin/*")
    folder.mdsc("build")


def test_missing_and_orphaned_goldens_fail(folder):
    recorded(folder, ORDINARY).write({"tests/goldens/agent.md": None, "tests/goldens/old/x.md": ""})
    assert codes(folder, "check") == ["golden-missing", "golden-orphaned"]
    folder.mdsc("golden", "accept")
    assert folder.files("tests/goldens") == BUILT


@pytest.mark.parametrize(
    "path", ["tin/post.md", "tin", "dist/tin/post.md", "tests/goldens/tin/", "t*/p*"]
)
def test_accept_takes_paths(folder, path):
    recorded(folder, ORDINARY).write(NEW_POST)
    assert (
        folder.mdsc("golden", "accept", path).stdout
        == "updated tests/goldens/tin/post.md\nAccepted 1 change.\n"
    )


def test_extracted_lines(folder, snapshot):
    recorded(folder, LINES)
    assert folder.files("tests/goldens") == {
        "runs.txt": "Run tin close.\nRun tin with the body. Stay under 60.\n"
    }
    folder.write({"ops/close.mds": "# Shut\n\n{{provider.close()}}\n"}).mdsc("build")
    assert folder.write(NEW_POST).mdsc("build", status=1).stderr == snapshot


def test_an_extraction_must_match(folder):
    assert codes(declare(folder, goldens=[{**LINES[0], "lines": "ghost"}])) == ["golden-empty"]


def test_text_that_fails_a_check_is_not_accepted(folder):
    declare(folder, goldens=ORDINARY, budgets=[{"name": "b", "files": "agent.md", "bytes": 1}])
    assert "budget-exceeded" in codes(folder, "golden", "accept")
    assert not (folder / "tests").exists()


def test_a_broken_source_does_not_orphan_its_golden(folder):
    recorded(folder, ORDINARY).write({"agent.mds": "{{x}}"})
    assert codes(folder) == ["undefined-variable"]


def test_variables_that_change_nothing_skip_nothing(folder):
    recorded(folder, FROZEN).mdsc("check", "--strict", "--set", "unused=1")
    assert "golden-frozen" in codes(folder.write(NEW_POST), "build", "--set", "unused=1")
    assert built(folder) == BUILT


def test_a_golden_that_variables_change_is_skipped_and_says_so(folder):
    declare(folder, {"ops/x.mds": "{{word}}"}, goldens=FROZEN, vars={"word": "a"})
    folder.mdsc("golden", "accept", "--thaw", "**")
    (warning,) = diagnostics(folder, "build", "--set", "word=b", status=0)
    assert (warning["code"], warning["variants"]) == ("check-skipped", ["oak/x.md", "tin/x.md"])
    assert codes(folder, "check", "--set", "word=b", "--strict") == ["check-skipped"]


def test_a_build_without_checks_is_no_strict_pass(folder):
    declare(folder, goldens=FROZEN)
    assert codes(folder, "build", "--no-check", "--strict") == ["check-skipped"]
    assert "skipped these checks: goldens, links" in folder.mdsc("build", "--no-check").stderr


def for_hosts(folder, hosts=("claude", "gemini"), frozen=True):
    outputs = [{"from": "*.mds", "to": "{skills}/x/{name}.md"}]
    goldens = [{"files": "**/*.md", "frozen": frozen}]
    return folder.write(
        {"mdsc.yaml": dump({"hosts": hosts, "outputs": outputs, "goldens": goldens})}
    )


ON_GEMINI = 'A\n@if host.id == "gemini":\nMore\n@end\n'


def test_a_frozen_golden_holds_for_every_host(folder):
    for_hosts(folder).write({"a.mds": "A\n", "b.mds": "B\n"})
    folder.mdsc("golden", "accept", "--thaw", "**")
    shared = {"skills/x/a.md": "A\n", "skills/x/b.md": "B\n"}
    assert folder.files("tests/goldens") == shared
    folder.commit()

    folder.write({"a.mds": ON_GEMINI})
    assert codes(folder) == codes(folder, "build", "--host", "gemini") == ["golden-frozen"]
    folder.mdsc("golden", "accept", "--thaw", "skills/x/a.md")
    assert folder.files("tests/goldens") == {**shared, "@gemini/skills/x/a.md": "A\nMore\n"}
    folder.mdsc("build", "--strict")
    folder.mdsc("check", "--strict", "--host", "claude")
    assert "frozen golden changed" in folder.mdsc("diff", "--fail-on-loosen", status=1).stdout

    assert codes(folder.write({"a.mds": "A\n"})) == ["golden-frozen"]
    folder.mdsc("golden", "accept", "--thaw", "**")
    assert folder.files("tests/goldens") == shared


def test_a_frozen_golden_holds_for_every_host_of_a_user(folder):
    for_hosts(folder).write({"a.mds": ON_GEMINI}).mdsc("golden", "accept", "--thaw", "**")
    folder.mdsc("build", "--scope", "user", "--strict")
    folder.write({"a.mds": ON_GEMINI.replace("More", "Changed")})
    assert codes(folder, "build", "--scope", "user") == ["golden-frozen"]


def test_text_that_only_a_user_gets_is_said_to_have_no_golden(folder):
    for_hosts(folder).write({"a.mds": "{{host.skills}}\n"})
    folder.mdsc("golden", "accept", "--thaw", "**")
    assert "gets other text for a user" in folder.mdsc("build", "--scope", "user").stderr


def test_the_goldens_of_a_dropped_host_are_orphans(folder):
    for_hosts(folder).write({"a.mds": ON_GEMINI}).write({"tests/goldens/skills/x/a.md": "A\n"})
    folder.mdsc("golden", "accept", "--thaw", "@*/**")
    assert codes(for_hosts(folder, ["claude"])) == ["golden-frozen"]
    folder.mdsc("golden", "accept", "--thaw", "**")
    assert folder.files("tests/goldens") == {"skills/x/a.md": "A\n"}


def test_a_host_that_is_not_the_projects_skips_only_what_differs(folder):
    for_hosts(folder, ["claude"]).write({"a.mds": ON_GEMINI})
    folder.mdsc("golden", "accept", "--thaw", "**")
    folder.mdsc("build", "--host", "cursor", "--strict")
    assert codes(folder, "build", "--host", "gemini", "--strict") == ["check-skipped"]


def test_ordinary_goldens_hold_the_first_host_whichever_is_asked_for(folder):
    for_hosts(folder, frozen=False).write({"a.mds": ON_GEMINI}).mdsc("golden", "accept")
    assert folder.files("tests/goldens") == {"skills/x/a.md": "A\n"}
    assert codes(folder.write({"a.mds": "B"}), "build", "--host", "gemini") == ["golden-differs"]


FOREIGN = {"parser/ast.json": "precious", "README.md": "about", "a/b/c/notes.md": "mine"}


@pytest.mark.parametrize("files", ["agent.md", "**/*.md", "**"])
def test_accept_deletes_nothing_that_it_could_not_have_made(folder, files):
    declare(folder, goldens=[{"files": files}])
    folder.write({f"tests/goldens/{name}": text for name, text in FOREIGN.items()})
    folder.mdsc("golden", "accept")
    folder.mdsc("golden", "accept", "**")
    assert FOREIGN.items() <= folder.files("tests/goldens").items()
    assert set(codes(folder, status=0)) <= {"golden-stray"}


def test_the_golden_of_a_removed_rule_is_reported_and_goes_when_it_is_named(folder):
    recorded(folder, ORDINARY)
    declare(folder, goldens=ORDINARY, outputs=OUTPUTS[1:])
    assert codes(folder, "build", "--strict") == ["golden-stray"]
    folder.mdsc("golden", "accept", "agent.md")
    assert "agent.md" not in folder.files("tests/goldens")


def test_removing_the_rule_of_a_frozen_golden_fails(folder):
    frozen = [{"files": "**", "frozen": True}]
    recorded(folder, frozen)
    assert codes(declare(folder, goldens=frozen, outputs=OUTPUTS[1:])) == ["golden-frozen"]


def test_init_works_beside_the_goldens_of_other_tests(folder):
    folder.write({f"tests/goldens/{name}": text for name, text in FOREIGN.items()})
    folder.mdsc("init")
    folder.mdsc("golden", "accept")
    folder.mdsc("check", "--strict")
    assert FOREIGN.items() <= folder.files("tests/goldens").items()

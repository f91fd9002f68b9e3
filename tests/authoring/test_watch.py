import re
import shutil
import time

import pytest

from authoring_support import CHECKS, CONFIG, MATRIX, PROJECT, watching

OPENS = ["github/open.md", "jira/open.md"]


@pytest.fixture
def watcher(folder):
    with watching(folder.write(PROJECT), "--format=json") as watcher:
        assert len(watcher.report()["written"]) == 7
        yield watcher


def codes(report):
    return [problem["code"] for problem in report["diagnostics"]]


def test_a_save_prints_one_line_and_its_writes_print_none(folder):
    with watching(folder.write(PROJECT)) as watcher:
        assert re.fullmatch(r"\d\d:\d\d:\d\d watching: 7 written, \d+ ms", watcher.line())
        folder.write({"ops/open.mds": "x" * 56})
        line = watcher.line()
        assert re.fullmatch(r"\S+ ops/open.mds: 2 written \(\+48 B\), `op` at 95%, \d+ ms", line)
        folder.write({"notes.txt": "x", "ops/.open.mds.swp": "x"})
        time.sleep(0.3)
        folder.write({"hooks/start.sh": "echo\n"})
        assert "hooks/start.sh: 1 written (-3 B)" in watcher.line()


def test_it_follows_every_kind_of_input(folder, watcher):
    for name, text, written in [
        ("lib/_rules.mds", "@define rules():\nBe kind.\n@end\n", ["agents/a.md"]),
        ("providers/_github.mds", "@define link(x):\n{{x}}\n@end\n", ["github/close.md"]),
        ("providers/matrix.yaml", MATRIX.replace("cap: 2", "cap: 3"), ["jira/close.md"]),
        ("mdsc.yaml", CONFIG.replace("Platform", "Web"), ["agents/a.md"]),
        ("reasons.yaml", "[idle]", ["agents/a.md"]),
        ("agents/new.mds", "New", ["agents/new.md"]),
    ]:
        folder.write({name: text})
        report = watcher.report()
        assert (report["changed"], report["written"], codes(report)) == ([name], written, [])
    folder.write({"tests/goldens/agents/b.md": "other\n"})
    assert codes(watcher.report()) == ["golden-differs"]
    folder.write({"checks.yaml": CHECKS.replace("bytes: 60", "bytes: 15")})
    assert "budget-exceeded" in codes(watcher.report())


def test_a_rename_prunes_and_a_differing_golden_does_not_stop_it(folder, watcher):
    (folder / "ops/open.mds").rename(folder / "ops/start.mds")
    report = watcher.report()
    assert (report["removed"], codes(report)) == (OPENS, ["golden-differs"])
    assert folder.read("dist/jira/start.md") == "Open it.\n"


def test_an_error_keeps_the_outputs_until_the_missing_import_appears(folder, watcher):
    folder.write({"ops/open.mds": '@import "../new/deep/_x.mds"\n{{x()}}\n'})
    assert codes(watcher.report()) == ["import"]
    assert folder.read("dist/jira/open.md") == "Open it.\n"
    folder.write({"new/deep/_x.mds": "@define x():\nFound\n@end\n"})
    assert watcher.until(lambda report: report["ok"])["written"] == OPENS


def test_saving_by_rename_or_by_emptying_is_one_build(folder, watcher):
    folder.write({"ops/open.mds.tmp": "Renamed\n"})
    (folder / "ops/open.mds.tmp").rename(folder / "ops/open.mds")
    assert watcher.report()["bytes"] == dict.fromkeys(OPENS, -1)
    with open(folder / "ops/open.mds", "w") as file:
        time.sleep(0.02)
        file.write("Emptied!!\n")
    assert watcher.report()["bytes"] == dict.fromkeys(OPENS, 2)


def test_a_branch_switch_with_committed_outputs(folder):
    folder.write(PROJECT).mdsc("build")
    folder.commit()
    folder.git("switch", "-c", "other")
    folder.write({"agents/c.mds": "C", "ops/open.mds": "Other"}).mdsc("build")
    folder.commit()
    with watching(folder, "--format=json") as watcher:
        watcher.report()
        folder.git("switch", "main")
        assert watcher.report()["ok"]
        assert folder.git("status", "--porcelain") == ""


def test_outputs_that_others_change_are_treated_as_by_build(folder, watcher):
    folder.write({"dist/jira/open.md": None})
    assert watcher.report()["written"] == ["jira/open.md"]
    folder.write({"dist/jira/open.md": "Mine\n"})
    assert codes(watcher.report()) == ["edited-output"]
    assert folder.read("dist/jira/open.md") == "Mine\n"
    (folder / "dist").rename(folder / "old")
    assert len(watcher.report()["written"]) == 7


@pytest.mark.parametrize("pages", [1, 300])
def test_it_sees_into_the_folders_that_its_first_build_made(folder, pages):
    folder.write({f"pages/p{number}.mds": "Text\n" for number in range(pages)})
    folder.write({"mdsc.yaml": "outputs: [{from: pages/*.mds, to: 'all/{name}/in/page.md'}]"})
    with watching(folder, "--format=json") as watcher:
        assert len(watcher.report()["written"]) == pages
        time.sleep(0.3)
        (folder / "dist/all/p0/in/page.md").unlink()
        assert watcher.report()["written"] == ["all/p0/in/page.md"]


def test_a_folder_with_variables_and_outputs_elsewhere(folder):
    folder.write({"src/a.mds": "{{x}}", "vars.yaml": "x: 1"})
    with watching(folder, "src", "-o", "out", "--vars=vars.yaml", "--format=json") as watcher:
        watcher.report()
        folder.write({"vars.yaml": "x: 2"})
        watcher.until(lambda report: report["written"])
        folder.write({"src/sub/b.mds": "B"})
        watcher.until(lambda report: report["written"])
        assert (folder.read("out/a.md"), folder.read("out/sub/b.md")) == ("2\n", "B\n")
        time.sleep(0.3)
        shutil.move(folder / "out", folder / "old")
        assert watcher.report()["written"] == ["a.md", "sub/b.md"]


def test_a_single_file(folder):
    folder.write({"a.mds": '@import "./lib/_x.mds"\n{{x()}}\n'})
    with watching(folder, "a.mds", "-o", "a.md", "--format=json") as watcher:
        assert codes(watcher.report()) == ["import"]
        for text in ("One", "Three"):
            folder.write({"lib/_x.mds": f"@define x():\n{text}\n@end\n"})
            assert watcher.until(lambda report: report["ok"])["written"] == ["a.md"]
            assert folder.read("a.md") == f"{text}\n"


def test_without_a_project_it_says_so(folder):
    assert "no-project" in folder.mdsc("watch", status=1).stderr

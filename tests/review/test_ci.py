"""The commands in the workflow and in the pre-commit hooks, run as their runners would."""

import os

import pytest
import yaml

from review_support import edit
from support import REPOSITORY

HOOKS = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
WORKFLOW = yaml.safe_load((REPOSITORY / ".github/workflows/prompts.yml").read_text())


def test_the_workflow_checks_and_summarises_a_pull_request(project, tmp_path):
    project.git("switch", "--quiet", "--create", "topic")
    edit(project, "agent.mds", "brief", "kind")
    project.mdsc("golden", "accept")
    project.mdsc("build")
    project.commit()
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    checkout, summary = tmp_path / "checkout", tmp_path / "summary.md"
    project.git("clone", "--quiet", "--depth=2", project.path.as_uri(), checkout)
    runner = {**os.environ, "GITHUB_STEP_SUMMARY": str(summary), "RUNNER_TEMP": str(tmp_path)}
    for step in WORKFLOW["jobs"]["check"]["steps"]:
        if step.get("run", "").startswith("mdsc"):
            project.run("bash", "-e", "-c", step["run"], cwd=checkout, env=runner)
    assert "- Be brief.\n+ Be kind.\n" in summary.read_text()
    assert "<ins>kind</ins>" in (tmp_path / "review.html").read_text()


@pytest.mark.parametrize("hook", HOOKS, ids=lambda hook: hook["id"])
def test_a_hook_passes_good_prompts_and_stops_bad_ones(project, hook):
    project.mdsc("build")
    project.run(*hook["entry"].split())
    edit(project, "agent.mds", "Be brief", "Use curl")
    assert "agent.mds:8:5" in project.run(*hook["entry"].split(), status=1).stderr

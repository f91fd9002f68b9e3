"""Run every check over one host's outputs.

A check is a plain function that returns diagnostics. It gives its work on each output to
`cache.map`, and need not think about what `watch` has to redo. Goldens are not here, since they
are compared when every host has been built.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from mdsc.adapt.adapt import Adapted
from mdsc.config.loaded import LoadedConfig
from mdsc.diagnostics import Diagnostic
from mdsc.diagnostics.codes import code_of
from mdsc.incremental import Cache
from mdsc.render.render import Rendered

if TYPE_CHECKING:
    from mdsc.checks.budgets import Measurement
    from mdsc.checks.guards import GuardResult


class Findings(Struct, frozen=True):
    """What the checks found; and what they read and measured, which `mdsc diff` compares."""

    diagnostics: list[Diagnostic] = []
    budgets: list[Measurement] = []
    guards: list[GuardResult] = []


def check(rendered: Rendered, adapted: Adapted, cache: Cache) -> Findings:
    plan = rendered.plan
    if plan.config.request.checks == "none":
        return Findings()
    # No build should wait for a check to load that it does not run. devflow's packets run none.
    from mdsc.checks.contents import contents_of
    from mdsc.checks.links import check_links
    from mdsc.checks.lint import lint
    from mdsc.checks.skill_files import check_skill_files

    wanted = plan.config.request.checks
    lints = lint(rendered, cache) if plan.is_complete and wanted != "declared" else []
    if wanted == "lints":
        return Findings(lints)
    if wanted == "skipped":
        return Findings([*lints, *_skipped(plan.config)])

    contents = contents_of(adapted, plan.config.tree, cache)
    budgets: list[Measurement] = []
    guards: list[GuardResult] = []
    problems: list[Diagnostic] = []
    if plan.config.budgets:
        from mdsc.checks.budgets import check_budgets

        budgets, problems = check_budgets(rendered, adapted, contents, cache)
    if plan.config.guards:
        from mdsc.checks.guards import check_guards

        guards, guard_problems = check_guards(rendered, contents, cache)
        problems += guard_problems
    problems += lints
    if not plan.is_complete:
        # Outputs are missing from the plan, so it proves nothing that a check cannot find them.
        problems = [problem for problem in problems if not code_of(problem).is_absence]
    elif wanted == "all":
        problems += check_links(rendered, adapted, contents, cache)
        problems += check_skill_files(rendered, cache)
    return Findings(problems, budgets, guards)


def _skipped(config: LoadedConfig) -> list[Diagnostic]:
    """A warning that names the kinds of check which `--no-check` leaves out."""
    declared = {
        "budgets": config.budgets,
        "guards": config.guards,
        "goldens": config.goldens,
        "links": config.spec.links,
    }
    kinds = ", ".join(kind for kind, checks in declared.items() if checks)
    if not kinds:
        return []
    message = f"`--no-check` skipped these checks: {kinds}"
    return [Diagnostic("check-skipped", message, severity="warning")]

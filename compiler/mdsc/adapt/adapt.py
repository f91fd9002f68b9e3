"""Turn a plan's outputs into the files that its host reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from mdsc.adapt.left_out import LeftOutPrompt, with_their_files, without_a_place
from mdsc.diagnostics import Diagnostic
from mdsc.incremental import Cache
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered

if TYPE_CHECKING:
    from mdsc.adapt.placement import Placement


class Adapted(Struct, frozen=True, eq=False):
    """The files of one host. Without a host, they are the rendered outputs themselves."""

    outputs: dict[str, Output]  # by their real paths below `out`
    # What became of each rendered output, by its host-neutral path. One that the host cannot take
    # stands for itself.
    by_neutral_path: dict[str, Output]
    placement: Placement | None = None
    shared_settings: set[str] = set()  # the real paths of files that people keep settings in
    diagnostics: list[Diagnostic] = []
    left_out: list[LeftOutPrompt] = []
    # What authors waived, which `mdsc diff` compares. Both are by host-neutral path.
    allowed: dict[str, Sequence[str]] = {}  # the names in each prompt's `allow`
    declined: set[str] = set()  # the prompts that are kept from this host
    withheld: frozenset[str] = frozenset()  # all the outputs that it does not get, for any reason
    instruction_files: frozenset[str] = frozenset()  # those built for any host, such as AGENTS.md


def adapt(rendered: Rendered, cache: Cache) -> Adapted:
    plan = rendered.plan
    if plan.host is None:
        return Adapted(rendered.outputs, rendered.outputs)
    # A project without hosts should not wait for these to load.
    from mdsc.adapt.files import AdaptedOutput, adapt_output
    from mdsc.adapt.limits import check_chains
    from mdsc.adapt.placement import check_real_paths, place
    from mdsc.adapt.repository import repository_for
    from mdsc.adapt.settings import make_settings

    placement = cache.call(place, plan, plan.host)
    settings = cache.call(make_settings, placement)
    outputs = dict(settings.outputs)
    by_neutral_path = dict(rendered.outputs)
    problems = [*placement.diagnostics, *settings.diagnostics]
    problems += cache.call(check_real_paths, placement, tuple(settings.outputs.values()))

    placed = [rendered.outputs[path] for path in placement.real_paths]
    rules = [output for output in placed if output.entry.is_standing]
    others = [output for output in placed if not output.entry.is_standing]
    results: list[AdaptedOutput] = []
    instruction_files: frozenset[str] = frozenset()
    if rules:
        from mdsc.adapt.rules.adapt import adapt_rules

        adapted_rules = adapt_rules(rules, rendered, placement, cache)
        results = adapted_rules.results
        outputs |= {file.path: file for file in adapted_rules.files}
        problems += adapted_rules.diagnostics
        instruction_files = adapted_rules.instruction_files
    repository = repository_for(placement, instruction_files, cache)
    results = cache.map(adapt_output, others, placement, repository) + results
    omitted_prompts = [result.file.neutral for result in results if result.is_omitted]
    omitted = with_their_files(omitted_prompts, placed)
    for result in results:
        problems += result.diagnostics
        neutral_path = result.file.neutral.path
        if neutral_path in omitted:
            continue
        by_neutral_path[neutral_path] = result.file
        if result.is_joined:
            continue
        for file in (result.file, *result.companions):
            outputs[file.path] = file
    left_out = [result.left_out for result in results if result.left_out]
    left_out += without_a_place(rendered.outputs.values(), placement)
    if plan.config.spec.hooks:
        from mdsc.adapt.hook_scripts import check_scripts

        scripts = [output for output in placed if output.entry.host_folder == "hooks"]
        problems += check_scripts(plan.config, scripts)
    problems += check_chains(rendered, plan.host)
    allowed = {result.file.neutral.path: result.allowed for result in results if result.allowed}
    declined = {
        result.file.neutral.path for result in results if result.is_omitted and not result.left_out
    }
    withheld = frozenset(omitted).union(rendered.outputs.keys() - placement.real_paths.keys())
    return Adapted(
        outputs,
        by_neutral_path,
        placement,
        settings.shared,
        problems,
        left_out,
        allowed,
        declined,
        withheld,
        instruction_files,
    )

"""What all the hosts make, as one list of files. Hosts may share a path if their bytes agree."""

from os.path import commonprefix
from typing import NamedTuple

from msgspec.structs import replace

from mdsc.adapt.rules.joined import JoinedOutput
from mdsc.diagnostics import Diagnostic
from mdsc.host_builds import HostBuild
from mdsc.incremental import Cache
from mdsc.plan.clashes import path_clashes
from mdsc.plan.plan import Plan
from mdsc.plan.sources import Entry
from mdsc.render.outputs import Output
from mdsc.write.records import Block, PlannedFile, Section, split_settings


class MergedOutputs(NamedTuple):
    """Both tables are by path below `out`."""

    outputs: dict[str, Output]  # all, with those that are not published
    files: dict[str, PlannedFile]  # what the writer is given
    diagnostics: list[Diagnostic]


def merge_outputs(builds: list[HostBuild], cache: Cache) -> MergedOutputs:
    if len(builds) == 1:
        return MergedOutputs(builds[0].adapted.outputs, _files_of(builds[0], cache), [])
    outputs: dict[str, Output] = {}
    files: dict[str, PlannedFile] = {}
    clashes: list[Diagnostic] = []
    for build in builds:
        own_files = _files_of(build, cache)
        for path in sorted(own_files.keys() & files.keys()):
            first, file = files[path], own_files[path]
            if first.settings is not None and file.settings is not None:
                first = replace(first, settings=first.settings + file.settings)
            elif first.block and file.block:
                joined, faults = cache.call(_union, outputs[path], build.adapted.outputs[path])
                sections = first.block.sections + file.block.sections
                block = Block(first.block.label, sections, first.block.limit or file.block.limit)
                outputs[path], first = joined, replace(first, data=joined.data, block=block)
                clashes += faults
            elif first.data != file.data or first.block or file.block:
                clashes += _clash(path, builds, build)
            variants = tuple(dict.fromkeys(first.variants + file.variants))
            own_files[path] = replace(first, variants=variants)
        files |= own_files
        for path, output in build.adapted.outputs.items():
            outputs.setdefault(path, output)
    paths = tuple((path, output.entry) for path, output in sorted(outputs.items()))
    return MergedOutputs(outputs, files, [*cache.call(_clashes_among, paths), *clashes])


def _files_of(build: HostBuild, cache: Cache) -> dict[str, PlannedFile]:
    outputs, shared = build.adapted.outputs, frozenset(build.adapted.shared_settings)
    files = cache.map(_planned_file, outputs.values(), build.plan, shared)
    return {path: file for path, file in zip(outputs, files, strict=True) if file}


def _planned_file(output: Output, plan: Plan, shared: frozenset[str]) -> PlannedFile | None:
    entry = output.entry
    if not entry.rule.spec.publish:
        return None
    variants = [variant.key for variant in output.variants]
    # A file that is the same for every host is the project's, and any build may remove it.
    is_settings = entry.rule not in plan.sources.by_rule
    if plan.host and (is_settings or entry.rule in plan.host_rules):
        variants = [key.on_host(plan.host.id) for key in variants]
    if plan.host and isinstance(output, JoinedOutput):
        return _planned_block(output, plan.host.id)
    file = PlannedFile(output.data, tuple(variants), output.executable, entry.is_copy)
    if plan.host and output.path in shared:
        settings = tuple(split_settings(output.path, output.data, variants[0]))
        return replace(file, settings=settings, json_extras=tuple(plan.host.spec.json_extras))
    return file


def _planned_block(output: JoinedOutput, host: str) -> PlannedFile:
    sections = []
    for rule in output.rules:
        text = rule.data_in_block
        alone = rule.data if rule.is_own_file else text
        for variant in rule.variants:
            key = variant.key.on_host(host)
            sections.append(Section(rule.marker_label, text, alone, rule.is_own_file, key))
    variants = tuple(dict.fromkeys(section.variant for section in sections))
    block = Block(output.project_label, tuple(sections), output.limit)
    return PlannedFile(output.data, variants, block=block)


def _union(first: Output, second: Output) -> tuple[Output, list[Diagnostic]]:
    """The rules that two hosts put in one file."""
    assert isinstance(first, JoinedOutput)
    assert isinstance(second, JoinedOutput)
    rules = {rule.name: rule for rule in first.rules}
    faults = []
    for rule in second.rules:
        earlier = rules.setdefault(rule.name, rule)
        # Equal bytes spare the decoding. Bytes that differ in line ends may still be one text.
        if earlier.data == rule.data or earlier.failed or rule.failed:
            continue
        if earlier.text != rule.text:
            offset = len(commonprefix([earlier.text, rule.text]))
            message = f"this rule differs here between hosts that share {first.path}"
            hint = "make its text the same for them"
            faults.append(earlier.error_at(offset, offset + 1, "output-clash", message, hint))
    return JoinedOutput.of(rules.values(), first.project_label, first.limit), faults


def _clashes_among(paths: tuple[tuple[str, Entry], ...]) -> list[Diagnostic]:
    return list(path_clashes(paths))


def _clash(path: str, builds: list[HostBuild], later: HostBuild) -> list[Diagnostic]:
    earlier = next(build for build in builds if path in build.adapted.outputs)
    output, other = earlier.adapted.outputs[path], later.adapted.outputs[path]
    if output.failed or other.failed:
        return []
    offset = len(commonprefix([output.text, other.text]))
    message = f"{path} differs here between host={earlier.host} and host={later.host}"
    hint = "put `{host}` in its `to`, or make the text the same for all"
    return [output.error_at(offset, offset + 1, "output-clash", message, hint)]

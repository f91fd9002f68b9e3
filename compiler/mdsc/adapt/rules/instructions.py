"""Instruction files, such as `CLAUDE.md`: which outputs stand for one, and what each says."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from mdsc.adapt.placement import Placement
from mdsc.adapt.rules import markers
from mdsc.config.host_schema import RuleFormat
from mdsc.config.loaded import LoadedConfig
from mdsc.config.out_folder import OutFolder
from mdsc.plan.sources import Entry


def instruction_files(placement: Placement, kind: str) -> dict[str, str]:
    """The outputs that stand for an instruction file: its name, by the output's neutral path."""
    config = placement.plan.config
    known = known_files(kind, config)
    names = {}
    for path, real_path in placement.real_paths.items():
        entry = placement.plan.targets[path].entry
        if not entry.is_standing:
            if real_path in known:
                names[path] = real_path
        elif name := own_file(entry, config):
            names[path] = name
    return names


def own_file(entry: Entry, config: LoadedConfig) -> str | None:
    """The instruction file that a rule is, if its output says so or its source is named as one."""
    if entry.rule.spec.file:
        return posixpath.normpath(entry.rule.spec.file)
    if entry.rule.spec.kept_in:  # It is one of the rules in that folder, whatever its name.
        return None
    name = posixpath.splitext(posixpath.basename(entry.source))[0] + ".md"
    in_folders = posixpath.join(entry.own_folders, name)
    known = known_files(str(entry.kind), config)
    if in_folders in known or name in known:
        return in_folders
    return next((file for file in known if posixpath.basename(file) == name), None)


@lru_cache(maxsize=1)  # It is asked for every rule and host.
def known_files(kind: str, config: LoadedConfig) -> list[str]:
    assert config.catalog
    forms = (host.spec.format_for(kind) for host in config.catalog.hosts.values())
    return [name for form in forms if isinstance(form, RuleFormat) for name in form.file_names]


class InstructionTexts:
    """What the instruction files will say after this build, apart from the project's blocks."""

    def __init__(
        self, placements: Sequence[Placement], kind: str, rendered: Mapping[str, str]
    ) -> None:
        config = placements[0].plan.config
        self.out = OutFolder(config)
        self._label = markers.label_of(config.spec.name)
        parts: dict[str, dict[str, str]] = defaultdict(dict)
        for placement in placements:
            for neutral_path, name in instruction_files(placement, kind).items():
                text = rendered.get(neutral_path)
                if text is None:  # Only another host gets it, and its source is near enough.
                    text = _source_text(placement.plan.targets[neutral_path].entry, config)
                parts[self.out.followed(placement.host.path(name))][neutral_path] = text
        self.planned = {path: "\n".join(texts.values()) for path, texts in parts.items()}

    def by_others(self, path: str) -> str:
        """What people and other projects have put in a file."""
        data = self.out.read(path)
        text = _decoded(markers.outside_blocks(data, self._label))
        is_adopted = text.split() == self.planned.get(path, "").split()
        if is_adopted or not text.strip() or self.out.built_for(path):
            return ""
        return text

    def says_more_than_rules(self, path: str, placement: Placement) -> bool:
        """Whether people wrote something in a file that a host does not get as a rule anyway."""
        text = _decoded(markers.outside_blocks(self.by_others(path).encode())).strip()
        if not text:
            return False
        plan = placement.plan
        entries = (plan.targets[neutral_path].entry for neutral_path in placement.real_paths)
        sources = (_source_text(entry, plan.config) for entry in entries if entry.is_standing)
        return not any(source.rstrip().endswith(text) for source in sources)


def _source_text(entry: Entry, config: LoadedConfig) -> str:
    try:
        return _decoded(config.tree.consult(config.tree.resolve(entry.source)))
    except OSError:  # That host's build reports it.
        return ""


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

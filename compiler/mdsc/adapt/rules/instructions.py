"""Instruction files, such as `CLAUDE.md`: which outputs stand for one, and what each says."""

import posixpath
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.out_folder import OutFolder
from mdsc.adapt.placement import Placement
from mdsc.adapt.rules import markers
from mdsc.config.host_schema import RuleFormat
from mdsc.config.loaded import LoadedConfig
from mdsc.incremental import Cache
from mdsc.plan.sources import Entry
from mdsc.render.render import Rendered, render


class PlannedText(Struct, frozen=True):
    """What one output will put in an instruction file."""

    path: str  # below `out`, and perhaps a link
    text: str
    is_rule: bool  # Any other output takes the whole file, and a rule leaves people's text there.


def planned_texts(
    rendered: Rendered, placements: Sequence[Placement], kind: str, cache: Cache
) -> tuple[PlannedText, ...]:
    """For all these hosts, of which one has been rendered."""
    found = []
    for placement in placements:
        names = cache.call(_instruction_outputs, placement, kind)
        outputs = rendered.outputs
        if not names.keys() <= outputs.keys():
            outputs = render(placement.plan, cache).outputs
        for neutral_path, name in names.items():
            output = outputs[neutral_path]
            path = placement.host.path(name)
            found.append(PlannedText(path, output.text, output.entry.is_standing))
    return tuple(dict.fromkeys(found))


def _instruction_outputs(placement: Placement, kind: str) -> dict[str, str]:
    """The name of the instruction file that an output stands for, by its neutral path."""
    config = placement.plan.config
    known = known_files(kind, config)
    names = {}
    for path, real_path in placement.real_paths.items():
        entry = placement.plan.targets[path].entry
        if not entry.rule.spec.publish:
            continue
        if entry.is_standing and (name := own_file(entry, config)):
            names[path] = name
        elif not entry.is_standing and real_path in known:
            names[path] = real_path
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
    """What the instruction files will say after this build, apart from the rules joined in them."""

    def __init__(self, planned: Sequence[PlannedText], config: LoadedConfig) -> None:
        self.out = OutFolder(config)
        self.planned = [replace(part, path=self.out.followed(part.path)) for part in planned]

    def of(self, path: str) -> list[str]:
        return [*(part.text for part in self.planned if part.path == path), self.kept(path)]

    def kept(self, path: str) -> str:
        """What the writer will leave in a file. It takes over one that a rule was copied from."""
        text = _plain(self.out.by_others(path))
        for part in self.planned:
            if part.path == path and (not part.is_rule or _plain(part.text.encode()) == text):
                return ""
        return text

    def has_peoples_text(self, path: str, placement: Placement) -> bool:
        """Whether a file says more than any project's block, or a copy of a rule for this host."""
        text = _plain(markers.outside_blocks(self.kept(path).encode()))
        if not text:
            return False
        plan = placement.plan
        entries = (plan.targets[neutral_path].entry for neutral_path in placement.real_paths)
        sources = (_source_of(entry, plan.config) for entry in entries if entry.is_standing)
        return text not in map(_plain, sources)


def _source_of(entry: Entry, config: LoadedConfig) -> bytes:
    try:
        return config.tree.consult(config.tree.resolve(entry.source))
    except OSError:  # That host's build reports it.
        return b""


def _plain(data: bytes) -> str:
    """A text without what differs between two saved copies of it."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()

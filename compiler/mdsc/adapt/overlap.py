"""Hosts that read each other's folders of prompts.

A host keeps one prompt of a name, so a second copy does no harm if it says the same, or if the host
prefers its own. This reports the other cases, and settles whose file is written in a folder that
is the own of several hosts. Rules are routed in `rules/`.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.adapt import Adapted
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.plain.written_for import own_host
from mdsc.adapt.prompt import loose_header_of
from mdsc.config.host_schema import OtherFolder
from mdsc.config.kinds import KINDS
from mdsc.diagnostics import Diagnostic, count
from mdsc.render.outputs import Output
from mdsc.tree import folders_of, is_within, parent_of

_EXAMPLES = 3
_SHARED = OtherFolder(takes="other", remedy="make their text the same for both")


class Copy(Struct, frozen=True):
    """One prompt, as it is built for one host."""

    file: Output
    name: str
    taken_as: str | None
    bundled: dict[str, Output]  # the other files of a skill, by host-neutral path


class _Side:
    """One host's prompts."""

    def __init__(self, adapted: Adapted) -> None:
        assert adapted.placement
        self.adapted = adapted
        self.placement = adapted.placement
        self.host = adapted.placement.host
        self.skills = self.host.skills_folder

    @cached_property
    def copies(self) -> dict[str, Copy]:
        """By host-neutral path."""
        files = {
            path: file
            for path, file in self.adapted.by_neutral_path.items()
            if path not in self.adapted.withheld and file.entry.rule.spec.publish
        }
        copies, by_folder = {}, {}
        for path, name in self.placement.names.items():
            file = files.get(path)
            if file is None or file.entry.kind is None or file.entry.is_standing:
                continue
            copies[path] = Copy(file, name.name, self.host.spec.taken_as(file.entry.kind), {})
            if KINDS[file.entry.kind].path_in_skills:
                by_folder[parent_of(path)] = copies[path]
        for path in files.keys() - copies.keys():
            for folder in folders_of(path):
                if folder in by_folder:
                    by_folder[folder].bundled[path] = files[path]
        return copies

    def folders_read(self, writer: "_Side") -> Iterator[tuple[str, OtherFolder]]:
        """Where it may find the files of another host."""
        if self.skills and self.skills == writer.skills:
            yield self.skills, _SHARED
        for folder, reading in self.host.spec.also_reads.items():
            if reading and folder != self.skills and (reading.in_home or not self.host.for_user):
                yield folder, reading


def share_folders(hosts: list[Adapted]) -> tuple[list[Adapted], list[Diagnostic]]:
    """The same hosts, now agreed on each file of a shared skill; and a warning for each folder
    from which a host loads something other than its own prompts."""
    sides = [_Side(adapted) for adapted in hosts]
    written = _shared_files(sides)
    warnings = []
    if not sides[0].placement.plan.config.is_switched_off("host-overlap"):
        warnings = list(_warnings(sides, written))
    settled = []
    for adapted in hosts:
        if shared := written.keys() & adapted.outputs.keys():
            adapted = replace(adapted, outputs=adapted.outputs | {p: written[p] for p in shared})
        settled.append(adapted)
    return settled, warnings


def _shared_files(sides: list[_Side]) -> dict[str, Output]:
    """The file to write at each path in a shared skills folder on which hosts disagree.

    It is that of the host which its source was written for, or else the first host's.
    """
    candidates: dict[str, list[tuple[bool, Output]]] = defaultdict(list)
    for side in sorted(sides, key=_precedence):
        if not side.skills or sum(other.skills == side.skills for other in sides) < 2:
            continue
        config = side.placement.plan.config
        for path, file in side.adapted.outputs.items():
            if is_within(path, side.skills):
                is_own = file.is_lenient and own_host(file.entry, config) is side.host
                candidates[path].append((is_own, file))
    written = {}
    for path, files in candidates.items():
        is_one_output = len({file.neutral.path for _, file in files}) == 1
        if is_one_output and len({file.data for _, file in files}) > 1:
            written[path] = max(files, key=lambda candidate: candidate[0])[1]
    return written


def _precedence(side: _Side) -> tuple[int, bool, str]:
    """The order of `hosts:`, so that it does not matter which hosts a build asks for."""
    listed, host = side.placement.plan.config.default_hosts, side.host
    return [*listed, host.id].index(host.id), host.spec.optional, host.id


def _warnings(sides: list[_Side], written: dict[str, Output]) -> Iterator[Diagnostic]:
    # What one host gets from one folder: the names of prompts, by what is wrong with them.
    faults: dict[tuple[_Side, str, str], dict[str, set[str]]] = {}
    for reader, writer in permutations(sides, 2):
        for folder, reading in reader.folders_read(writer):
            for path, copy in writer.copies.items():
                if copy.file.failed or not is_within(copy.file.path, folder):
                    continue
                if "/" in copy.name:  # No host was seen to load another's commands in folders.
                    continue
                if fault := _fault(reader, reader.copies.get(path), copy, reading, written):
                    found = faults.setdefault((reader, folder, reading.remedy), defaultdict(set))
                    found[fault].add(copy.name)
    for (reader, folder, remedy), found in faults.items():
        effects = "; ".join(fault.format(_in_words(names)) for fault, names in found.items())
        message = f"{reader.host.id} reads what other hosts get in {folder}, so it {effects}"
        hint = f"{remedy}; `warnings: {{host-overlap: off}}` silences this"
        yield (reader.placement.plan.config.key / "hosts").warning("host-overlap", message, hint)


def _fault(
    reader: _Side, own: Copy | None, other: Copy, reading: OtherFolder, written: dict[str, Output]
) -> str | None:
    """What comes of the reader's finding another host's copy; `{}` stands for the prompts."""
    if own is None:
        return "loads {}, not meant for it"
    if own.name != other.name or (own.taken_as != other.taken_as and reading.takes != "own"):
        return "has {} twice"
    if reading.takes == "own" or own.file.failed or _says_the_same(reader, own, other, written):
        return None
    verb = "loads" if reading.takes == "other" else "may load"
    return verb + " another host's text for {}"


def _says_the_same(reader: _Side, own: Copy, other: Copy, written: dict[str, Output]) -> bool:
    """Whether the files on disk give the reader what it was meant to get."""
    for path, file in own.bundled.items():
        theirs = other.bundled.get(path)
        if theirs is None or written.get(theirs.path, theirs).data != file.data:
            return False
    theirs = written.get(other.file.path, other.file)
    if theirs.data == own.file.data:
        return True
    kind_format = reader.host.spec.format_for(str(own.file.entry.kind))
    assert kind_format
    own_keys, own_text = _parts(own.file)
    their_keys, their_text = _parts(theirs)
    # A translation quotes values anew, and may add the name that the folder has anyway.
    keys = {*kind_format.keys, *own_keys} - {"name", "metadata"}
    return own_text == their_text and all(own_keys.get(k) == their_keys.get(k) for k in keys)


def _parts(file: Output) -> tuple[dict[str, Any], bytes]:
    """A prompt's keys and its text."""
    if isinstance(file, HostOutput) and file.layouts:
        return file.laid_out_keys, _trimmed(file.laid_out_body_bytes)
    header = loose_header_of(file)
    return header.data, file.text[header.body_start :].strip().encode()


def _trimmed(data: bytes) -> bytes:
    """As `str.strip` does it. A long text is decoded only if it may have other white space."""
    data = data.strip()
    edges = data[:1] + data[-1:]
    if edges.isascii() and edges.decode().isprintable():
        return data
    return data.decode().strip().encode()


def _in_words(names: set[str]) -> str:
    examples = ", ".join(sorted(names)[:_EXAMPLES])
    more = ", ..." if len(names) > _EXAMPLES else ""
    return f"{count(len(names), 'prompt')} ({examples}{more})"

"""Goldens: reviewed copies of outputs, or of some of their lines, kept under tests/goldens."""

from collections.abc import Collection
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt.adapt import Adapted
from mdsc.checks import mismatches
from mdsc.checks.accents import span_in
from mdsc.checks.contents import Contents
from mdsc.checks.golden_set import (
    Extract,
    GoldenSet,
    goldens_of_first_host,
    goldens_of_other_host,
    host_golden,
)
from mdsc.checks.mismatches import Mismatch, Piece
from mdsc.checks.passages import Passage
from mdsc.checks.scope import all_were_made
from mdsc.diagnostics import Diagnostic, Location, MdsError, collecting
from mdsc.incremental import Cache
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered
from mdsc.tree import GOLDENS_FOLDER, Tree


class HostFiles(Struct, frozen=True):
    """What was made for one host."""

    rendered: Rendered
    adapted: Adapted


class _Made(Struct, frozen=True, eq=False):
    """What a build makes for one golden."""

    data: bytes
    pieces: tuple[Piece, ...]


class GoldenReport(Struct, frozen=True, dict=True):
    """How a build compares with its goldens."""

    goldens: GoldenSet  # of all the hosts together
    mismatches: dict[str, Mismatch]
    faults: list[Diagnostic]  # in the entries, or in reading a golden
    skipped: list[Diagnostic] = []

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return [*self.faults, *mismatches.report(self.mismatches), *self.skipped]


def check_goldens(first: HostFiles, others: list[HostFiles], cache: Cache) -> GoldenReport:
    """`first` is the project's first host. The others are held to the frozen goldens."""
    plan, config = first.rendered.plan, first.rendered.plan.config
    goldens = cache.call(goldens_of_first_host, plan)
    faults = list(goldens.diagnostics)
    shared = _make(goldens, first, cache)
    for name, extract in goldens.extracts.items():
        made = shared.get(name)
        if made and not made.pieces:
            message = "this matches no line, so the golden can never fail"
            faults.append((extract.key / "lines").error("golden-empty", message))
            del shared[name]

    wanted = dict(shared)  # None for a golden that should not be stored
    skipped = []
    for host_files in others:
        host = host_files.rendered.plan.host
        assert host
        own = _own_goldens(host_files, shared, cache)
        if host.id in config.default_hosts and not host.for_user:
            wanted |= {host_golden(host.id, name): made for name, made in own.items()}
        elif differing := [name for name in own if _is_unheld(own[name], host.id, name, wanted)]:
            reason = f"they hold for the project's own `hosts:`, and {host.id} gets other text"
            if host.id in config.default_hosts:
                reason = f"they hold for a project, and {host.id} gets other text for a user"
            skipped.append(skip_warning(differing, reason))
    of_hosts = wanted.keys() - shared.keys()
    if of_hosts:
        goldens = replace(goldens, whole=goldens.whole | of_hosts, frozen=goldens.frozen | of_hosts)

    found: dict[str, Mismatch] = {}
    for name in sorted(wanted):
        with collecting(faults):
            is_frozen, is_doubtful = name in goldens.frozen, name in goldens.doubtful
            mismatch = cache.call(_compare, name, wanted[name], is_frozen, is_doubtful, config.tree)
            if mismatch:
                found[name] = mismatch
    return GoldenReport(goldens, found, faults, skipped)


def _is_unheld(made: _Made | None, host: str, name: str, wanted: dict[str, _Made | None]) -> bool:
    """Whether a host gets a text that differs from the first host's, and from its own golden's."""
    held = wanted.get(host_golden(host, name))
    return made is not None and (held is None or held.data != made.data)


def skip_warning(names: Collection[str], reason: str) -> Diagnostic:
    message = f"goldens were skipped: {reason}"
    return Diagnostic("check-skipped", message, severity="warning", variants=tuple(sorted(names)))


def read_golden(tree: Tree, name: str) -> bytes | None:
    """A stored golden, without what git or an editor may have added; None if there is none."""
    file = f"{GOLDENS_FOLDER}/{name}"
    try:
        return _normalised(tree.read(tree.resolve(file)))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        message = f"cannot read this golden: {error.strerror}"
        raise MdsError(Diagnostic("golden-unreadable", message, Location(file))) from None


def _normalised(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf")


def _own_goldens(
    files: HostFiles, shared: dict[str, _Made | None], cache: Cache
) -> dict[str, _Made | None]:
    """A later host's frozen goldens. None stands for one that it needs no file of its own for."""
    goldens = cache.call(goldens_of_other_host, files.rendered.plan)
    own = _make(goldens, files, cache)
    for name, made in own.items():
        first = shared.get(name)
        if name in files.adapted.withheld or (made and first and made.data == first.data):
            own[name] = None
    return own


def _make(goldens: GoldenSet, files: HostFiles, cache: Cache) -> dict[str, _Made | None]:
    """What each golden should hold: None for an orphan. One whose output failed is left out."""
    rendered, by_path = files.rendered, files.adapted.by_neutral_path
    made: dict[str, _Made | None] = dict.fromkeys(goldens.orphans)
    for name in goldens.whole:
        if not by_path[name].failed:
            made[name] = cache.call(_whole, by_path[name])
    for name, extract in goldens.extracts.items():
        if all_were_made(extract.paths, rendered):
            outputs = map(by_path.__getitem__, extract.paths)
            lines = cache.map(_matching_lines, outputs, extract, rendered.plan.config.tree)
            made[name] = cache.call(_joined, tuple(line for found in lines for line in found))
    return made


def _whole(file: Output) -> _Made:
    return _Made(file.data, (Piece(Passage(file, file.text), 0, file.text),))


def _joined(lines: tuple[Piece, ...]) -> _Made:
    return _Made("".join(line.text for line in lines).encode(), lines)


def _matching_lines(file: Output, extract: Extract, tree: Tree) -> list[Piece]:
    lines = []
    for passage in Contents(file, tree).prose:
        text = passage.text
        offsets = (span_in(text, match)[0] for match in extract.pattern.matches(text))
        terminated = text + "\n"
        for start in dict.fromkeys(text.rfind("\n", 0, offset) + 1 for offset in offsets):
            if start < len(text):
                end = terminated.index("\n", start) + 1
                lines.append(Piece(passage, start, terminated[start:end]))
    return lines


def _compare(
    name: str, made: _Made | None, is_frozen: bool, is_doubtful: bool, tree: Tree
) -> Mismatch | None:
    expected = read_golden(tree, name)
    if made is None:
        if expected is None:
            return None
        return Mismatch(name, expected, None, is_frozen, is_doubtful=is_doubtful)
    if expected == _normalised(made.data):
        return None
    return Mismatch(name, expected, made.data, is_frozen, made.pieces)

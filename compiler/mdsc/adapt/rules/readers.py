"""Which instruction files each of a project's hosts loads, with links and imports followed."""

import posixpath
import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from mdsc import markdown, os_path
from mdsc.adapt.placement import Placement
from mdsc.adapt.rules import markers
from mdsc.config.host_schema import RuleFormat
from mdsc.config.loaded import LoadedConfig
from mdsc.plan.sources import Entry
from mdsc.tree import Tree, is_safe_path

STUB_TEXT = "This project's rules are built by mdsc. Edit their sources, and not the built files.\n"


class Reader(Struct, frozen=True, eq=False):
    """One host, as a reader of rules. Paths are below `out`, with links followed."""

    placement: Placement
    form: RuleFormat
    files: dict[str, str]  # the path of each instruction file that it reads, by its usual name
    imported: frozenset[str]  # the files that those bring in
    fallbacks: dict[str, str]  # the files that it loads for want of its own, each with a remedy
    stub: str | None = None  # a file to write, which keeps it from loading other hosts' rules

    @property
    def id(self) -> str:
        return self.placement.host.id

    @property
    def joined_file(self) -> str | None:
        """The file that all its rules go to, if it has no file for each."""
        return self.files.get(str(self.form.path)) if self.form.is_joined else None

    def loads(self, path: str) -> bool:
        loaded = {*self.imported, *self.files.values()}
        config = self.placement.plan.config
        if not config.request.is_for_home:
            return path in loaded
        # Links may lead out of a home folder, and meet there.
        real = {os_path.realpath(config.out / file) for file in loaded}
        return os_path.realpath(config.out / path) in real


def find_readers(
    placements: tuple[Placement, ...], kind: str, planned: tuple[tuple[str, str], ...]
) -> tuple[Reader, ...]:
    """`planned` has the name and the coming text of each file that is a rule's own."""
    readers = []
    for placement in placements:
        host, config = placement.host, placement.plan.config
        form = host.spec.format_for(kind)
        if not isinstance(form, RuleFormat):
            continue
        files = {}
        for name in form.file_names:
            # In a home folder, a host reads only those for which its `user` table has a place.
            if not host.for_user or host.path(name) != name:
                files[name] = _followed(host.path(name), config)
        imported = _imported(form, files, dict(planned), config)
        fallbacks = {}
        if form.otherwise_reads and not host.for_user and not _has_any(files, placement):
            fallbacks = form.otherwise_reads
        readers.append(Reader(placement, form, files, imported, fallbacks))
    return tuple(_with_stub(reader, readers, dict(planned)) for reader in readers)


def _with_stub(reader: Reader, readers: list[Reader], planned: Mapping[str, str]) -> Reader:
    """A stub would also hide what people wrote in such a file, so then the choice is theirs."""
    built = {*planned, *(other.joined_file for other in readers)}
    shared = [path for path in reader.fallbacks if path in built]
    if not (reader.form.stub and shared):
        return reader
    config = reader.placement.plan.config
    for path in shared:
        if path not in planned and markers.has_own_text(_text_on_disk(path, config).encode()):
            return reader
    return replace(reader, fallbacks={}, stub=reader.form.stub)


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


def _has_any(files: dict[str, str], placement: Placement) -> bool:
    """Whether one of a host's instruction files has text, or is among the outputs."""
    plan = placement.plan
    rules = [target.entry for target in plan.targets.values() if target.entry.is_standing]
    planned = {*placement.real_paths.values(), *(own_file(rule, plan.config) for rule in rules)}
    return any(
        name in planned or _text_on_disk(path, plan.config).strip() not in ("", STUB_TEXT.strip())
        for name, path in files.items()
    )


def _imported(
    form: RuleFormat, files: dict[str, str], planned: Mapping[str, str], config: LoadedConfig
) -> frozenset[str]:
    """A `CLAUDE.md` often holds little more than `@AGENTS.md`."""
    meaning = form.meanings.get(form.imports or "")
    if meaning is None:
        return frozenset()
    found = set()
    for name, path in files.items():
        text = planned[name] if name in planned else _text_on_disk(path, config)
        code = markdown.Code(text)
        for match in re.finditer(meaning.match, text):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), match["path"]))
            if match["path"].startswith("~/") and config.request.for_user:
                target = match["path"].removeprefix("~/")
            if is_safe_path(target) and not code.is_fenced(match.start()):
                found.add(_followed(target, config))
    return frozenset(found)


def _followed(path: str, config: LoadedConfig) -> str:
    """Where a link such as `CLAUDE.md -> AGENTS.md` leads. The writer refuses one that leaves."""
    if posixpath.isabs(path):
        return path
    tree, out = _tree_of_out(config)
    try:
        real = posixpath.relpath(tree.resolve(posixpath.join(out, path)), tree.resolve(out) or ".")
    except (OSError, ValueError):
        return path
    return real if is_safe_path(real) else path


def _text_on_disk(path: str, config: LoadedConfig) -> str:
    tree, out = _tree_of_out(config)
    try:
        if config.request.is_for_home:  # A link or a variable may lead out of the home folder.
            return (config.out / path).read_text(encoding="utf-8", errors="replace")
        return tree.consult(tree.resolve(posixpath.join(out, path))).decode(errors="replace")
    except OSError:
        return ""


def _tree_of_out(config: LoadedConfig) -> tuple[Tree, str]:
    """A tree that holds `out`, and its name there. The project's is what `diff` and `watch` see."""
    name = os_path.relpath(config.out, config.tree.root)
    if name.partition("/")[0] == "..":
        return Tree(config.out), ""
    return config.tree, "" if name == "." else name

"""Which instruction files each of a project's hosts loads, with links and imports followed."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc import markdown, os_path
from mdsc.adapt.out_folder import OutFolder
from mdsc.adapt.placement import Placement
from mdsc.adapt.rules.instructions import InstructionTexts, PlannedText
from mdsc.config.host_schema import RuleFormat
from mdsc.config.loaded import LoadedConfig
from mdsc.diagnostics import MdsError
from mdsc.documents import SettingsFile
from mdsc.tree import is_safe_path

STUB_TEXT = "This project's rules are built by mdsc. Edit their sources, and not the built files.\n"


class Reader(Struct, frozen=True, eq=False):
    """One host, as a reader of rules. Paths are below `out`, with links followed."""

    placement: Placement
    form: RuleFormat
    files: dict[str, str]  # the path of each instruction file that it reads, by its usual name
    more_files: frozenset[str]  # those that its settings name, and those that any of them import
    fallbacks: dict[str, str] = {}  # the files that it loads for want of its own, with remedies
    stub: str | None = None  # a file to write, which keeps it from loading other hosts' rules

    @property
    def id(self) -> str:
        return self.placement.host.id

    @property
    def joined_file(self) -> str | None:
        """The file that all its rules go to, if it has no file for each."""
        return self.files.get(str(self.form.path)) if self.form.is_joined else None

    def loads(self, path: str) -> bool:
        loaded = {*self.more_files, *self.files.values()}
        config = self.placement.plan.config
        if not config.request.is_for_home:
            return path in loaded
        # Links may lead out of a home folder, and meet there.
        real = {os_path.realpath(config.out / file) for file in loaded}
        return os_path.realpath(config.out / path) in real


def find_readers(
    placements: tuple[Placement, ...], kind: str, planned: tuple[PlannedText, ...]
) -> tuple[Reader, ...]:
    config = placements[0].plan.config
    texts = InstructionTexts(planned, config)
    readers = []
    for placement in placements:
        host = placement.host
        form = host.spec.format_for(kind)
        if not isinstance(form, RuleFormat):
            continue
        files = {}
        for name in form.file_names:
            # In a home folder, a host reads only those for which its `user` table has a place.
            if not host.for_user or host.path(name) != name:
                files[name] = texts.out.followed(host.path(name))
        more_files: set[str] = set()
        if not host.for_user:
            more_files.update(map(texts.out.followed, named_in_settings(form, texts.out.by_others)))
        if form.imports:
            for path in {*files.values(), *more_files}:
                for text in texts.of(path):
                    more_files.update(imports_in(text, path, form, config))
        readers.append(Reader(placement, form, files, frozenset(more_files)))
    with_rules = {part.path for part in texts.planned if part.is_rule}
    with_rules.update(reader.joined_file for reader in readers if reader.joined_file)
    return tuple(_with_fallbacks(reader, with_rules, texts) for reader in readers)


def named_in_settings(form: RuleFormat, read: Callable[[str], bytes]) -> Iterator[str]:
    """People often tell a host to read `AGENTS.md` besides its own file."""
    for path, keys in form.reads_named_in.items():
        try:
            value: Any = SettingsFile(path, read(path)).data
        except (MdsError, OSError):  # The host cannot read them either.
            continue
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        for name in value if isinstance(value, list) else [value]:
            name = posixpath.normpath(name) if isinstance(name, str) else ""
            if is_safe_path(name) and name not in form.file_names:
                yield name


def _with_fallbacks(reader: Reader, with_rules: set[str], texts: InstructionTexts) -> Reader:
    """With no instruction file of its own, a host may load another's, unless it gets a stub."""
    fallbacks = reader.form.otherwise_reads
    if not fallbacks or reader.placement.host.for_user:
        return reader
    built = with_rules.union(part.path for part in texts.planned)
    for path in reader.files.values():
        if path in built or texts.kept(path) not in ("", STUB_TEXT.strip()):
            return reader
    shared = with_rules.intersection(map(texts.out.followed, fallbacks))
    # A stub would also hide what people wrote in such a file, so then the choice is theirs.
    hides_text = any(texts.has_peoples_text(path, reader.placement) for path in shared)
    if reader.form.stub and shared and not hides_text:
        return replace(reader, stub=reader.form.stub)
    return replace(reader, fallbacks=fallbacks)


def imports_in(text: str, path: str, form: RuleFormat, config: LoadedConfig) -> Iterator[str]:
    """The files that a text at this path brings in. A `CLAUDE.md` often has just `@AGENTS.md`."""
    meaning = form.meanings.get(form.imports or "")
    if meaning is None:
        return
    out, code = OutFolder(config), markdown.Code(text)
    for match in re.finditer(meaning.match, text):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), match["path"]))
        if match["path"].startswith("~/") and config.request.for_user:
            target = match["path"].removeprefix("~/")
        if is_safe_path(target) and (meaning.in_code or not code.holds(match.start())):
            yield out.followed(target)

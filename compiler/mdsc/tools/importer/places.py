"""Where hosts keep prompts, going by the hosts' own files."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from msgspec import Struct

from mdsc import globs
from mdsc.adapt.rules.readers import named_in_settings
from mdsc.config.host_schema import KindFormat, RuleFormat
from mdsc.config.hosts import BUILT_IN, DEFAULT_DIALECT, Host, load_host
from mdsc.config.kinds import KINDS
from mdsc.tree import Tree


class Place(Struct, frozen=True):
    """A folder in which one host reads one kind of prompt."""

    host: str
    kind: str
    folder: str
    suffix: str = ""  # such as `.agent.md`; a skill, which is a folder, has none
    is_usual: bool = True  # A build would put a prompt of that host here.
    has_folders: bool = False  # It would keep the prompt's folders too.

    @property
    def extension(self) -> str:
        return self.suffix.rpartition(".")[2]

    def below(self, pattern: str) -> str:
        """A glob that starts in this folder."""
        return posixpath.join(globs.escape(self.folder), pattern)


@cache
def all_hosts() -> dict[str, Host]:
    """The built-in hosts, in the order in which their copies of a prompt are preferred."""
    hosts = [load_host(id, {}, for_user=False) for id in BUILT_IN]
    hosts.sort(key=lambda host: (host.id != DEFAULT_DIALECT, host.spec.optional))
    return {host.id: host for host in hosts}


def plugin_host() -> Host:
    return next(host for host in all_hosts().values() if host.spec.plugin_manifest)


def repository_hosts() -> list[Host]:
    """The hosts that read their files from a working repository."""
    return [host for host in all_hosts().values() if not host.spec.plugin_manifest]


@cache
def repository_places() -> list[Place]:
    """A folder that several hosts read counts as the first one's."""
    places: dict[tuple[str, str], Place] = {}
    for place in [place for host in repository_hosts() for place in _places_of(host)]:
        places.setdefault((place.folder, place.suffix), place)
    return list(places.values())


def _places_of(host: Host) -> Iterator[Place]:
    spec = host.spec
    for name, kind in KINDS.items():
        formats: list[KindFormat | None] = [spec.own_format(name), spec.sources.kinds.get(name)]
        if kind.path_in_skills and spec.skills:
            yield Place(host.id, name, spec.skills)
        for form in formats:
            if form and form.path and "{name}" in form.path:
                folder, _, suffix = form.path.partition("/{name}")
                yield Place(host.id, name, folder, suffix, has_folders=form.folders)
        for path in spec.sources.also_in.get(name, []):
            folder, _, suffix = path.partition("{name}")
            yield Place(host.id, name, folder.rstrip("/"), suffix, is_usual=False)


def rule_format(host: str) -> RuleFormat | None:
    form = all_hosts()[host].spec.format_for("rule")
    return form if isinstance(form, RuleFormat) else None


@cache
def instruction_files() -> dict[str, list[str]]:
    """Each file such as `AGENTS.md` with the hosts that read it, those that have no other first."""
    readers: dict[str, list[str]] = {}
    forms = {host.id: form for host in repository_hosts() if (form := rule_format(host.id))}
    for id, form in sorted(forms.items(), key=lambda item: not item[1].is_joined):
        for name in form.file_names:
            readers.setdefault(name, []).append(id)
    return readers


def files_in_settings(host: str, tree: Tree) -> list[str]:
    """The instruction files that a repository's settings tell a host to read, besides its own."""
    form = rule_format(host)
    if form is None:
        return []
    real_paths = []
    for name in named_in_settings(form, lambda path: tree.consult(tree.resolve(path))):
        with suppress(OSError):  # A link may lead out of the repository.
            real_paths.append(tree.resolve(name))
    return real_paths

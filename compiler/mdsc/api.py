"""Projects, hosts and output folders, for programs. `docs/api.md` describes them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec.structs import replace

from mdsc import os_path, pipeline
from mdsc.config.owner import Owner
from mdsc.config.request import BuildRequest, StrPath, project_request
from mdsc.render.render import Progress
from mdsc.result import Build
from mdsc.tree import Tree, is_safe_path
from mdsc.write.project_out import clean
from mdsc.write.records import PlannedFile, Selection, WritePlan
from mdsc.write.writer import Writer

if TYPE_CHECKING:
    from mdsc.smoke.report import SmokeReport
    from mdsc.smoke.run import Announce


class Project:
    """Where a project is, and how to build it. Each `build` reads its files afresh."""

    def __init__(self, request: BuildRequest) -> None:
        self._request = request

    @classmethod
    def load(
        cls,
        root: StrPath = ".",
        *,
        vars: Mapping[str, Any] | None = None,
        out: StrPath | None = None,
        hosts: str | Iterable[str] | None = None,
        scope: Literal["project", "user"] = "project",
        manifest: StrPath | None = None,
    ) -> Project:
        """The project whose `mdsc.yaml` is in this folder or above it.

        `vars`, `out` and `hosts` beat the project file's. In the scope `user`, files get each
        host's per-user paths, and `out` is the home folder. `manifest` is a file to keep the list
        of written files in, in place of the one in `out`.
        """
        if scope not in ("project", "user"):
            raise ValueError(f"scope must be 'project' or 'user', not {scope!r}")
        if out is None and scope == "user":
            out = Path.home()
        request = replace(
            project_request(root).writing_to(out),
            vars=dict(vars or {}),
            hosts=_as_list(hosts or ()),
            for_user=scope == "user",
            manifest=_absolute(manifest),
        )
        return cls(request)

    @property
    def root(self) -> Path:
        return self._request.tree.root

    @property
    def out(self) -> Path | None:
        """The output folder, if one was given in place of the project file's."""
        return self._request.out

    def build(
        self,
        *,
        only: Mapping[str, str | Collection[str]] | None = None,
        check: bool = True,
        progress: Progress | None = None,
    ) -> Build:
        """Build in memory. Problems are in the result's `diagnostics`, and nothing is raised."""
        request = replace(
            self._request,
            tree=Tree(self.root),
            only={matrix: _as_list(ids) for matrix, ids in (only or {}).items()},
            checks="all" if check else "lints",
        )
        return pipeline.build(request, progress=progress)

    def smoke(
        self, *, timeout: float = 120, dry_run: bool = False, announce: Announce | None = None
    ) -> SmokeReport:
        """Start each installed host against a scripted model, and report what it loaded.

        The build goes to a scratch folder, whatever `out` is. Before any host starts, `announce`
        gets the commands that will run. Raises MdsError if the project does not build.
        """
        from mdsc.smoke.run import run_smoke_test

        request = replace(self._request, tree=Tree(self.root))
        return run_smoke_test(request, timeout=timeout, dry_run=dry_run, announce=announce)

    def remove(self, *, force: bool = False, keep_edited: bool = False) -> WritePlan:
        """Take away what this project wrote for `hosts`; with none given, all that it wrote.

        Its entries in shared settings go too. Nothing is compiled. Raises MdsError, and removes
        nothing, if a file was edited, unless `force` removes that too or `keep_edited` leaves it
        to its editor. The result's `conflicts` name such files.
        """
        request = replace(self._request, tree=Tree(self.root))
        _, plan = clean(request, force=force, keep_edited=keep_edited)
        return plan


class HostInfo(NamedTuple):
    """What a program may need to know of a built-in host."""

    id: str
    title: str
    has_user_scope: bool
    hook_events: dict[str, str]  # the host's own name for each event that it has
    has_agents: bool
    is_optional: bool  # `all` leaves it out


def built_in_hosts() -> list[HostInfo]:
    from mdsc.config.hosts import BUILT_IN, load_host

    specs = {id: load_host(id, {}, for_user=False).spec for id in BUILT_IN}
    return [
        HostInfo(
            id,
            spec.facts.get("title", id),
            has_user_scope=spec.user is not None,
            hook_events=dict(spec.hooks.events.items()) if spec.hooks else {},
            has_agents=spec.own_format("agent") is not None,
            is_optional=spec.optional,
        )
        for id, spec in specs.items()
    ]


def write_files(
    out: StrPath,
    files: Mapping[str, bytes],
    *,
    name: str,
    manifest: StrPath | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> WritePlan:
    """Write files as a build does, and prune those that `name` wrote before and no longer has.

    Raises MdsError, and writes nothing, if a file that was edited or is not ours is in the way.
    With `dry_run` nothing is written, and such files are in the result's `conflicts`.
    """
    for path in files:
        if not is_safe_path(path):
            raise ValueError(f"{path!r} is not a file's path inside the folder")
    planned = {path: PlannedFile(data, is_exact=True) for path, data in files.items()}
    writer = _plain_writer(out, name, manifest)
    if dry_run:
        return writer.compare(planned, Selection(), force=force)
    return writer.write(planned, Selection(), force=force)


def remove_files(
    out: StrPath,
    *,
    name: str,
    manifest: StrPath | None = None,
    force: bool = False,
    keep_edited: bool = False,
) -> WritePlan:
    """Take away what `write_files` wrote under this name, as `Project.remove` does."""
    writer = _plain_writer(out, name, manifest)
    return writer.remove(Selection(), force=force, keep_edited=keep_edited)


def _plain_writer(out: StrPath, name: str, manifest: StrPath | None) -> Writer:
    return Writer(Path(os_path.abspath(out)), Owner(name), manifest_path=_absolute(manifest))


def _absolute(path: StrPath | None) -> Path | None:
    return None if path is None else Path(os_path.abspath(path))


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)

"""The files that a repository will have after a build into its root, for prompts to link to."""

import posixpath
from functools import cache, cached_property

from mdsc.adapt.out_folder import OutFolder
from mdsc.adapt.placement import Placement, placements_of_all_hosts
from mdsc.config.hosts import BUILT_IN, load_host
from mdsc.ignores import Ignores
from mdsc.incremental import Cache
from mdsc.plan.plan import Plan
from mdsc.tree import FileType, all_folders_of, parent_of


class Repository:
    """As one host's build sees it. `host_files` are those that no source stands for."""

    def __init__(
        self, plan: Plan, placements: tuple[Placement, ...], host_files: frozenset[str]
    ) -> None:
        self._tree = plan.config.tree
        self._listing = cache(self._tree.listing)
        self._ignores = Ignores(self._tree)
        self._out = OutFolder(plan.config)
        self._hosts = [placement.host for placement in placements]
        files = set(host_files)
        for placement in placements:
            for neutral_path, path in placement.real_paths.items():
                if placement.plan.targets[neutral_path].entry.rule.spec.publish:
                    files.add(path)
        self._planned = files | all_folders_of(files)
        # Not all of their files are known here, so any that they have is taken to stay.
        self._other_hosts = {one.host.id for one in placements if one.host is not plan.host}

    def will_have(self, path: str) -> bool:
        """An output that is no longer planned does not count, since this build will remove it."""
        path = posixpath.normpath(path)
        if path in self._planned:
            return True
        return self._tree.exists(path) and not self._out.is_only_built(path, self._other_hosts)

    def will_commit(self, path: str) -> bool:
        """Whether a clone will have this path, once the project is built and committed.

        Outputs depend on this, so an earlier build, an ignored file or a submodule must not count.
        """
        if path == "." or path in self._planned or path in self._settings:
            return True
        try:
            path = self._tree.resolve(path)
            if self._tree.is_in_submodule(path):
                return False
            file_type = self._listing(parent_of(path)).get(posixpath.basename(path))
            return file_type is not None and self._is_kept_by_git(path, file_type)
        except OSError:  # A link leads out of the project, or something cannot be read.
            return False

    def _is_kept_by_git(self, path: str, file_type: FileType) -> bool:
        is_folder = file_type is FileType.FOLDER
        if self._ignores.covers_route(path, is_folder=is_folder, start=""):
            return False
        if not is_folder:
            return not self._out.is_only_built(path, kept_hosts=set())
        if self._tree.is_submodule(path):
            return False
        # Git keeps a folder only for the sake of a file in it.
        below = self._tree.survey(path).items()
        return any(self._is_kept_by_git(f"{path}/{name}", kind) for name, kind in below)

    @cached_property
    def _settings(self) -> set[str]:
        """Hosts' settings count as always there, since people and builds both make those files."""
        hosts = [*self._hosts, *(load_host(id, {}, for_user=False) for id in BUILT_IN)]
        parts = [part for host in hosts for part in (host.spec.hooks, host.spec.mcp)]
        files = {part.path for part in parts if part and part.shared}
        return files | all_folders_of(files)


def repository_for(
    placement: Placement, instruction_files: frozenset[str], cache: Cache
) -> Repository | None:
    """The one that a host's prompts are adapted to; None unless `out` is the project's folder."""
    if not placement.plan.config.builds_into_root:
        return None
    placements = placements_of_all_hosts(placement, cache)
    return cache.call(Repository, placement.plan, placements, instruction_files)

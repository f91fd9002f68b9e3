"""The files that a repository will have after a build into its root, for prompts to link to."""

import posixpath

from mdsc.adapt.adapt import Adapted
from mdsc.adapt.out_folder import OutFolder
from mdsc.adapt.placement import Placement, placements_of_all_hosts
from mdsc.checks.contents import ContentsByPath
from mdsc.incremental import Cache
from mdsc.plan.plan import Plan
from mdsc.tree import all_folders_of


class Repository:
    """As one host's build sees it. `host_files` are those that no source stands for."""

    def __init__(
        self, plan: Plan, placements: tuple[Placement, ...], host_files: frozenset[str]
    ) -> None:
        self._tree = plan.config.tree
        self._out = OutFolder(plan.config)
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


def repository_of(
    plan: Plan, adapted: Adapted, contents: ContentsByPath, cache: Cache
) -> Repository:
    placements = placements_of_all_hosts(adapted.placement, cache) if adapted.placement else ()
    host_files = adapted.instruction_files.union(contents.host_files)
    return cache.call(Repository, plan, placements, host_files)

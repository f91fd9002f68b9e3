"""The files that a repository will have after a build into its root, for prompts to link to."""

import posixpath

from mdsc.adapt.out_folder import OutFolder
from mdsc.adapt.placement import Placement
from mdsc.ignores import IGNORE_FILE, Ignores
from mdsc.plan.plan import Plan
from mdsc.tree import all_folders_of


class Repository:
    """As one host's build sees it. `host_files` are those that no source stands for."""

    def __init__(
        self, plan: Plan, placements: tuple[Placement, ...], host_files: frozenset[str]
    ) -> None:
        self._tree = plan.config.tree
        self._ignores = Ignores(self._tree, self._has_ignore_file)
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

    def has_in_every_clone(self, path: str) -> bool:
        """Outputs depend on this, so neither an earlier build nor an ignored file may count."""
        if path in self._planned:
            return True
        if not self._tree.exists(path) or self._out.is_only_built(path, kept_hosts=set()):
            return False
        try:
            self._tree.resolve(path)
            return not self._ignores.covers_route(path, is_folder=True, start="")
        except OSError:  # A link leads out of the project, or an ignore file cannot be read.
            return False

    def _has_ignore_file(self, folder: str) -> bool:
        return self._tree.exists(posixpath.join(folder, IGNORE_FILE))

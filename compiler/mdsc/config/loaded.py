"""What the first stage returns, and every later one reads."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from mdsc import os_path
from mdsc.config.keys import ConfigKey, Declared
from mdsc.config.matrix import Matrix
from mdsc.config.request import BuildRequest
from mdsc.config.schema import Budget, Config, Golden, Guard, OutputRule, listed
from mdsc.diagnostics import Diagnostic
from mdsc.tree import GOLDENS_FOLDER, Tree
from mdsc.variant_key import HOST_MATRIX

if TYPE_CHECKING:
    from mdsc.config.hosts import Catalog, Host

Rule = Declared[OutputRule]
ADD_HOSTS = "add, for example, `hosts: [claude]` to mdsc.yaml, or pass `--host`"


class LoadedConfig(Struct, frozen=True, eq=False):
    """The project file, with all the files that it names."""

    request: BuildRequest
    spec: Config  # the project file as it is written
    key: ConfigKey  # the top of that file
    variables: dict[str, Any]  # `vars` and `data`, under those of the request
    rules: list[Rule]
    budgets: list[Declared[Budget]] = []
    guards: list[Declared[Guard]] = []
    goldens: list[Declared[Golden]] = []
    included_files: list[str] = []  # those of `include` that could be read
    matrices: dict[str, Matrix] = {}
    unreadable_names: set[str] = set()  # whose data file or matrix has an error
    catalog: Catalog | None = None  # None for a build without hosts
    # The project's first host comes first. A build without hosts is made once, for None. The
    # list is empty if the choice of hosts or providers is itself an error.
    hosts_to_build: list[Host | None] = []
    other_hosts: list[Host] = []  # those of `hosts:` that were not asked for
    diagnostics: list[Diagnostic] = []

    @property
    def tree(self) -> Tree:
        return self.request.tree

    @property
    def declared_out(self) -> Path:
        """The output folder of the project file, whatever the request says."""
        return Path(os_path.normpath(self.tree.root / self.spec.out))

    @property
    def out(self) -> Path:
        return self.request.out or self.declared_out

    @property
    def builds_into_root(self) -> bool:
        return self.out == self.tree.root

    @property
    def default_hosts(self) -> list[str]:
        return listed(self.spec.hosts)

    @property
    def has_hosts(self) -> bool:
        return bool(self.request.hosts or self.spec.hosts)

    @property
    def has_all_checks(self) -> bool:
        return len(self.included_files) == len(listed(self.spec.include))

    @property
    def every_matrix(self) -> dict[str, Matrix]:
        """The project's matrices, and the built-in one of hosts."""
        if self.catalog is None:
            return self.matrices
        return self.matrices | {HOST_MATRIX: self.catalog.matrix}

    def is_input(self, real_path: str) -> bool:
        """Whether builds read the file at this real, absolute path. No output may replace it."""
        if os_path.IS_WINDOWS:  # The file may be spelt in another letter case.
            real_path = os_path.realpath(real_path)
        if real_path in self.request.other_inputs:
            return True
        root = self.tree.path("")
        if not real_path.startswith(root):
            return False
        name = real_path.removeprefix(root)
        is_golden = bool(self.goldens) and name.startswith(f"{GOLDENS_FOLDER}/")
        return is_golden or name in self.tree.files

    def wants(self, diagnostic: Diagnostic) -> bool:
        """False for a warning that is switched off, and for the echo of another error."""
        if diagnostic.severity == "warning":
            return not self.is_switched_off(diagnostic.code)
        if not self.unreadable_names:
            return True
        return diagnostic.about not in {*self.unreadable_names, "matrix"}

    def is_switched_off(self, code: str) -> bool:
        return self.spec.warnings.get(code) in (False, "off")

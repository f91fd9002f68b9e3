"""Warnings about what a project declares and no output uses."""

from collections.abc import Iterator

from mdsc.diagnostics import Diagnostic
from mdsc.project.outputs import Site


class WarningCheck:
    def __init__(self) -> None:
        self.diagnostics: list[Diagnostic] = []

    def update(self, site: Site, changed: set[str]) -> None:
        # What a failed output would have used is unknown.
        self.diagnostics = [] if site.failed else list(_unused_in_matrices(site))


def _unused_in_matrices(site: Site) -> Iterator[Diagnostic]:
    uses = [each for each in (*site.reached, *site.plan.variants.reached) if type(each) is tuple]
    called = {(label.partition("=")[0], name) for label, name in uses}
    for matrix in site.plan.matrices.values():
        for name in matrix.capabilities:
            if (matrix.name, name) in called:
                continue
            location = matrix.place.document.locate(("capabilities", name), key=True)
            message, hint = f"no output uses the capability `{name}`", "use it, or remove its row"
            yield Diagnostic("unused-capability", message, location, hint, "warning")
        modules = {module: None for each in matrix.providers.values() for module in each.modules}
        for define in (f.define for module in modules for f in module.offered.values()):
            if define not in site.reached and define.name != matrix.fallback:
                message, hint = (
                    f"no output uses the define `{define.name}`",
                    "call it, or remove it",
                )
                yield Diagnostic("unused-define", message, define.location, hint, "warning")

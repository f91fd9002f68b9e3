"""Known traps: the project's own, and the kit's."""

from collections import Counter
from collections.abc import Iterable

from devflow.workflow.reading import Reader
from devflow.workflow.schema import Pitfall, Pitfalls
from devflow.workflow.validation import KIT, pitfall_errors


def read_pitfalls(reader: Reader) -> list[Pitfall]:
    """The project's first. One of them hides the kit's pitfall of the same id."""
    own = reader.yaml(reader.project.folder / "pitfalls.yaml", Pitfalls(1))
    reader.errors += pitfall_errors(own)
    taken = {each.id for each in own.value.pitfalls}
    supplied = reader.yaml(KIT / "pitfalls.yaml", Pitfalls(1)).value.pitfalls
    relevant = (each for each in supplied if each.id not in taken and each.applies())
    return [*own.value.pitfalls, *relevant]


def ranked(pitfalls: Iterable[Pitfall], hits: Counter[str]) -> list[Pitfall]:
    return sorted(pitfalls, key=lambda each: -hits[each.id])

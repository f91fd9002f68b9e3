"""What an edit reaches. This is all that `watch` adds to an ordinary build.

The stages hand their work to a `Cache` as plain functions. After an edit, a function runs again
only if its arguments are other objects than last time, or if it read a file that changed. Since
nothing changes a value once it is made, a value that was reused is the very same object, and
whatever was computed from it is reused in turn.

A function that is given to the cache must not itself use the cache or the loader.
"""

import operator
from collections.abc import Callable, Collection, Hashable, Iterable
from itertools import compress, count
from typing import Any, Protocol, TypeVar, TypeVarTuple

from msgspec import Struct

from mdsc.language.loader import Loader
from mdsc.language.modules import Module


class MadeFromSources(Protocol):
    """An output, as the cache sees it."""

    @property
    def made_from(self) -> Collection[Module | str]:
        """The modules that were evaluated for it, or the name of the file that was copied."""

    @property
    def failed(self) -> bool: ...


Item = TypeVar("Item")
Value = TypeVar("Value")
Output = TypeVar("Output", bound=MadeFromSources)
Arguments = TypeVarTuple("Arguments")


class _Result(Struct, frozen=True):
    value: Any
    files: frozenset[str] = frozenset()  # those that were read to compute it


class Cache:
    """The work of the last build. Call `forget` before each later build."""

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self._reads = loader.tree.reads
        self._reads.clear()
        # A result moves from the first table to the second when a build uses it again. What no
        # build asks for is thus dropped, and memory stays flat.
        self._earlier: dict[Hashable, _Result] = {}
        self._current: dict[Hashable, _Result] = {}
        self._stale: set[Module | str] = set()

    def forget(self, changed: Collection[str] = (), *, moved: bool = False) -> None:
        """`changed` names the files that were edited. `moved` says that some came or went."""
        self._stale = {*changed, *self.loader.forget(changed)}
        self._earlier = {}
        if moved:
            self.loader.tree.forget()
        else:
            for key, result in self._current.items():
                if result.files.isdisjoint(changed):
                    self._earlier[key] = result
        self._current = {}
        self._reads.clear()

    def call(self, function: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
        """`function(*arguments)`. The arguments must be hashable."""
        key = (function, *arguments)
        result = self._current.get(key) or self._earlier.get(key)
        if result is None:
            mark = len(self._reads)
            result = _Result(function(*arguments), frozenset(self._reads[mark:]))
        self._current[key] = result
        value: Value = result.value
        return value

    def map(
        self,
        function: Callable[[Item, *Arguments], Value],
        items: Iterable[Item],
        *arguments: *Arguments,
    ) -> list[Value]:
        """`function(item, *arguments)` for every item.

        Items are compared with last time's by position, which costs next to nothing even for ten
        thousand outputs. So give them in a steady order.
        """
        key = (function, *arguments)
        items, mark = list(items), len(self._reads)
        earlier = self._current.get(key) or self._earlier.get(key) or _Result(([], []))
        earlier_items, earlier_values = earlier.value
        values: list[Value] = earlier_values[: len(items)]
        for index in compress(count(), map(operator.ne, items, earlier_items)):
            values[index] = function(items[index], *arguments)
        values += [function(item, *arguments) for item in items[len(values) :]]
        self._current[key] = _Result((items, values), earlier.files.union(self._reads[mark:]))
        return values

    def outputs(
        self, plan: Hashable, paths: Iterable[str], render: Callable[[list[str]], dict[str, Output]]
    ) -> dict[str, Output]:
        """A plan's outputs by path. `render` is asked for those that the edit reached.

        Which providers an output calls is known only once it is rendered, so here the result, and
        not the arguments, says what it depends on.
        """
        earlier = self._current.get(plan) or self._earlier.get(plan)
        outputs: dict[str, Output] = {}
        if earlier is not None:
            outputs = dict(earlier.value)
            is_untouched = self._stale.isdisjoint
            paths = [
                path
                for path, output in outputs.items()
                if output.failed or not is_untouched(output.made_from)
            ]
        outputs.update(render(sorted(paths)))
        self._current[plan] = _Result(outputs)
        return outputs

"""Objects whose defines can be called, as in `provider.release(x)`.

The language knows nothing of matrices. Whoever puts a namespace among the variables also supplies
the dispatcher that says which define answers a call on it.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

from mdsc.diagnostics import Diagnostic
from mdsc.language.nodes import Node

if TYPE_CHECKING:
    from mdsc.language.expressions import QualifiedCall
    from mdsc.language.modules import BoundDefine

# The field of a namespace that tells which of its defines can be called: `provider.can.release`.
CAN = "can"


class Namespace(dict[str, Any]):
    """A source sees its items as fields. Unlike a dict, it can be in a set, by its identity."""

    variable: str  # the name by which its defines see it

    lacking: frozenset[str] = frozenset()  # fields that only a condition may read, and finds null

    __hash__ = object.__hash__  # type: ignore[assignment]


class Dispatcher(Protocol):
    """Answers the calls on namespaces."""

    def callable_names(self, owner: Namespace) -> Collection[str]: ...

    def hint_for_missing(self, name: str) -> str | None:
        """How to get the namespace of this name among the variables, if there is one."""

    def check(self, owner: Namespace, call: QualifiedCall) -> list[Diagnostic]:
        """Everything that is wrong with a call, wherever it stands and in any variant."""

    def select(
        self, owner: Namespace, call: QualifiedCall, arguments: list[Any]
    ) -> tuple[BoundDefine, list[Any]]:
        """What answers a call that was reached, and with which arguments. Raises EvalError."""


class Reached(Struct, gc=False):
    """What an evaluation came across."""

    nodes: set[Node] = set()  # the branches that were taken, and the defines that were called
    members: set[tuple[Namespace, str]] = set()  # what was called or tested on each namespace

    def update(self, other: Reached) -> None:
        self.nodes |= other.nodes
        self.members |= other.members

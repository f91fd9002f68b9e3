"""What the writer is given, and what it finds."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from mdsc.diagnostics import Diagnostic
from mdsc.documents import SettingsFile
from mdsc.variant_key import HOST_MATRIX, VariantKey

FORCE_HINT = "move your changes to its source, or pass `--force` to discard them"


class Setting(Struct, frozen=True):
    """One entry of ours in a file that people keep their own settings in."""

    keys: tuple[str, ...]
    is_item: bool  # It is one item of the list at these keys, and not the whole value.
    value: Any
    variant: VariantKey


def split_settings(path: str, content: bytes, variant: VariantKey) -> Iterator[Setting]:
    """An object's entries, such as one server of `mcpServers`, or one hook of `hooks.Stop`."""
    for key, outer in SettingsFile(path, content).data.items():
        values: dict[tuple[str, ...], Any] = {(key,): outer}
        if isinstance(outer, dict):
            values = {(key, inner_key): value for inner_key, value in outer.items()}
        for keys, value in values.items():
            if isinstance(value, list):
                yield from (Setting(keys, True, item, variant) for item in value)
            else:
                yield Setting(keys, False, value, variant)


class Section(Struct, frozen=True):
    """One rule of ours in an instruction file that people keep their own text in."""

    label: str
    text: bytes  # as it stands in a block
    alone: bytes  # as it stands in a file that holds nothing else
    is_own_file: (
        bool  # The file is this rule's own, and has no markers while the rule is all of it.
    )
    variant: VariantKey


class Block(Struct, frozen=True):
    """All the rules for one instruction file."""

    label: str
    sections: tuple[Section, ...]
    limit: int | None = None  # the bytes after which a host stops reading the file


class PlannedFile(Struct, frozen=True, gc=False):
    """What should be at one path."""

    data: bytes
    variants: tuple[VariantKey, ...] = (VariantKey(),)
    executable: bool = False
    is_exact: bool = False  # CRLF on disk does not count as LF.
    settings: tuple[Setting, ...] | None = None  # if it is merged into a shared file
    block: Block | None = None  # likewise
    json_extras: tuple[str, ...] = ()  # what the host that reads these settings takes in JSON

    @property
    def is_shared(self) -> bool:
        return self.settings is not None or self.block is not None


class Selection(Struct, frozen=True):
    """The variants that are being written: for some matrices, the providers that were chosen."""

    chosen: Mapping[str, Collection[str]] = {}
    is_exclusive: bool = False  # It leaves out what was made without these matrices.
    spares_originals: bool = False  # It leaves out what was there before a build adopted it.

    @property
    def hosts(self) -> Collection[str]:
        return self.chosen.get(HOST_MATRIX, ())

    def covers(self, variant: VariantKey) -> bool:
        ids = dict(variant.choices)
        for matrix, chosen_ids in self.chosen.items():
            if matrix in ids and ids[matrix] not in chosen_ids:
                return False
            if matrix not in ids and self.is_exclusive:
                return False
        return True

    def with_hosts(self, hosts: Collection[str]) -> "Selection":
        """The same selection, widened to these hosts too."""
        if self.is_exclusive or HOST_MATRIX not in self.chosen:
            return self
        return Selection({**self.chosen, HOST_MATRIX: [*self.chosen[HOST_MATRIX], *hosts]})

    def covers_any(self, variants: Iterable[VariantKey]) -> bool:
        return not self.chosen or any(map(self.covers, variants))

    def covers_label(self, label: str) -> bool:
        """For a variant as the manifest has it."""
        return self.covers(VariantKey.from_label(label))

    def labels_of(self, variants: Iterable[VariantKey]) -> tuple[str, ...]:
        """The sorted labels of those that it covers."""
        return tuple(sorted({variant.label for variant in variants if self.covers(variant)}))

    def uncovered(self, labels: Iterable[str]) -> tuple[str, ...]:
        """Those that a file was also written for, and that this build says nothing about."""
        if not self.chosen:
            return ()
        return tuple(label for label in labels if not self.covers_label(label))


class WritePlan(Struct):
    """What separates a folder from a build. Paths are below the folder."""

    written: list[str] = []
    removed: list[str] = []
    spared: list[str] = []  # the originals that a removal leaves
    conflicts: list[Diagnostic] = []  # files that only `force` may replace or remove
    errors: list[Diagnostic] = []  # what stops the writing even then
    warnings: list[Diagnostic] = []  # what may be stale, and cannot be shown to be ours
    merged: dict[str, bytes] = {}  # the new bytes of shared files
    manifest_differs: bool = False
    manifest_is_unmerged: bool = False  # It could be read only by salvaging it.

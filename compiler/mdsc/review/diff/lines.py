"""The lines of an output, in the form that is quickest to compare."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from mdsc.render.as_saved import is_just_its_text
from mdsc.render.outputs import Output
from mdsc.review.diff.alignment import split_lines
from mdsc.review.diff.sequences import Gap, gaps


class _EncodedLines(Sequence[str]):
    """A long output is held as bytes. Few of its lines are read, so each is decoded only then."""

    def __init__(self, data: bytes) -> None:
        self.encoded = data.split(b"\n")[:-1]

    def __len__(self) -> int:
        return len(self.encoded)

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self.encoded)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [line.decode() for line in self.encoded[index]]
        return self.encoded[index].decode()


@lru_cache(maxsize=32)
def lines_of(output: Output) -> Sequence[str]:
    """The output must not be binary."""
    if output.made_text is None and is_just_its_text(data := output.data) and data.endswith(b"\n"):
        return _EncodedLines(data)
    return split_lines(output.text)


def line_gaps(old: Sequence[str], new: Sequence[str]) -> list[Gap]:
    if isinstance(old, _EncodedLines) and isinstance(new, _EncodedLines):
        return gaps(old.encoded, new.encoded)
    return gaps(old, new)

"""The functions behind the command table. Each takes the folder it runs in, then its arguments."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mdsc.diagnostics import Diagnostic, as_data


class Result(NamedTuple):
    text: str
    data: Mapping[str, Any]
    diagnostics: Sequence[Diagnostic] = ()
    status: int = 0

    def as_data(self) -> dict[str, Any]:
        """What `--json` prints and the MCP server returns."""
        diagnostics = [as_data(each) for each in self.diagnostics]
        return {"ok": self.status == 0, **self.data, "diagnostics": diagnostics}


def columns(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """Aligned lines. The last cell of a row may be any text, and is put on one line."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    padded = ((*map(str.ljust, row[:-1], widths), " ".join(row[-1].split())) for row in rows)
    return [(indent + "  ".join(cells)).rstrip() for cells in padded]

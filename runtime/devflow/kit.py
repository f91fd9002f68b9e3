"""Where the kit's sources are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the sources inside the package; in a checkout they are at its top.
ROOT = _PACKAGE / "_kit" if (_PACKAGE / "_kit").is_dir() else _PACKAGE.parents[1]

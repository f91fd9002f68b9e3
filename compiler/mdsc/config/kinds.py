"""The kinds of prompt, which `hosts/kinds.yaml` lists and explains."""

import os
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from mdsc.diagnostics import Source
from mdsc.documents import Document

HOST_DATA = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosts")


class Kind(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `kinds.yaml`."""

    path: str
    path_in_skills: str | None = None
    becomes: str | None = None
    is_standing: bool = False
    has_tools: bool = False
    has_arguments: bool = False
    main_file: str | None = None
    keeps_folders: bool = False
    takes_prefix: bool = False
    expects_arguments: bool = False


@cache
def read_host_data(name: str) -> Source:
    """One of the files that ship in `mdsc/hosts`."""
    return Source.read(os.path.join(HOST_DATA, name), f"<mdsc>/{name}")


@cache
def layout_templates() -> list[str]:
    return os.listdir(os.path.join(HOST_DATA, "layouts"))


KINDS = Document(read_host_data("kinds.yaml")).convert(dict[str, Kind])

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[tuple(KINDS)]

"""The keys and the body of a prompt, for a host that it was not written for."""

from typing import Any

from mdsc.adapt import front_matter
from mdsc.adapt.body import Edit
from mdsc.adapt.moved_paths import Move
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.dialect import Dialect
from mdsc.adapt.plain.disarm import EditedBody
from mdsc.adapt.plain.keys import neutral_keys
from mdsc.adapt.plain.meanings import Translator
from mdsc.adapt.plain.tools import ToolKeys, tool_keys
from mdsc.adapt.prompt import Prompt


def translate(
    prompt: Prompt,
    dialect: Dialect,
    link_edits: list[Edit],
    placement: Placement,
    move: Move | None,
) -> tuple[dict[str, Any], str]:
    """Raises LeftOut if the host would do more with the prompt than its own host does."""
    own_keys = prompt.own_keys
    tools = ToolKeys({}, {})
    if not front_matter.settles_tools(prompt):
        tools = tool_keys(prompt, dialect)
    edits = [*link_edits, *Translator(prompt, dialect, placement, move).edits()]
    text = EditedBody(prompt, edits).disarmed().rstrip()
    if tools.preface:
        text = "\n\n".join([tools.preface, text.lstrip("\n")]).rstrip()

    # From here on it is a prompt like any other, with only keys that this host can take.
    prompt.declared = neutral_keys(prompt, dialect, own_keys) | tools.neutral
    keys = front_matter.translate(prompt, placement, tools.native)
    return keys, f"{text}\n" if text else ""

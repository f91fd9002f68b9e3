"""JSON settings that people share with us. We add, change and remove only our own entries."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, Location, MdsError, Source
from mdsc.documents import read_json
from mdsc.project.manifest import Claim, digest


class Setting(Struct, frozen=True):
    keys: tuple[str, ...]
    is_item: bool  # one of the list at these keys, rather than the whole value
    value: Any
    variant: str

    def claim(self, project: str) -> Claim:
        return Claim(self.keys, self.is_item, _digest(self.value), project, self.variant)


def split(text: str, variant: str) -> Iterator[Setting]:
    """An object's entries: such as one server of `mcpServers`, or one hook of `hooks.Stop`."""
    for key, outer in json.loads(text).items():
        parts = {(key, k): v for k, v in outer.items()} if type(outer) is dict else {(key,): outer}
        for keys, value in parts.items():
            is_list = isinstance(value, list)
            yield from (Setting(keys, is_list, v, variant) for v in (value if is_list else [value]))


class SharedFile:
    """Raises MdsError for settings that could not be written back as they are meant."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.newline = "\r\n" if b"\r\n" in data else "\n"
        source = Source.decode(name, data)
        self.text = source.text if source.text.strip() else "{}"
        try:
            read_json(Source(name, self.text))
        except MdsError as error:
            first = error.diagnostics[0]
            raise self._refusal(f"they do not parse ({first.message})", first.location) from None
        self.data = json.loads(self.text, object_pairs_hook=self._without_repeats)
        if not isinstance(self.data, dict):
            raise self._refusal("they are not a JSON object")

    def update(
        self, wanted: list[Setting], ours: list[Claim], kept: list[Claim]
    ) -> list[Diagnostic]:
        """Replace `ours` by `wanted`. Returns a conflict for each value of someone else's."""
        conflicts = []
        owned = {(claim.keys, claim.sha256) for claim in ours}
        staying = {(each.keys, _digest(each.value)) for each in wanted}
        staying |= {(claim.keys, claim.sha256) for claim in kept}
        for setting in wanted:
            holder, key = self._holder(setting.keys), setting.keys[-1]
            if setting.is_item:
                if not isinstance(items := holder.setdefault(key, []), list):
                    raise self._refusal(f"`{'.'.join(setting.keys)}` is not a list")
                items += [] if setting.value in items else [setting.value]
                continue
            old = holder.get(key, setting.value)
            if old != setting.value and (setting.keys, _digest(old)) not in owned:
                message = f"`{'.'.join(setting.keys)}` has a value that this project did not write"
                hint = "rename or remove it, or pass `--force` to replace it"
                conflicts.append(Diagnostic("foreign-output", message, Location(self.name), hint))
            holder[key] = setting.value
        # A lone value such as `version` describes the file, so it goes only with all the rest.
        for claim in sorted(ours, key=lambda each: -len(each.keys)):
            is_needed = len(claim.keys) == 1 and not claim.is_item and len(self.data) > 1
            if (claim.keys, claim.sha256) not in staying and not is_needed:
                self._remove(claim)
        return conflicts

    def changed_bytes(self) -> bytes | None:
        """The file in its own indentation and line ends; None if it already says the same."""
        if self.data == json.loads(self.text):
            return None
        indent = re.search(r"\n([ \t]+)", self.text)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False)
        return f"{text}\n".replace("\n", self.newline).encode()

    def _holder(self, keys: tuple[str, ...]) -> dict[str, Any]:
        holder = self.data.setdefault(keys[0], {}) if len(keys) > 1 else self.data
        if not isinstance(holder, dict):
            raise self._refusal(f"`{keys[0]}` is not an object")
        return holder

    def _remove(self, claim: Claim) -> None:
        """An entry that was edited is now its editor's, and stays."""
        holder = self.data.get(claim.keys[0]) if len(claim.keys) > 1 else self.data
        if not isinstance(holder, dict) or (key := claim.keys[-1]) not in holder:
            return
        items = holder[key] if claim.is_item and isinstance(holder[key], list) else [holder[key]]
        rest = [item for item in items if _digest(item) != claim.sha256]
        if rest and len(rest) < len(items):
            holder[key] = rest
        elif items and not rest:
            del holder[key]
            if not holder and holder is not self.data:
                del self.data[claim.keys[0]]

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for key, value in pairs:
            if key in result:
                raise self._refusal(f"the key `{key}` appears twice")
            result[key] = value
        return result

    def _refusal(self, reason: str, location: Location | None = None) -> MdsError:
        message, hint = f"these settings are left alone, because {reason}", "mend them by hand"
        return MdsError(Diagnostic("settings", message, location or Location(self.name), hint))


def _digest(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True).encode())

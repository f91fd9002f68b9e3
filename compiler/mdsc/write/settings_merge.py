"""Settings that people share with us. We add, change and remove only our own entries.

An entry is the value at one or two keys, such as a server of `mcpServers`, or an item of the list
there, such as a hook of `hooks.Stop`. The manifest has a claim on each, with its value's hash.
"""

import json
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from msgspec.structs import replace

from mdsc.diagnostics import Diagnostic, Location
from mdsc.documents import SettingsFile
from mdsc.manifest import Claim, digest
from mdsc.write import hook_entries
from mdsc.write.hook_entries import Likeness, likeness
from mdsc.write.records import FORCE_HINT, Setting

_Keys = tuple[str, ...]
_Fingerprint = tuple[_Keys, str]  # an entry's keys, and the hash of its value
_WHOLE_FILE: _Keys = ()
_SCHEMA: _Keys = ("$schema",)  # It helps editors, so a file of someone's own is not given one.


def claim_of(setting: Setting, project: str) -> Claim:
    """How the manifest records a setting."""
    sha256 = _digest(setting.value)
    return Claim(setting.keys, setting.is_item, sha256, project, setting.variant.label)


class SharedSettings:
    """One settings file. Raises MdsError if it could not be written back as it is meant.

    `ours` are the claims that this build replaces. `kept` are those of other projects and hosts,
    whose entries stay even if ours are equal.
    """

    def __init__(self, name: str, content: bytes, ours: list[Claim], kept: list[Claim]) -> None:
        self._file = SettingsFile(name, content)
        self._content = content
        self._data = deepcopy(self._file.data)
        self._ours = ours
        self._kept = kept
        self._built = {(claim.keys, claim.sha256) for claim in ours}
        self._found = {claim.keys: claim.sha256 for claim in kept if claim.is_found}

    # Before the update

    def found_before(self, wanted: list[Setting]) -> list[Claim]:
        """What is someone's own, and would look like our leavings once our entries had gone.

        That is a list or object that is empty, and a file with nothing else than a `version`. A
        file that lacks our `version` is noted too, so that it can lose that again.
        """
        claimed = [claim.keys for claim in self._ours + self._kept]
        found = []
        for setting in wanted:
            for keys in {setting.keys[:1], setting.keys}:
                is_claimed = any(other[: len(keys)] == keys for other in claimed)
                if not is_claimed and self._value_at(keys) in ({}, []):
                    found.append(Claim.of_found(keys))
        labels = {setting.keys[0] for setting in wanted if _is_label(setting)}
        lacks_label = bool(labels - self._data.keys() - set(_SCHEMA))
        if wanted and not claimed and (self._data.keys() <= labels or lacks_label):
            found.append(Claim.of_found(_WHOLE_FILE, digest(self._content)))
        return found

    def has(self, setting: Setting) -> bool:
        """A hook counts also as someone wrote it by hand, without what a build puts before it."""
        if not setting.is_item:
            return setting.value in _spellings(self._value_at(setting.keys))
        original = replace(setting, value=hook_entries.unguarded(setting.value))
        is_claimed = (setting.keys, _digest(original.value)) in self._built | self._staying([])
        return self._holds(setting) or (not is_claimed and self._holds(original))

    def hash_as_found(self, setting: Setting) -> str | None:
        """That of this entry as the file has it now, whatever stands before its command."""
        if not setting.is_item:
            return _digest(setting.value) if self.has(setting) else None
        if self._holds(setting):
            return _digest(setting.value)
        original, items = hook_entries.unguarded(setting.value), self._value_at(setting.keys)
        for item in items if isinstance(items, list) else ():
            for reading in hook_entries.readings(item):
                if hook_entries.unguarded(reading) == original:
                    return _digest(reading)
        return None

    def unreadable_by(self, json_extras: tuple[str, ...]) -> list[Diagnostic]:
        """A warning, if a host that takes only these extras would pass the whole file over."""
        unread = " or ".join(extra for extra in self._file.json_extras if extra not in json_extras)
        if not unread:
            return []
        message = f"the host takes no {unread} in this file, so it loads no hook or server from it"
        location = Location(self._file.name)
        return [Diagnostic("settings", message, location, "take them out", "warning")]

    def possible_leftovers(self, wanted: list[Setting]) -> dict[str, Likeness]:
        """With no manifest to go by: the commands that may be earlier forms of a missing hook.

        They are like such a hook, or are for the same event. Each comes with its likeness.
        """
        plain = [replace(item, value=hook_entries.unguarded(item.value)) for item in wanted]
        missing = [
            setting
            for setting, original in zip(wanted, plain, strict=True)
            if setting.is_item and not (self._holds(setting) or self._holds(original))
        ]
        if not missing:
            return {}
        known = self._staying(wanted + plain)
        leftovers: dict[str, Likeness] = {}
        for keys, item in self._nested_items():
            if known & _fingerprints(keys, item):
                continue
            closest = max(likeness(setting.value, item) for setting in missing)
            if closest or any(setting.keys == keys for setting in missing):
                leftovers |= dict.fromkeys(hook_entries.commands(item), closest)
        return leftovers

    def has_unknown_hook_for_lost_one(self) -> bool:
        """So it is when the file is restored from a commit, and the manifest is not."""
        items = [(keys, _fingerprints(keys, item)) for keys, item in self._nested_items()]
        present = {fingerprint for _, fingerprints in items for fingerprint in fingerprints}
        lost = {keys for keys, _ in self._built - present}
        known = self._built | self._staying([])
        return any(keys in lost and known.isdisjoint(prints) for keys, prints in items)

    # The update

    def update(self, wanted: list[Setting]) -> list[Diagnostic]:
        """Replace our entries by `wanted`. Returns a conflict for each foreign or edited value."""
        staying = self._staying(wanted)
        conflicts: list[Diagnostic] = []
        for setting in wanted:
            if setting.is_item:
                conflicts += self._add_item(setting, staying)
            elif setting.keys != _SCHEMA or not (self._content or self._found):
                conflicts += self._set_value(setting)

        going = [claim for claim in self._ours if (claim.keys, claim.sha256) not in staying]
        labels = [claim for claim in going if _is_label(claim)]
        for claim in going:
            if claim not in labels:
                self._remove(claim)
        # Whatever else is in the file needs its `version`.
        holds_only_labels = self._data.keys() <= {claim.keys[0] for claim in labels}
        if holds_only_labels and _WHOLE_FILE not in self._found:
            for claim in labels:
                self._remove(claim)
        self._put_in_order(wanted)
        return conflicts

    def hand_back(self, originals: list[Claim]) -> None:
        """Hooks that stay as people's own lose the test that kept other hosts from running them."""
        if not originals:  # Only `clean` spares any.
            return
        spared = {(claim.keys, claim.sha256) for claim in originals}
        for keys, item in self._nested_items():
            for reading in deepcopy(hook_entries.readings(item)):
                is_still_there = reading in hook_entries.readings(item)
                if is_still_there and (keys, _digest(reading)) in spared:
                    hook_entries.replace_in(item, reading, hook_entries.unguarded(reading))

    def _put_in_order(self, wanted: list[Setting]) -> None:
        """Some hosts run hooks in turn. Ours swap places with each other, and no others move."""
        for keys in {setting.keys for setting in wanted if setting.is_item}:
            values = [setting.value for setting in wanted if setting.keys == keys]
            items = self._value_at(keys)
            places = [index for index, item in enumerate(items) if item in values]
            in_order = sorted((items[index] for index in places), key=values.index)
            for index, item in zip(places, in_order, strict=True):
                items[index] = item

    def _set_value(self, setting: Setting) -> list[Diagnostic]:
        holder, key = self._holder(setting.keys), setting.keys[-1]
        spellings = _spellings(holder.setdefault(key, setting.value))
        if setting.value in spellings:
            return []
        holder[key] = setting.value
        if any((setting.keys, _digest(old)) in self._built for old in spellings):
            return []
        message = f"`{'.'.join(setting.keys)}` has a value that this project did not write"
        hint = "rename or remove it, or pass `--force` to replace it"
        return [Diagnostic("foreign-output", message, Location(self._file.name), hint)]

    def _add_item(self, setting: Setting, staying: set[_Fingerprint]) -> list[Diagnostic]:
        """It takes the place of an edited copy of itself, or a hook would run twice."""
        if self._holds(setting):
            return []
        items = self._holder(setting.keys).setdefault(setting.keys[-1], [])
        if not isinstance(items, list):
            raise self._file.refusal(f"`{'.'.join(setting.keys)}` is not a list")
        original = hook_entries.unguarded(setting.value)
        for item in items:
            is_needed = (setting.keys, _digest(original)) in staying
            if not is_needed and original in hook_entries.readings(item):
                hook_entries.replace_in(item, original, setting.value)
                return []
        index = self._index_of_edited_copy(setting, items, staying)
        if index is None:
            items.append(setting.value)
            return []
        theirs = hook_entries.added_to(setting.value, items[index])
        items[index : index + 1] = [setting.value, *theirs]
        command = hook_entries.commands(setting.value)[0]
        message = (
            f"the entry of `{'.'.join(setting.keys)}` that runs `{command}` "
            "was edited after it was built, so it is not replaced"
        )
        return [Diagnostic("edited-output", message, Location(self._file.name), FORCE_HINT)]

    def _index_of_edited_copy(
        self, setting: Setting, items: list[Any], staying: set[_Fingerprint]
    ) -> int | None:
        """If an entry that was built is gone from the list, the unknown one most like it."""
        fingerprints = [_fingerprints(setting.keys, item) for item in items]
        built_here = {(keys, sha256) for keys, sha256 in self._built if keys == setting.keys}
        if not built_here.difference(*fingerprints):
            return None
        best_index, best = None, Likeness.NONE
        for index, item in enumerate(items):
            is_unknown = fingerprints[index].isdisjoint(self._built | staying)
            if is_unknown and likeness(setting.value, item) > best:
                best_index, best = index, likeness(setting.value, item)
        return best_index

    def _remove(self, claim: Claim) -> None:
        """An entry that was edited, and has no successor, is now its editor's and stays."""
        value = self._value_at(claim.keys)
        if claim.is_item and isinstance(value, list) and value:
            value[:] = _without(value, claim)
            is_gone = not value and claim.keys not in self._found
        else:
            is_gone = value is not None and claim.sha256 in map(_digest, _spellings(value))
        if not is_gone:
            return
        del self._holder(claim.keys)[claim.keys[-1]]
        section = claim.keys[:1]
        if self._value_at(section) == {} and section not in self._found:
            del self._data[section[0]]

    # After the update

    def content(self, alone: bytes) -> bytes:
        """The file's new bytes. `alone` is how our layout writes a file of just our entries."""
        if self._data == self._file.data:
            return self._content
        if self._is_all_ours() and self._data == SettingsFile(self._file.name, alone).data:
            return alone
        content = self._file.saying(self._data)
        return next(self._as_found(content), content)

    def _as_found(self, content: bytes) -> Iterator[bytes]:
        """The file as it was before us, if it differs only by our `version` or our braces."""
        if _WHOLE_FILE not in self._found:
            return
        labels = {claim.keys[0] for claim in self._ours if _is_label(claim)}
        unlabelled = {key: value for key, value in self._data.items() if key not in labels}
        for candidate in (content, self._file.saying(unlabelled)):
            for braces in (b"", b"{}\n", b"{}\r\n"):
                if digest(candidate.removesuffix(braces)) == self._found[_WHOLE_FILE]:
                    yield candidate.removesuffix(braces)

    def is_empty(self, content: bytes) -> bool:
        """Whether the file can go: it was not there before us, and has not even a comment."""
        return _WHOLE_FILE not in self._found and not content.strip(b"{} \t\r\n")

    def _is_all_ours(self) -> bool:
        """Whether it is laid out as a build would do it, with no touch of anyone's own."""
        fresh = SettingsFile(self._file.name, b"").saying(self._file.data)
        return self._content == fresh and not self._found

    # Looking things up

    def _staying(self, wanted: list[Setting]) -> set[_Fingerprint]:
        of_settings = {(setting.keys, _digest(setting.value)) for setting in wanted}
        return of_settings | {(claim.keys, claim.sha256) for claim in self._kept}

    def _value_at(self, keys: _Keys) -> Any:
        """None if there is none."""
        value: Any = self._data
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _holds(self, setting: Setting) -> bool:
        items = self._value_at(setting.keys)
        if not isinstance(items, list):
            return False
        return any(setting.value in hook_entries.readings(item) for item in items)

    def _holder(self, keys: _Keys) -> dict[str, Any]:
        """The object that has the last of these keys. It is made if it is missing."""
        if len(keys) == 1:
            return self._data
        holder = self._data.setdefault(keys[0], {})
        if not isinstance(holder, dict):
            raise self._file.refusal(f"`{keys[0]}` is not an object")
        return holder

    def _nested_items(self) -> Iterator[tuple[_Keys, Any]]:
        """Each item of each list such as `hooks.Stop`, with that list's keys."""
        for outer_key, section in self._data.items():
            if not isinstance(section, dict):
                continue
            for key, items in section.items():
                if isinstance(items, list):
                    yield from (((outer_key, key), item) for item in items)


def _is_label(entry: Setting | Claim) -> bool:
    """A lone value, such as `version`, only describes the file."""
    return len(entry.keys) == 1 and not entry.is_item


def _spellings(value: Any) -> list[Any]:
    """A server's entry, and those that mean the same. Hosts' own commands write out defaults."""
    if not isinstance(value, dict):
        return [value]
    plain = {key: item for key, item in value.items() if item not in ([], {})}
    if "command" not in plain or plain.get("type", "stdio") != "stdio":
        return [value, plain]
    plain.pop("type", None)
    return [value, plain, plain | {"type": "stdio"}]


def _without(items: list[Any], claim: Claim) -> list[Any]:
    """A list less one entry of ours. Hooks that someone added to its group stay."""
    rest = []
    for item in items:
        plain = hook_entries.without_empty_matcher(item)
        if claim.sha256 in (_digest(item), _digest(plain)):
            continue
        hooks = hook_entries.grouped_hooks(item)
        theirs = [hook for hook in hooks if _digest(plain | {"hooks": [hook]}) != claim.sha256]
        rest.append(item if theirs == hooks else item | {"hooks": theirs})
    return rest


def _fingerprints(keys: _Keys, item: Any) -> set[_Fingerprint]:
    return {(keys, _digest(reading)) for reading in hook_entries.readings(item)}


def _digest(value: Any) -> str:
    # TOML has dates, which someone may have put in an entry.
    return digest(json.dumps(value, sort_keys=True, default=str).encode())

"""Change TOML that people keep by hand, and leave their comments and layout as they are.

tomlkit keeps all of that, but counts the comments above a table as the end of the table before,
and spaces tables in its own way. So a whole table is added and taken out as lines of text.
"""

import re
from os.path import commonprefix
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

_LAST_COMMENTS = re.compile(r"(?m)(?:^[ \t]*(?:#.*)?\r?\n)*\Z")


def edited_toml(text: str, old: dict[str, Any], new: dict[str, Any], newline: str) -> str:
    """The text, saying `new` where it said `old`."""
    # A text that has no last line end still has none afterwards.
    is_unended = bool(text) and not text.endswith("\n")
    if is_unended:
        text += newline
    for key in {**old, **new}:
        was, now = old.get(key, {}), new.get(key, {})
        if was == now:
            continue
        if not (isinstance(was, dict) and isinstance(now, dict)):
            text = _with_value(text, [key], new.get(key))
            continue
        for name in {**now, **was}:
            if was.get(name) != now.get(name):
                text = _with_entry(text, key, name, now.get(name), newline)
    return text.removesuffix(newline) if is_unended else text


def _with_entry(text: str, key: str, name: str, value: Any, newline: str) -> str:
    """Set `key.name`, or with None remove it."""
    section = tomlkit.parse(text).get(key, {})
    is_table = isinstance(section.get(name) if value is None else value, dict)
    if isinstance(section, InlineTable) or not is_table:
        return _with_value(text, [key, name], value)
    table = "" if value is None else _table(key, name, value).replace("\n", newline)
    if name not in section:
        return text + newline + table if text else table

    without = _without_table(text, key, name, section.unwrap()[name], newline)
    start = text.rfind("\n", 0, len(commonprefix([text, without]))) + 1
    end = start + len(text) - len(without)
    before, taken, after = text[:start], text[start:end], text[end:]
    if before + after != without or not taken.lstrip().startswith("["):
        # It was written in several places, or without a header.
        return _with_entry(without, key, name, value, newline) if table else without
    # tomlkit also takes an empty table of the same parent, with its comments.
    own_header = max(0, taken.find(_table(key, name, {}).strip()))
    before += taken[:own_header]
    last_comments = _LAST_COMMENTS.search(taken)
    assert last_comments
    after = last_comments[0] + after
    if table:
        return before + table + after
    # The empty line that set the table apart goes with it.
    if not before:
        return after.removeprefix(newline)
    if before.endswith("\n" + newline) or before == newline:
        before = before.removesuffix(newline)
    return before + after


def _without_table(text: str, key: str, name: str, fields: Any, newline: str) -> str:
    """A table that stands as it was written is cut out, since tomlkit may move other tables."""
    if isinstance(fields, dict):
        before, written, after = text.partition(_table(key, name, fields).replace("\n", newline))
        if written and (not before or before.endswith("\n")):
            return before + after
    return _with_value(text, [key, name], None)


def _with_value(text: str, keys: list[str], value: Any) -> str:
    document = tomlkit.parse(text)
    holder: Any = document
    for key in keys[:-1]:
        holder = holder.setdefault(key, {})
    before = holder.as_string() if isinstance(holder, InlineTable) else None
    if value is None:
        del holder[keys[-1]]
    else:
        holder[keys[-1]] = _inline(value)
    edited = document.as_string()
    if before is None:
        return edited
    # tomlkit adds or loses the space before the closing brace, so it is put back as it was.
    after, ending = holder.as_string(), before[len(before[:-1].rstrip(" ")) :]
    start = max(0, len(commonprefix([text, edited])) - len(after))
    return edited[:start] + edited[start:].replace(after, after[:-1].rstrip(" ") + ending, 1)


def _table(key: str, name: str, fields: dict[str, Any]) -> str:
    """One table with nothing below it, so that it is one run of lines."""
    return tomlkit.dumps({key: {name: {field: _inline(value) for field, value in fields.items()}}})


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value

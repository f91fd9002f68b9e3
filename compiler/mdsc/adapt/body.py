"""A prompt's text for a host: arguments in its spelling, and nothing else that it would act on."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from msgspec import Struct

from mdsc import limits
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import ReservedText
from mdsc.config.kinds import KINDS
from mdsc.config.schema import listed
from mdsc.diagnostics.records import Topic

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_LIKE_FIRST_ARGUMENT = re.compile(r"(?<!\\)\$[01](?!\w|[.,]\d)")


class Edit(Struct, frozen=True, order=True):
    """A range of an output's text, and what replaces it."""

    start: int
    end: int
    replacement: str
    is_live: bool = False  # The host is meant to act on the replacement.


def apply(text: str, edits: Iterable[Edit], position: int = 0) -> str:
    """The text from `position` on, edited. Replacements are never scanned again."""
    pieces = []
    for edit in without_overlaps(edits, position):
        pieces += [text[position : edit.start], edit.replacement]
        position = edit.end
    pieces.append(text[position:])
    return "".join(pieces)


def without_overlaps(edits: Iterable[Edit], position: int) -> Iterator[Edit]:
    """The edits from `position` on, in order. Of two that overlap, the first counts."""
    for edit in sorted(edits):
        if edit.start >= position:
            yield edit
            position = edit.end


def escape_or_report(prompt: Prompt, meant: Collection[int]) -> list[Edit]:
    """Deal with the reserved text in a template, but for that which starts at one of `meant`."""
    if KINDS[prompt.kind].has_arguments:
        _check_numbers_are_text(prompt)
    edits = []
    for name, reserved in hazards_of(prompt):
        if reserved.escape is not None:
            for match in _matches(prompt, reserved, meant):
                edits.append(Edit(*match.span(), reserved.escape))
        elif not reserved.disarms_templates:
            report_reserved(prompt, name, reserved, meant)
    return edits


def hazards_of(
    prompt: Prompt, table: Mapping[str, ReservedText | None] | None = None
) -> Iterator[tuple[str, ReservedText]]:
    """The reserved text to look for in a prompt: that of `table`, or else all of the host's."""
    if table is None:
        table = prompt.host.spec.hazards | prompt.format.hazards
    for name, reserved in table.items():
        if reserved is not None and name not in prompt.allowed:
            yield name, reserved


def report_reserved(
    prompt: Prompt, name: str, reserved: ReservedText, meant: Collection[int]
) -> None:
    """Report each place that holds this reserved text, unless it starts at one of `meant`."""
    if reserved.severity == "warning" and prompt.config.is_switched_off("host-text"):
        return
    matches = list(islice(_matches(prompt, reserved, meant), limits.ERRORS_PER_FILE))
    for match in matches:
        message = f"{prompt.host.id} {reserved.effect} `{match[0][:80]}`"
        advice = reserved.hint
        if reserved.hint_in_code and prompt.code.is_fenced(match.start()):
            advice = reserved.hint_in_code
        hint = f"{match.expand(advice)}; if it is meant, give the output `allow: [{name}]`"
        topic = Topic("acted on", match[0][:80]) if prompt.output.is_lenient else None
        span = prompt.span_of_text(*match.span())
        prompt.report(span, "host-text", message, hint, reserved.severity, topic)


def _matches(
    prompt: Prompt, reserved: ReservedText, meant: Collection[int]
) -> Iterator[re.Match[str]]:
    for match in prompt.find(reserved.match):
        start = match.start()
        if start not in meant and (reserved.in_code or not prompt.code.is_fenced(start)):
            yield match


def _check_numbers_are_text(prompt: Prompt) -> None:
    """In a template `$1` is text. That is a surprise in a prompt that has no other arguments."""
    has_hint = "argument-hint" in prompt.declared
    if not (has_hint or KINDS[prompt.kind].expects_arguments):
        return
    if "arguments" in prompt.allowed or "$ARGUMENTS" in prompt.text:
        return
    reserved = prompt.format.hazards.get("arguments")
    if reserved and reserved.escape is None and re.match(reserved.match, "$1"):
        return  # The host's own rule reports it.
    matches = list(_LIKE_FIRST_ARGUMENT.finditer(prompt.text, prompt.body_start))
    if not has_hint:
        matches = [match for match in matches if not prompt.code.is_fenced(match.start())]
    if matches:
        first = matches[0]
        message = f"`{first[0]}` is output as text, so this {prompt.kind} gets no argument here"
        hint = "write `$ARGUMENTS[0]` for the first argument, or `$ARGUMENTS` for all of them"
        prompt.report(first.span(), "host-text", message, hint)


def argument_edits(prompt: Prompt) -> Iterator[Edit]:
    """`$ARGUMENTS`, `$ARGUMENTS[0]`, and `$name` for each of the front matter's `arguments`."""
    names = _argument_names(prompt)
    if not names and "$ARGUMENTS" not in prompt.text:
        return
    words = "|".join([r"ARGUMENTS(?:\[(?P<index>\d{1,4})\])?", *map(re.escape, names)])
    # The pattern starts with `$`, which is far quicker to search for than an optional backslash.
    pattern = re.compile(rf"\$(?P<word>{words})(?:(?<=\])|(?!\w))")
    for match in pattern.finditer(prompt.text, prompt.body_start):
        if prompt.text.endswith("\\", prompt.body_start, match.start()):
            literal = prompt.format.arguments.literal + match["word"]
            yield Edit(match.start() - 1, match.end(), literal)
            continue
        if match["word"] in names:
            placeholder = one_argument(prompt, names.index(match["word"]), match)
        elif match["index"]:
            placeholder = one_argument(prompt, int(match["index"]), match)
        else:
            placeholder = all_arguments(prompt)
        yield Edit(*match.span(), placeholder, is_live=True)


def _argument_names(prompt: Prompt) -> list[str]:
    """The names that need translating: none, for a host that takes `arguments` itself."""
    if "arguments" in prompt.format.keys:
        return []
    declared = prompt.declared.get("arguments")
    if isinstance(declared, str):
        return declared.split()
    return [str(name) for name in listed(declared)]


def all_arguments(prompt: Prompt) -> str:
    """The host's placeholder for all the arguments, or else words for them."""
    return prompt.format.arguments.all or "<the user's arguments>"


def one_argument(prompt: Prompt, index: int, match: re.Match[str]) -> str:
    """The host's placeholder for the argument at an index, or else words for it."""
    spelling = prompt.format.arguments
    if not spelling.numbered:
        if index < len(_ORDINALS):
            return f"<the user's {_ORDINALS[index]} argument>"
        return f"<the user's argument number {index + 1}>"
    placeholder = spelling.numbered.replace("{number}", str(index + spelling.first))
    next_character = prompt.text[match.end() : match.end() + 1]
    if placeholder[-1].isdigit() and next_character.isdigit():
        message = f"{prompt.host.id} would read the next digit as part of `{placeholder}`"
        span = prompt.span_of_text(*match.span())
        prompt.report(span, "host-text", message, "put a space after it", "error")
    return placeholder

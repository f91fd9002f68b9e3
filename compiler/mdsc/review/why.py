"""Where an output's text comes from: a line's sources and calls, or a file's bytes by define."""

from collections.abc import Hashable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mdsc import os_path
from mdsc.adapt.rules.joined import JoinedOutput, JoinedRule
from mdsc.diagnostics import Diagnostic, Location, MdsError, count, suggest
from mdsc.language.trace import Frame
from mdsc.manifest import digest
from mdsc.render.outputs import Output
from mdsc.result import Build
from mdsc.units import count_bytes, count_lines

_MOST_SUGGESTED_FROM = 2000  # Comparing a name with more would delay the error.


class Call(Struct, frozen=True):
    """A define that was called, or a file that was included, and where."""

    name: str
    kind: Literal["define", "module"]
    file: str
    line: int


class LinePart(Struct):
    """The text that one source line gave, through one chain of calls."""

    text: str
    file: str
    line: int
    source: str  # the text of that line
    calls: list[Call]  # the innermost first


class Share(Struct, frozen=True):
    """The bytes of a define's own text, or of a file's."""

    name: str
    bytes: int


class Answer(Struct, frozen=True):
    """What every answer says of the output. The fields are those of `--format json`."""

    output: str
    source: str
    variants: list[str]  # such as "provider=jira"


class LineAnswer(Answer, frozen=True):
    """Where one line comes from."""

    line: int
    text: str
    parts: list[LinePart]


class FileAnswer(Answer, frozen=True):
    """Where a file's bytes come from, the largest share first."""

    bytes: int
    parts: list[Share]


def find_output(build: Build, name: str) -> Output:
    """The output with this path below `out`, this path from here, or this host-neutral path."""
    below_out = os_path.relpath(os_path.realpath(name), os_path.realpath(build.out))
    candidates = [build.outputs.get(name), build.outputs.get(below_out)]
    for host_build in build.host_builds:
        file = host_build.adapted.by_neutral_path.get(name)
        if file and file.path in host_build.adapted.outputs:
            candidates.append(file)
    output = next(filter(None, candidates), None)
    if output and not output.failed:
        return output
    if build.errors:
        raise MdsError(*build.errors)
    raise MdsError(Diagnostic("usage", f"`{name}` is not an output", hint=_hint_for(build, name)))


def _hint_for(build: Build, name: str) -> str:
    source = os_path.relpath(os_path.realpath(name), build.request.tree.root)
    made_from_it = [path for path, output in build.outputs.items() if output.entry.source == source]
    close = made_from_it or [path for path in build.outputs if path.endswith(f"/{name}")]
    if close:
        return f"did you mean `{min(close)}`?"
    hint = suggest(name, list(build.outputs)[:_MOST_SUGGESTED_FROM]) or "give its path below `out`"
    if build.hosts:
        hint += f" (for a host other than {', '.join(build.hosts)}, pass `--host`)"
    return hint


def warn_if_out_of_date(build: Build, output: Output) -> list[Diagnostic]:
    """Line numbers that someone read off the file on disk may not be those of this build."""
    path = build.out / output.path
    if not path.is_file() or digest(path.read_bytes()) == digest(output.data):
        return []
    if isinstance(output, JoinedOutput | JoinedRule):
        rules = output.rules if isinstance(output, JoinedOutput) else (output,)
        text = _text_on_disk(build, output)
        if all(rule.text_in_block.strip() in text for rule in rules):
            return []
    message = "this file differs from a fresh build, and the answer is about the fresh one"
    return [Diagnostic("out-of-date", message, Location(str(path)), "run `mdsc build`", "warning")]


def explain_line_on_disk(build: Build, output: Output, number: int) -> LineAnswer:
    """In a file that is shared with people, their text moves the lines of the rules."""
    if not isinstance(output, JoinedOutput):
        return explain_line(output, number)
    text, first = _text_on_disk(build, output), output.rules[0]
    start = output.start_of(first)
    shift = 0
    # The block is found by its markers, or else by its one rule, which then has none.
    for offset, wanted in [(0, output.text[:start]), (start, first.text_in_block.strip())]:
        if wanted and wanted in text:
            shift = text.count("\n", 0, text.index(wanted)) - output.text.count("\n", 0, offset)
            break
    if 1 <= number <= count_lines(text) and not 1 <= number - shift <= count_lines(output.text):
        message = f"line {number} of {output.path} is outside its block of rules, and is not built"
        raise MdsError(Diagnostic("usage", message))
    return replace(explain_line(output, number - shift), line=number)


def _text_on_disk(build: Build, output: Output) -> str:
    path = build.out / output.path
    return path.read_text("utf-8", errors="replace") if path.is_file() else ""


def explain_line(output: Output, number: int) -> LineAnswer:
    total = count_lines(output.text)
    if not 1 <= number <= total:
        message = f"{output.path} has {count(total, 'line')}, so it has no line {number}"
        raise MdsError(Diagnostic("usage", message))
    *earlier, text = output.text.split("\n", number)[:number]
    start = sum(map(len, earlier)) + len(earlier)
    end = start + max(1, len(text))  # An empty line is explained by its line feed.

    parts: dict[Hashable, LinePart] = {}
    previous = None
    for piece, origin in output.trace.cut(start, end).pieces():
        place = origin.locate()
        key = place.file, place.line, origin.frames
        if key not in parts:
            calls = [_call(frame) for frame in origin.frames]
            parts[key] = LinePart("", place.file, place.line, place.text, calls)
        part = parts[key]
        if part.text and part is not previous:
            part.text += "…"
        part.text += piece.rstrip("\n")
        previous = part
    source, variants = output.entry.source, _labels(output)
    return LineAnswer(output.path, source, variants, number, text, list(parts.values()))


def explain_file(output: Output) -> FileAnswer:
    source, size = output.entry.source, len(output.data)
    shares = [Share(source, size)]
    if output.module and output.text:
        shares = [Share(name, weight) for name, weight in output.trace.weights(count_bytes)]
    return FileAnswer(output.path, source, _labels(output), size, shares)


def _call(frame: Frame) -> Call:
    place = frame.site.location
    return Call(frame.name, "define" if frame.function else "module", place.file, place.line)


def _labels(output: Output) -> list[str]:
    return [variant.label for variant in output.variants if variant.label]

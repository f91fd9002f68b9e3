"""Keep a host from acting on what was mere text to the host that a source was written for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from mdsc import markdown
from mdsc.adapt import body
from mdsc.adapt.body import Edit
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import ReservedText
from mdsc.diagnostics.records import Topic
from mdsc.literals import required_words

_SHELLS = {"sh", "bash", "zsh", "shell", "console", "shell-session"}


class _Placed(Struct, frozen=True):
    """An edit, and where its replacement is in the edited text."""

    start: int
    end: int
    edit: Edit


class EditedBody:
    """A body after its translation. Edits can make reserved text, as in `!` and then `{{args}}`."""

    def __init__(self, prompt: Prompt, edits: list[Edit]) -> None:
        self.prompt = prompt
        self.text = body.apply(prompt.text, edits, prompt.body_start)
        self._placed: list[_Placed] = []
        shift = -prompt.body_start
        for edit in body.without_overlaps(edits, prompt.body_start):
            start = edit.start + shift
            self._placed.append(_Placed(start, start + len(edit.replacement), edit))
            shift += len(edit.replacement) - (edit.end - edit.start)

    def disarmed(self) -> str:
        """Raises LeftOut if there is text that the host would act on, and no way to prevent it."""
        edits = []
        for name, reserved in body.hazards_of(self.prompt):
            if not (self.prompt.output.is_lenient or reserved.disarms_templates):
                continue
            for match in self._unmeant(reserved):
                if not reserved.in_code and self._code.holds(match.start()):
                    continue
                edit = self._disarm(name, reserved, match)
                if edit:
                    edits.append(edit)
        return body.apply(self.text, edits)

    def _unmeant(self, reserved: ReservedText) -> Iterator[re.Match[str]]:
        """Matches may overlap, since disarming one can uncover the next."""
        if not required_words(reserved.match).may_match(self.text):
            return
        pattern = re.compile(reserved.match)
        position = 0
        while position < len(self.text) and (match := pattern.search(self.text, position)):
            position = match.start() + 1
            placed = self._last_edit_at(match.start())
            if not (placed and placed.edit.is_live and match.start() < placed.end):
                yield match

    def _disarm(self, name: str, reserved: ReservedText, match: re.Match[str]) -> Edit | None:
        prompt = self.prompt
        if reserved.escape is not None:
            return Edit(*match.span(), reserved.escape)
        span = prompt.span_of_text(*map(self._offset_in_source, match.span()))
        shown = match[0][:80].partition("\n")[0]
        message = f"{prompt.host.id} {reserved.effect} `{shown}`"
        place = "its front matter or its output" if prompt.output.is_lenient else "its output"
        hint = f"if it is meant, add `allow: [{name}]` to {place}"
        if reserved.disarms_code or not self._code.holds(match.start()):
            ways = list(reserved.disarm.items())
            if reserved.disarm_in_shell and self._code.language_at(match.start()) in _SHELLS:
                ways = [*reserved.disarm_in_shell.items(), *ways]
            for pattern, replacement in ways:
                found = re.compile(pattern).match(self.text, match.start())
                if found:
                    new = found.expand(replacement)
                    prompt.is_reworded = True
                    message += f", so `{found[0]}` is written as `{new}`"
                    prompt.report(span, "host-text", message, hint, "warning", Topic("disarmed"))
                    return Edit(*found.span(), new)
        severity = "warning" if reserved.only_garbles else reserved.severity
        prompt.report(span, "host-text", message, hint, severity, Topic("acted on", shown))
        return None

    @cached_property
    def _code(self) -> markdown.Code:
        return markdown.Code(self.text)

    def _last_edit_at(self, offset: int) -> _Placed | None:
        index = bisect_right(self._placed, offset, key=lambda placed: placed.start)
        return self._placed[index - 1] if index else None

    def _offset_in_source(self, offset: int) -> int:
        placed = self._last_edit_at(offset)
        if placed is None:
            return offset + self.prompt.body_start
        if offset < placed.end:
            return placed.edit.start
        return offset - placed.end + placed.edit.end

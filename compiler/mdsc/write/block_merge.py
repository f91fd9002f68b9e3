"""Instruction files that people share with us. We change only our own block of rules.

This works on bytes, so that whatever stands outside the block stays exactly as it is.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from itertools import pairwise

from mdsc.adapt.rules import markers
from mdsc.adapt.rules.markers import label_in
from mdsc.diagnostics import Diagnostic, Location, MdsError
from mdsc.manifest import Claim, digest
from mdsc.write.records import FORCE_HINT, Section

# Each stands at the start of a line. Looking behind for that is far quicker than starting with `^`.
_CONFLICT_START = re.compile(rb"<<<<<<< (?<![^\n]<{7} )")
_CONFLICT_END = re.compile(rb">>>>>>> (?<![^\n]>{7} )")
_Marker = re.Match[bytes]
_EDIT_HINT = (
    "move your changes to the source or out of the block, or pass `--force` to discard them"
)


class InstructionFile:
    """A file, taken apart into our rules and the text before and after them.

    `claims` are what this project wrote there. Raises MdsError if the block's extent is in doubt.
    """

    def __init__(self, name: str, data: bytes, label: str, claims: Sequence[Claim]) -> None:
        self.name = name
        self.label = label
        self.is_marked = True
        self.adopted_rule: str | None = None  # the one that was all of the file before any build
        self.conflicts: list[Diagnostic] = []
        self._data = data
        self._claims = claims
        self._before, self._after = data, b""
        self._rules: dict[str, bytes] = {}  # by label, with LF
        self._ends_with_newline = data in (b"", BOM_UTF8) or data.endswith(b"\n")
        self._newline = b"\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else b"\n"
        if b"\0" in data:
            raise self._refusal("it is not UTF-8 text", "save it as UTF-8")
        # The block has the project's old name until the first build after a rename.
        self._has_block = self._read_block({label, *(claim.keys[0] for claim in claims)})

    def update(self, wanted: Sequence[Section], kept: Sequence[Claim]) -> bytes:
        """The new bytes. `kept` are our rules for other hosts and variants, which stay."""
        texts = {section.label: section.text for section in wanted}
        was_alone = False
        if self._has_block:
            self._check_rules(texts)
        else:
            was_alone = self._take_whole_file(wanted)
        for claim in kept:
            if claim.keys[1] in self._rules:
                texts.setdefault(claim.keys[1], self._rules[claim.keys[1]])

        if len(texts) == 1 and not (self._before or self._after):
            if was_alone and not wanted:
                self.is_marked = False
                return self._data
            if wanted and (wanted[0].is_own_file or (was_alone and not self._is_new(wanted[0]))):
                self.is_marked = False
                return self._alone(wanted[0])
        if not texts:
            return self._before + self._after
        return self._with_block(texts)

    def leaving(self, spared: Sequence[Claim]) -> bytes:
        """The bytes without our block. These rules stay in its place, as people's own text."""
        if not self._has_block:
            return self._data
        self._check_rules({})
        labels = {claim.keys[1] for claim in spared}
        text = b"\n".join(text for label, text in self._rules.items() if label in labels)
        if text and self._before and not self._ends_with_newline:
            text = b"\n" + text
        return self._before + text.replace(b"\n", self._newline) + self._after

    def claim_of(self, section: Section, project: str) -> Claim:
        """How the manifest records a rule: as an item of a block, or as all that the file holds."""
        sha256 = digest(section.text if self.is_marked else _plain(self._alone(section)))
        keys = (self.label, section.label)
        return Claim(keys, self.is_marked, sha256, project, section.variant.label, is_rule=True)

    # Reading

    def _read_block(self, labels: set[str]) -> bool:
        offset = len(BOM_UTF8) if self._data.startswith(BOM_UTF8) else 0
        data = self._data[offset:]
        found = list(markers.MARKER.finditer(data))
        ours = [
            marker for marker in found if marker["word"] != b"rule" and label_in(marker) in labels
        ]
        if not ours:
            self._refuse_stray_rules(found)
            return False
        self._check_ends(ours)
        begin, end = ours
        self._refuse_stray_rules(found)
        inner = found[found.index(begin) : found.index(end) + 1]
        self._check_inside(data[begin.end() : end.start()], inner)

        self._newline = b"\r\n" if begin[0].endswith(b"\r") else b"\n"
        self._before = self._data[: offset + begin.start()]
        self._after = data[end.end() + 1 :]
        self._ends_with_newline = end.end() < len(data)
        if not self._ends_with_newline:  # The line end before the block is then ours.
            self._before = self._before.removesuffix(self._newline)
        for marker, following in pairwise(inner):
            text = data[marker.end() : following.start()].replace(b"\r\n", b"\n").strip(b"\n")
            if marker is begin:
                is_edited = bool(text) or following is end
            else:
                is_edited = label_in(marker) in self._rules
                self._rules[label_in(marker)] = text + b"\n"
            if is_edited:
                self._note_edit(marker)
        return True

    def _check_ends(self, ours: list[_Marker]) -> None:
        words = [marker["word"] for marker in ours]
        if words == [b"begin", b"end"]:
            return
        if len(words) > 2 or words.count(words[0]) > 1:
            hint = "delete all but one, and keep your own text outside it"
            raise self._refusal("it has the block of rules more than once", hint, ours[-1])
        lost = "end" if words[0] == b"begin" else "start"
        hint = "put the missing line back, or delete the rest of the block, and build again"
        raise self._refusal(f"the line that marks the {lost} of its rules is gone", hint, ours[0])

    def _check_inside(self, text: bytes, inner: list[_Marker]) -> None:
        """Replacing the block must not take another project's, or one half of a conflict."""
        if any(marker["word"] != b"rule" for marker in inner[1:-1]):
            hint = "move one of them out of the other"
            raise self._refusal("its block of rules holds another block", hint, inner[0])
        if not (_CONFLICT_START.search(self._data) and _CONFLICT_END.search(self._data)):
            return
        if len(_CONFLICT_START.findall(text)) != len(_CONFLICT_END.findall(text)):
            reason = "a merge conflict crosses the edge of its block of rules"
            raise self._refusal(reason, "settle the conflict, and build again", inner[0])

    def _refuse_stray_rules(self, found: list[_Marker]) -> None:
        is_in_block = False
        for marker in found:
            if marker["word"] != b"rule":
                is_in_block = marker["word"] == b"begin"
            elif not is_in_block:
                hint = "delete that rule, or put back the lines that marked its block"
                raise self._refusal("it has a built rule outside any block", hint, marker)

    def _check_rules(self, wanted: dict[str, bytes]) -> None:
        built = {(claim.keys[1], claim.sha256) for claim in self._claims}
        for label, text in self._rules.items():
            if text == wanted.get(label) or (label, digest(text)) in built:
                continue
            location = self._locate(self._data.find(markers.rule(label).strip()))
            if not self._claims:
                message = "no manifest says that this project wrote this block, so it is kept"
                hint = (
                    "give each project that writes here a `name`, or pass `--force` to replace it"
                )
                self.conflicts.append(Diagnostic("foreign-output", message, location, hint))
                return
            cause = "was edited after it was built"
            if _CONFLICT_START.search(text) or _CONFLICT_END.search(text):
                cause = "holds a merge conflict"
            message = f"the rule `{label}` {cause}, so this block is not replaced"
            self.conflicts.append(Diagnostic("edited-output", message, location, _EDIT_HINT))

    def _take_whole_file(self, wanted: Sequence[Section]) -> bool:
        """Whether this file without markers is one of our rules, and so holds nobody's text."""
        if not self._data:
            return False
        text = _plain(self._data)
        claims = [claim for claim in self._claims if not claim.is_item]
        labels = [claim.keys[1] for claim in claims if claim.sha256 == digest(text)]
        labels += [section.label for section in wanted if text == _plain(section.alone)]
        if claims and not labels:
            labels = [claims[0].keys[1]]
            message = "this file was edited after it was built, so it is not replaced"
            self.conflicts.append(
                Diagnostic("edited-output", message, Location(self.name), FORCE_HINT)
            )
        if not labels:
            self._check_not_doubled(wanted)
            return False
        self.adopted_rule = None if self._claims else labels[0]
        self._rules[labels[0]] = text
        self._before, self._ends_with_newline = b"", True
        return True

    def _is_new(self, section: Section) -> bool:
        """Whether the last build put other rules here, and not this one."""
        return bool(self._claims) and all(claim.keys[1] != section.label for claim in self._claims)

    def _check_not_doubled(self, wanted: Sequence[Section]) -> None:
        """A rule that was copied from this file may have been edited before its first build."""
        present = set(self._data.splitlines())
        by_label = {section.label: section for section in wanted}  # Hosts may share a rule.
        for section in by_label.values():
            lines = [line for line in section.text.splitlines() if line.strip()]
            if section.is_own_file and 2 * sum(line in present for line in lines) >= len(lines):
                message = f"this file has much of the rule `{section.label}`, and is not the same"
                hint = "delete it once the source has all of it; `--force` keeps both texts"
                location = Location(self.name)
                self.conflicts.append(Diagnostic("foreign-output", message, location, hint))

    # Writing

    def _alone(self, section: Section) -> bytes:
        """An adopted file keeps its bytes, though it may differ from the rule in its line ends."""
        if _plain(self._data) == _plain(section.alone):
            return self._data
        if b"\r" in section.alone:
            return section.alone
        return section.alone.replace(b"\n", self._newline)

    def _with_block(self, texts: dict[str, bytes]) -> bytes:
        block = markers.block(self.label, texts)
        if not self._ends_with_newline:
            # A file that had no last line end still has none, so removing the block restores it.
            block = block.removesuffix(b"\n")
            if self._before:
                block = b"\n" + block
        return self._before + block.replace(b"\n", self._newline) + self._after

    # Reporting

    def _note_edit(self, marker: _Marker) -> None:
        message = "this block of rules was edited after it was built, so it is not replaced"
        location = self._locate(marker.start())
        self.conflicts.append(Diagnostic("edited-output", message, location, _EDIT_HINT))

    def _refusal(self, reason: str, hint: str, marker: _Marker | None = None) -> MdsError:
        location = self._locate(marker.start()) if marker else Location(self.name)
        message = f"this file is left alone, because {reason}"
        return MdsError(Diagnostic("rule-block", message, location, hint))

    def _locate(self, offset: int) -> Location:
        return Location(self.name, self._data.removeprefix(BOM_UTF8).count(b"\n", 0, offset) + 1, 1)


def _plain(text: bytes) -> bytes:
    """A text as it would stand in a block."""
    return text.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").strip(b"\n") + b"\n"

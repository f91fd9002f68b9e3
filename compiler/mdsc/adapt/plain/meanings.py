"""Say in one host's way what a text says in another's: arguments, inserts and variables."""

import posixpath
import re
from collections.abc import Iterator
from typing import assert_never

from mdsc.adapt import body
from mdsc.adapt.body import Edit
from mdsc.adapt.moved_paths import Move
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.dialect import Dialect
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import InsertName, KindFormat, Meaning
from mdsc.config.hosts import Host
from mdsc.config.kinds import KINDS
from mdsc.diagnostics.records import Topic
from mdsc.tree import folders_of

Match = re.Match[str]

# Any other word with a dot and no folder may as well be a decorator, such as `@app.post`.
_FILE_SUFFIXES = frozenset(
    """adoc csv htm html ipynb log md mdc mdx pdf png jpg jpeg rst svg tex tsv txt
    cfg conf env example gradle graphql hcl ini json json5 jsonc jsonl lock mod nix plist prisma
    properties proto sql tf toml xml yml yaml
    c h cpp hpp cc js jsx ts tsx cjs cts mjs mts clj cs csproj dart ex exs go hs
    java kt kts lua mk php pl ps1 py pyi r rb rs css scss scala sh svelte swift vue zig""".split()  # noqa: SIM905
)


def _is_file_name(word: str) -> bool:
    stem, _, suffix = word.rpartition(".")
    return word.startswith(".") or (bool(stem) and suffix.lower() in _FILE_SUFFIXES)


def meanings_of(host: Host, kind_format: KindFormat | None) -> list[Meaning]:
    """What has a meaning to a host, in a prompt of this form."""
    meanings = host.spec.meanings | (kind_format.meanings if kind_format else {})
    return list(filter(None, meanings.values()))


class Translator:
    """Finds the edits for one prompt's body."""

    def __init__(
        self, prompt: Prompt, dialect: Dialect, placement: Placement, move: Move | None = None
    ) -> None:
        self.prompt = prompt
        self.dialect = dialect
        self.placement = placement
        self.move = move  # if this host has the prompt in another folder than its own host does

    def edits(self) -> list[Edit]:
        """For all that means something to the source's own host."""
        meanings = meanings_of(self.dialect.host, self.dialect.format)
        return self.translate([(meaning, self.matches_of(meaning)) for meaning in meanings])

    def matches_of(self, meaning: Meaning) -> list[Match]:
        matches = self.prompt.find(meaning.match)
        if meaning.in_code or not matches:
            return matches
        return [match for match in matches if not self.prompt.code.holds(match.start())]

    def translate(self, found: list[tuple[Meaning, list[Match]]]) -> list[Edit]:
        """The edits for these matches, and for `$ARGUMENTS`."""
        edits: list[Edit] = []
        if KINDS[self.prompt.kind].has_arguments:
            edits += body.argument_edits(self.prompt)
        # Whether a shell command can be kept depends on the edits inside it, so it comes last.
        present = [(meaning, matches) for meaning, matches in found if matches]
        for meaning, matches in sorted(present, key=lambda pair: pair[0].means == "shell"):
            self.prompt.is_reworded = True
            edits += list(self._translate(meaning, matches, edits))
        return [*edits, *self._stopper(edits)]

    def _stopper(self, edits: list[Edit]) -> Iterator[Edit]:
        """Keep the last numbered argument from taking all that follow it."""
        prompt, spelling = self.prompt, self.prompt.format.arguments
        if not (spelling.stopper and spelling.numbered) or self.dialect.format.arguments.stopper:
            return
        if "arguments" in prompt.allowed and not prompt.output.is_lenient:
            return  # Its author writes this host's own placeholders.
        numbered = r"\d+".join(map(re.escape, spelling.numbered.split("{number}")))
        if any(edit.is_live and re.fullmatch(numbered, edit.replacement) for edit in edits):
            end = len(prompt.text.rstrip())
            yield Edit(end, end, f"\n{spelling.stopper}", is_live=True)

    def _translate(
        self, meaning: Meaning, matches: list[Match], earlier: list[Edit]
    ) -> Iterator[Edit]:
        match meaning.means:
            case "arguments":
                for match in matches:
                    yield Edit(*match.span(), body.all_arguments(self.prompt), is_live=True)
            case "argument":
                yield from self._numbered(matches)
            case "input":
                yield from self._inputs(matches)
            case "shell":
                yield from self._commands(matches, {edit.start for edit in earlier})
            case "file":
                yield from map(self._file, matches)
            case "skill-folder":
                yield from self._skill_folders(matches)
            case "output":
                yield from self._outputs(matches)
            case "text":
                for match in matches:
                    yield Edit(*match.span(), match.expand(meaning.text))
            case "words":
                for match in matches:
                    self._report_words(match)
                    yield Edit(*match.span(), match.expand(meaning.text))
            case _:
                assert_never(meaning.means)

    def _numbered(self, matches: list[Match]) -> Iterator[Edit]:
        """`$1` may as well be a price, or part of a shell script."""
        prompt = self.prompt
        has_hint = "argument-hint" in prompt.declared or "arguments" in prompt.allowed
        expects_arguments = KINDS[prompt.kind].expects_arguments
        numbers = set()
        for match in matches:
            if has_hint or (expects_arguments and not prompt.code.is_fenced(match.start())):
                numbers.add(int(match["number"]))
        # Nobody uses the second argument and not the first, whichever number the host starts at.
        own_first = self.dialect.format.arguments.first
        first = own_first if own_first in numbers else 1
        end = first
        while end in numbers:
            end += 1
        loses_the_rest = (
            self.dialect.format.arguments.stopper and not prompt.format.arguments.stopper
        )
        for match in matches:
            number = int(match["number"])
            if not first <= number < end:
                message = f"`{match[0]}` is taken to be text, and not an argument"
                hint = "if it is an argument, add an `argument-hint`"
                self._warn(match, message, hint, Topic("not an argument"))
                continue
            if first != own_first:
                message = (
                    f"`{match[0]}` is taken to be argument number {number}, "
                    f"although {self.dialect.host.id} counts from `${own_first}`"
                )
                hint = f"write `$ARGUMENTS[{number - 1}]`, which means that on every host"
                self._warn(match, message, hint, Topic("counts from one"))
            if number == end - 1 and loses_the_rest:
                message = f"`{match[0]}` takes all the remaining arguments, and here only one"
                hint = "write `$ARGUMENTS` for all of them"
                self._warn(match, message, hint, Topic("loses the rest"))
            placeholder = body.one_argument(prompt, number - first, match)
            yield Edit(*match.span(), placeholder, is_live=True)

    def _inputs(self, matches: list[Match]) -> Iterator[Edit]:
        """A prompt's one input is its arguments. Several may hold spaces, so they are named."""
        is_only_input = len({match["name"] for match in matches}) == 1
        placeholder = self.prompt.format.arguments.all
        for match in matches:
            if is_only_input and placeholder:
                yield Edit(*match.span(), placeholder, is_live=True)
            else:
                self._report_words(match)
                hint = match.groupdict().get("hint")
                words = f"{match['name']} ({hint})" if hint else match["name"]
                yield Edit(*match.span(), f"<the user's {words}>")

    def _commands(self, matches: list[Match], edited: set[int]) -> Iterator[Edit]:
        """Hosts quote arguments differently, so the model runs a command that holds one."""
        for match in matches:
            start, end = match.span("command")
            insert = None
            if edited.isdisjoint(range(start, end)):
                insert = self._insert("shell", match["command"], match)
            if insert:
                yield insert
            else:
                self._report_words(match)
                yield Edit(match.start(), start, "(run `")
                yield Edit(end, match.end(), "` and use its output here)")

    def _file(self, match: Match) -> Edit:
        """Words start at the root. A host's insert does too, unless it stands in a rule."""
        imported = in_words = match["path"]
        is_bare = match[0] == f"@{imported}" and "/" not in imported
        may_be_code = is_bare and not _is_file_name(imported)
        if self.move and (target := self.move.home.target_of_import(imported)):
            imported, in_words, may_be_code = self.move.imported(target), target, False
        insert = self._insert("file", imported, match)
        if insert and (insert.replacement == match[0] or not may_be_code):
            return insert
        if insert:
            message = f"`{match[0]}` is taken to be text, and not a file"
            hint = f"if it is a file, write `@./{imported}`"
            self._warn(match, message, hint, Topic("not a file"))
        else:
            self._report_words(match)
        return Edit(*match.span(), f"`{match[0] if may_be_code else in_words}`")

    def _insert(self, name: InsertName, content: str, match: Match) -> Edit | None:
        """The host's own insert, if it has one that would hold this content and nothing else."""
        insert = self.prompt.format.inserts.get(name)
        if insert is None or not re.fullmatch(insert.holds, content):
            return None
        before = self.prompt.text[max(0, match.start() - 1) : match.start()]
        if insert.needs_space and before.strip():
            return None
        return Edit(*match.span(), insert.text.replace("CONTENT", content), is_live=True)

    def _skill_folders(self, matches: list[Match]) -> Iterator[Edit]:
        folder = posixpath.dirname(self.placement.real_paths[self.prompt.output.path])
        for match in matches:
            yield Edit(*match.span(), self.prompt.host.in_text(folder), is_live=True)

    def _outputs(self, matches: list[Match]) -> Iterator[Edit]:
        """A path from the root of a plugin follows its file to where this host keeps it."""
        for match in matches:
            path = self._real_path(match["path"])
            if path:
                yield Edit(*match.span(), self.prompt.host.in_text(path), is_live=True)

    def _real_path(self, written: str) -> str | None:
        """None if this host gets no such file, nor a skill whose folder it could be in."""
        plugin, real_paths = self.prompt.output.entry.plugin, self.placement.real_paths
        path = posixpath.join(plugin.folder, written) if plugin else written
        if path in real_paths:
            return real_paths[path]
        for folder in folders_of(f"{path}/"):
            for kind in KINDS.values():
                main_file = real_paths.get(f"{folder}/{kind.main_file}")
                if kind.main_file and main_file:
                    return posixpath.dirname(main_file) + path.removeprefix(folder)
        return None

    def _report_words(self, match: Match) -> None:
        shown = match[0].strip()[:80]
        message = f"{self.prompt.host.id} cannot fill in `{shown}`, so the model gets words for it"
        self._warn(match, message, None, Topic("words", shown))

    def _warn(self, match: Match, message: str, hint: str | None, topic: Topic) -> None:
        span = self.prompt.span_of_text(*match.span())
        self.prompt.report(span, "host-text", message, hint, "warning", topic)

"""Follow sources that were renamed, and outputs that went to another path."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import pairwise

from mdsc.diagnostics import MdsError
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered
from mdsc.review.diff.records import providers_of
from mdsc.tree import Tree

_ALIKE = 0.5  # the share of their phrases that two files need for one to be the other, renamed
_MOST_HOLDERS = 10  # A phrase that more files hold says little, and looking at them all is slow.

_Phrase = tuple[str, str]


def text_of(tree: Tree, name: str) -> str:
    """A file's text. It is empty if the file is missing, or is not text."""
    with suppress(OSError, MdsError):
        return tree.source(tree.resolve(name)).text
    return ""


def find_renames(gone: Mapping[str, str], fresh: Mapping[str, str]) -> dict[str, str]:
    """For each file that went, the new one with much the same text. Both map names to texts."""
    by_text = {text: name for name, text in fresh.items() if text}
    phrases = {name: _phrases(text) for name, text in fresh.items()}
    holders: dict[_Phrase, list[str]] = defaultdict(list)
    for name, own_phrases in phrases.items():
        for phrase in own_phrases:
            holders[phrase].append(name)

    renames = {}
    for name, text in gone.items():
        if text in by_text:
            renames[name] = by_text[text]
            continue
        own_phrases = _phrases(text)
        votes: Counter[str] = Counter()
        for phrase in own_phrases:
            if len(holders[phrase]) <= _MOST_HOLDERS:
                votes.update(holders[phrase])
        if votes:
            best = max(sorted(votes), key=votes.__getitem__)
            shared = len(own_phrases & phrases[best])
            if 2 * shared >= _ALIKE * (len(own_phrases) + len(phrases[best])):
                renames[name] = best
    return renames


def _phrases(text: str) -> set[_Phrase]:
    return set(pairwise(text.split()))


def moves_by_source(gone: Mapping[str, Output], fresh: Mapping[str, Output]) -> dict[str, str]:
    """For each path that went, the new one, where a source had one such file and has one again."""
    old, new = _paths_by_source(gone), _paths_by_source(fresh)
    return {old[key][0]: new[key][0] for key in old if len(old[key]) == len(new[key]) == 1}


def _paths_by_source(outputs: Mapping[str, Output]) -> dict[Hashable, list[str]]:
    """The suffix tells a prompt from a file that its host keeps beside it."""
    paths: dict[Hashable, list[str]] = defaultdict(list)
    for path, output in outputs.items():
        paths[output.entry.source, posixpath.splitext(path)[1]].append(path)
    return paths


class Successors:
    """What became of each of the base's outputs, for one host. Paths are host-neutral."""

    def __init__(self, before: Rendered, after: Rendered) -> None:
        old, new = made(before.outputs), made(after.outputs)
        self._paths = {path: [path] for path in old.keys() & new.keys()}
        departed, arrived = _without_counterpart(old, new), _without_counterpart(new, old)
        if not (departed and arrived):
            return
        renames = find_renames(
            _lost_sources(departed, new, before.plan.config.tree),
            _lost_sources(arrived, old, after.plan.config.tree),
        )
        old_sources = {output.entry.source for output in old.values()}
        new_sources = {output.entry.source for output in new.values()}
        arrivals: dict[Hashable, list[str]] = defaultdict(list)
        for output in arrived:
            clues = [("source", output.entry.source)]
            if output.entry.source not in old_sources:
                clues.append(("name", output.entry.name))
            for clue in clues:
                arrivals[clue, providers_of([output])].append(output.path)
                arrivals[clue].append(output.path)
        for output in departed:
            source = output.entry.source
            clue = ("source", renames.get(source, source))
            if source not in new_sources and source not in renames:
                clue = ("name", output.entry.name)  # It may have been moved and rewritten.
            paths = arrivals[clue, providers_of([output])] or arrivals[clue]
            self._paths[output.path] = [*self.of(output.path), *paths]

    def of(self, path: str) -> list[str]:
        """Where an output of the base is now; nowhere, if it is no longer built."""
        return self._paths.get(path, [])

    def left(self, old_scope: Iterable[str], new_scope: set[str]) -> set[str]:
        """The outputs that were in a scope and are still built, but outside it."""
        return {now for path in old_scope for now in self.of(path)} - new_scope


def made(outputs: Mapping[str, Output]) -> dict[str, Output]:
    """Those outputs that did not fail."""
    return {path: output for path, output in outputs.items() if not output.failed}


def _without_counterpart(these: dict[str, Output], others: dict[str, Output]) -> list[Output]:
    """The outputs whose path the other side lacks, or makes from another source."""
    return [
        output
        for path, output in these.items()
        if path not in others or others[path].entry.source != output.entry.source
    ]


def _lost_sources(outputs: list[Output], others: dict[str, Output], tree: Tree) -> dict[str, str]:
    """The texts of those sources of `outputs` that the other side does not build."""
    names = {output.entry.source for output in outputs}
    names -= {output.entry.source for output in others.values()}
    return {name: text_of(tree, name) for name in sorted(names)}

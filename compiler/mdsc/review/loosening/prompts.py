"""Find the prompts that a host's rules no longer apply to, in whole or in part."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mdsc.adapt.plain.written_for import own_host
from mdsc.config.keys import ConfigKey
from mdsc.config.schema import listed
from mdsc.host_builds import HostBuild
from mdsc.render.outputs import Output
from mdsc.review.loosening.record import Loosening, some
from mdsc.review.loosening.sides import HostPair, Sides
from mdsc.variant_key import HOST_MATRIX, Choice


class _Waiver(NamedTuple):
    """A loosening, less the sources that it is for. One key may cover many."""

    kind: str
    message: str  # The sources' names follow it.
    key: ConfigKey | None = None  # None if the source itself says so
    host: str | None = None  # if it is for one host alone


def prompt_loosenings(sides: Sides) -> Iterator[Loosening]:
    sources: dict[_Waiver, set[str]] = defaultdict(set)
    for pair in sides.host_pairs:
        if pair.before.host and pair.after.host:
            for waiver, output in _waivers(sides, pair):
                sources[waiver].add(output.entry.source)
    for waiver, names in sources.items():
        variants = (Choice(HOST_MATRIX, waiver.host),) if waiver.host else ()
        if waiver.key:
            message = f"{waiver.message} {some(sorted(names))}"
            yield Loosening.at(waiver.key, waiver.kind, message, variants=variants)
            continue
        for name in sorted(names):
            yield Loosening(waiver.kind, f"{waiver.message} {name}", name, variants=variants)


def _waivers(sides: Sides, pair: HostPair) -> Iterator[tuple[_Waiver, Output]]:
    before, after = pair.before, pair.after
    predecessors = {
        path: output
        for output in before.rendered.outputs.values()
        for path in pair.successors.of(output.path)
    }
    for path, output in after.rendered.outputs.items():
        old = predecessors.get(path)
        for waiver in _gained_allowances(sides, pair, old, output):
            yield waiver, output
        if old is None or not (old.entry.kind and output.entry.kind):
            continue
        if path in after.adapted.declined and old.path not in before.adapted.declined:
            message = f"`hosts` now keeps {after.host}, and so its rules, from"
            yield _Waiver("host-declined", message, host=after.host), output
        if leniency := _leniency(before, after, old, output):
            yield leniency, output


def _gained_allowances(
    sides: Sides, pair: HostPair, old: Output | None, new: Output
) -> Iterator[_Waiver]:
    rule = new.entry.rule
    by_rule = listed(rule.spec.allow)
    allowed = [*by_rule, *pair.after.adapted.allowed.get(new.path, [])]
    if not allowed:
        return
    was_allowed = []
    if old and old.entry.kind == new.entry.kind:
        was_allowed += listed(old.entry.rule.spec.allow)
        was_allowed += pair.before.adapted.allowed.get(old.path, [])
    else:  # A new source under a rule that already had its `allow` is no news.
        for old_rule in sides.old.rules:
            if old_rule.spec.from_ == rule.spec.from_:
                was_allowed += listed(old_rule.spec.allow)
    for word in allowed:
        if word not in was_allowed:
            key = rule.key / "allow" if word in by_rule else None
            yield _Waiver("allow-added", f"`allow` gained `{word}` for", key)


def _leniency(before: HostBuild, after: HostBuild, old: Output, new: Output) -> _Waiver | None:
    """A prompt that was written for a host goes to it as it is, and no host's rule stops it."""
    config, rule = after.plan.config, new.entry.rule
    if not new.is_lenient:
        return None
    host = own_host(new.entry, config)
    if old.is_lenient and own_host(old.entry, before.plan.config).dialect == host.dialect:
        return None
    key = None
    if rule.spec.written_for != config.spec.written_for:
        key = rule.key / "written_for"
    elif rule.spec.written_for:
        key = config.key / "written_for"
    message = f"now taken as written for {host.id}, so that no host's rule stops the build:"
    return _Waiver("written-for-changed", message, key)

"""Choose the file in which each host gets a rule, so that none of them loads it twice.

Some hosts can take a rule in one file only. Those are settled first. Any other host that reads one
of those files gets the rule there too, and the rest get a file in their own form.
"""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mdsc.adapt.plain.written_for import own_host
from mdsc.adapt.rules.readers import Reader
from mdsc.diagnostics import Diagnostic
from mdsc.diagnostics.records import Topic
from mdsc.render.outputs import Output


class Rule(NamedTuple):
    """What decides where a rule goes."""

    output: Output
    own_file: str | None  # such as `AGENTS.md`, if the rule is that file
    is_nested: bool  # That file is in a folder, and speaks of that folder alone.
    is_on_request: bool
    declined: frozenset[str]  # the hosts that its front matter keeps it from


class Route(NamedTuple):
    """Where one host gets a rule."""

    path: str
    writer: Reader  # the host in whose form it is written
    is_joined: bool = False
    is_own_file: bool = False


def routes_of(rule: Rule, readers: Sequence[Reader]) -> dict[str, Route]:
    """By host. One that cannot or must not have the rule is missing."""
    takers = [reader for reader in readers if _takes(reader, rule)]
    routes = {}
    for reader in takers:
        if path := _own_file_for(reader, rule):
            routes[reader.id] = Route(path, reader, is_joined=True, is_own_file=True)
    # A host that imports another's file has a choice after all, so it goes after the others.
    for reader in sorted(
        takers, key=lambda reader: (not reader.joined_file, len(reader.more_files))
    ):
        if reader.id in routes:
            continue
        shared = [
            route for route in routes.values() if route.is_joined and reader.loads(route.path)
        ]
        if shared and not _keeps_its_source(reader, rule):
            routes[reader.id] = shared[0]
        elif reader.joined_file:
            routes[reader.id] = Route(reader.joined_file, reader, is_joined=True)
        elif not reader.form.is_joined:
            routes[reader.id] = Route(reader.placement.real_paths[rule.output.path], reader)
    return routes


def overlaps(
    rule: Rule, routes: dict[str, Route], readers: Sequence[Reader]
) -> Iterator[Diagnostic]:
    """Warnings for the hosts that load a rule twice even so, or load one that is not for them."""
    config, key = readers[0].placement.plan.config, rule.output.entry.destination_key
    if config.other_hosts:
        # A listed host that is not being built has the files of the last ordinary build.
        usual = routes_of(rule, [reader for reader in readers if reader.id in config.default_hosts])
        unbuilt = [host.id for host in config.other_hosts if host.id in usual]
        routes = routes | {id: usual[id] for id in unbuilt}
    for reader in readers:
        own = routes.get(reader.id)
        for route in routes.values():
            if own and route.path == own.path:
                continue
            place = _place_of(route)
            hint = reader.form.partly_reads.get(place) or reader.fallbacks.get(place)
            if own is None and (reader.loads(route.path) or place in reader.fallbacks):
                message = f"{reader.id} reads {place}, so it loads rules that are not meant for it"
                hint = hint or "give them to both hosts, or to neither"
                yield key.warning("rule-overlap", message, hint)
            elif own and (hint or reader.loads(route.path)):
                message = f"{reader.id} reads {place} besides {_place_of(own)}, so rules load twice"
                hint = hint or f"use `when` to keep them from {route.writer.id} or {reader.id}"
                topic = Topic(f"{reader.id} also reads {place}", _place_of(own))
                yield replace(key.warning("rule-overlap", message, hint), topic=topic)


def _takes(reader: Reader, rule: Rule) -> bool:
    if reader.id in rule.declined or rule.output.path not in reader.placement.real_paths:
        return False
    if reader.placement.host.for_user and not reader.form.in_home:
        return False
    if _keeps_its_source(reader, rule):  # Its own host has it, whatever other hosts' keys say.
        return True
    return not rule.is_on_request or reader.form.on_request is not None


def _own_file_for(reader: Reader, rule: Rule) -> str | None:
    if rule.own_file is None:
        return None
    if reader.loads(rule.own_file):  # It may do so under another name, or by an import.
        return rule.own_file
    if not rule.is_nested:
        return reader.files.get(rule.own_file)
    is_read = posixpath.basename(rule.own_file) in reader.files
    return rule.own_file if is_read and not reader.placement.host.for_user else None


def _keeps_its_source(reader: Reader, rule: Rule) -> bool:
    """A source that is declared to be written for a host reaches it as the file that it is."""
    if reader.form.is_joined or rule.own_file or not rule.output.entry.rule.spec.written_for:
        return False
    placement = reader.placement
    written_for = own_host(rule.output.entry, placement.plan.config)
    return written_for.dialect == placement.host.dialect


def _place_of(route: Route) -> str:
    """A joined file, or the folder that holds a host's files."""
    if route.is_joined:
        return route.path
    return route.writer.placement.host.path(str(route.writer.form.path)).partition("{name}")[0]

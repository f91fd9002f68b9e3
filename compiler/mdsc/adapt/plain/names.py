"""Names that another host accepts, for prompts that were named for their own."""

import re
import unicodedata
import zlib
from itertools import count

from msgspec.structs import replace

from mdsc.adapt.names import FinalName, namesakes_to_rename
from mdsc.adapt.plain.written_for import is_translated, older_path
from mdsc.config.host_schema import KindFormat
from mdsc.config.hosts import Host
from mdsc.diagnostics import Diagnostic, Location
from mdsc.diagnostics.records import Topic
from mdsc.plan.plan import Plan
from mdsc.plan.sources import Entry


def accepted_names(
    names: dict[str, FinalName], plan: Plan, host: Host
) -> tuple[dict[str, FinalName], list[Diagnostic]]:
    """The names, with those changed that the host would refuse or that it has given to another.

    A command that becomes a skill may meet a skill of the same name. The skill keeps it.
    """
    taken = set()
    to_settle = []
    for path, final in names.items():
        entry = plan.targets[path].entry
        kind = str(entry.kind)
        taken_as, kind_format = host.spec.taken_as(kind), host.spec.format_for(kind)
        assert kind_format
        name = final.name
        namespace = (taken_as, entry.plugin if host.spec.plugin_manifest else None)
        if is_translated(entry, plan.config, host):
            name = _acceptable(name, kind, kind_format)
            if name != final.name or taken_as != kind:
                to_settle.append((path, namespace, name))
                continue
        if not older_path(entry, host):
            taken.add((namespace, name))

    result, warnings = dict(names), []
    settled: dict[object, FinalName] = {}  # A source that plugins share is settled once.
    for path, namespace, wanted in to_settle:
        entry, name = plan.targets[path].entry, wanted
        origin = (namespace, entry.rule, entry.source, wanted)
        if origin in settled:
            result[path] = settled[origin]
            continue
        numbers = count(2)
        if (namespace, name) in taken:
            name = f"{wanted}-{entry.kind}"
        while (namespace, name) in taken:
            name = f"{wanted}-{entry.kind}-{next(numbers)}"
        taken.add((namespace, name))
        if name != names[path].name:
            result[path] = replace(names[path], name=name)
            warnings.append(_renamed(entry, host, name, names[path].name))
        settled[origin] = result[path]
    warnings += _part_namesakes(result, plan, host)
    return result, warnings


def _part_namesakes(names: dict[str, FinalName], plan: Plan, host: Host) -> list[Diagnostic]:
    """Of agents that declare one name, the first keeps it, and the rest go by their files' names.

    A third agent may declare such a file's name, so this goes on until nothing changes.
    """
    warnings: list[Diagnostic] = []
    while True:
        giving_way = namesakes_to_rename(plan, host, names)
        if not giving_way:
            return warnings
        for path, name in giving_way.items():
            names[path] = replace(names[path], gives_way=True)
            warnings.append(_renamed(plan.targets[path].entry, host, names[path].name, name))


def _renamed(entry: Entry, host: Host, new: str, old: str) -> Diagnostic:
    message = f"{host.id} knows this {entry.kind} as `{new}`, not `{old}`"
    place, topic = Location(entry.source), Topic("renamed")
    return Diagnostic("host-name", message, place, None, "warning", topic=topic)


def _acceptable(name: str, kind: str, kind_format: KindFormat) -> str:
    as_read = name.lower() if kind_format.lower_names else name
    if kind_format.names is None or re.fullmatch(kind_format.names.match, as_read):
        return name
    without_accents = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    plain = re.sub("[^a-z0-9]+", "-", without_accents.lower()).strip("-")
    if re.fullmatch(kind_format.names.match, plain):
        return plain
    return f"{kind}-{zlib.crc32(name.encode(errors='replace')):08x}"

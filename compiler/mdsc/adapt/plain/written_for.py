"""The host that a source was written for, and whether another host needs a translation of it."""

import posixpath

from mdsc.config.host_schema import KindFormat
from mdsc.config.hosts import DEFAULT_DIALECT, Host
from mdsc.config.loaded import LoadedConfig
from mdsc.plan.sources import Entry


def own_host(entry: Entry, config: LoadedConfig) -> Host:
    assert config.catalog
    return config.catalog.hosts[entry.rule.spec.written_for or DEFAULT_DIALECT]


def older_path(entry: Entry, host: Host) -> str | None:
    """Where a source's own host has been reading it, if a build would not otherwise use that."""
    spec = entry.rule.spec
    if host.for_user or entry.kind is None:
        return None
    if spec.kept_in and (spec.written_for or DEFAULT_DIALECT) == host.id:
        file = posixpath.basename(entry.source)
        if file.endswith(".mds"):
            own_format = host.spec.format_for(entry.kind) or KindFormat()
            file = file.removesuffix(".mds") + posixpath.splitext(own_format.path or "x.md")[1]
        return posixpath.normpath(posixpath.join(spec.kept_in, entry.folder, file))
    if spec.written_for != host.dialect:
        return None
    kind_format = host.spec.sources.kinds.get(entry.kind)
    return kind_format.path if kind_format else None


def is_translated(entry: Entry, config: LoadedConfig, host: Host) -> bool:
    """A template without `written_for` is not, since it is written for all hosts."""
    if entry.rule.spec.written_for is None and entry.source.endswith(".mds"):
        return False
    if own_host(entry, config).dialect != host.dialect:
        return True
    return host.spec.taken_as(str(entry.kind)) != entry.kind and not older_path(entry, host)

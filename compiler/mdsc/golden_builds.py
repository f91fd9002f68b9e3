"""Goldens hold the project's own build, so `--host`, `--scope` and `--set` do not get round them.

They are compared with the files that were asked for where that can be done. Otherwise the part of
the project's own build that they hold is made too, in memory.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from mdsc.adapt.adapt import adapt
from mdsc.checks.golden_set import GoldenSet
from mdsc.checks.goldens import GoldenReport, HostFiles, check_goldens, skip_warning
from mdsc.config.load import load
from mdsc.config.loaded import LoadedConfig
from mdsc.config.request import BuildRequest
from mdsc.host_builds import HostBuild
from mdsc.incremental import Cache
from mdsc.plan.plan import make_plan
from mdsc.render.render import render

if TYPE_CHECKING:
    from mdsc.config.hosts import Host


def compare_with_goldens(
    config: LoadedConfig, builds: list[HostBuild], cache: Cache
) -> GoldenReport | None:
    """None if errors, which the build reports, keep outputs or goldens from being known."""
    if not (builds and config.has_all_checks and all(build.plan.is_complete for build in builds)):
        return None
    given = _compare(config, [HostFiles(build.rendered, build.adapted) for build in builds], cache)
    if not config.request.vars or not (given.mismatches or given.faults):
        return given

    # Only a build without the variables can tell whether they are the cause.
    config = cache.call(_load_without_variables, config.request)
    made = [_make(config, host, cache) for host in config.hosts_to_build]
    if any(map(_has_failed, made)):
        return _not_compared()
    own = _compare(config, made, cache)
    changed = given.mismatches.keys() - own.mismatches.keys()
    if changed or (given.faults and not own.faults):
        warning = skip_warning(changed, "the given variables change their text")
        return replace(own, skipped=[*own.skipped, warning])
    return own


def _compare(config: LoadedConfig, made: list[HostFiles], cache: Cache) -> GoldenReport:
    own_config = config
    if config.request.for_user or (config.request.hosts and not config.default_hosts):
        own_config = cache.call(_load_for_own_hosts, config.request)
    first_host = None
    if own_config.catalog:
        first_host = own_config.catalog.hosts[config.default_hosts[0]]
    if made and made[0].rendered.plan.host is first_host:
        return check_goldens(made[0], made[1:], cache)

    first = _make(own_config, first_host, cache)
    if _has_failed(first):
        return _not_compared()
    if config.request.for_user:  # The goldens hold what these hosts get in a project.
        assert own_config.catalog
        asked = {host.id for host in config.hosts_to_build if host}
        later_hosts = [id for id in config.default_hosts[1:] if id in asked]
        later = [_make(own_config, own_config.catalog.hosts[id], cache) for id in later_hosts]
        if any(map(_has_failed, later)):
            return _not_compared()
        made = [*later, *made]
    return check_goldens(first, made, cache)


def _not_compared() -> GoldenReport:
    warning = skip_warning((), "they hold the project's own build, which fails")
    return GoldenReport(GoldenSet(set(), {}, set(), set()), {}, [], [warning])


def _make(config: LoadedConfig, host: Host | None, cache: Cache) -> HostFiles:
    rendered = render(make_plan(config, host, cache), cache)
    return HostFiles(rendered, adapt(rendered, cache))


def _has_failed(files: HostFiles) -> bool:
    outputs = files.adapted.by_neutral_path.values()
    return not files.rendered.plan.is_complete or any(output.failed for output in outputs)


def _load_without_variables(request: BuildRequest) -> LoadedConfig:
    return load(replace(request, vars={}))


def _load_for_own_hosts(request: BuildRequest) -> LoadedConfig:
    return load(replace(request, hosts=(), for_user=False, only={}))

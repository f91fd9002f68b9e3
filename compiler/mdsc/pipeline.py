"""The build. Every command, and the API, calls this one function.

Each stage has a folder of its own, takes values and returns a value. Nothing is written here:
that is `Build.write`. The cache only saves work, and `incremental.py` says how.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mdsc.adapt.adapt import adapt
from mdsc.checks.check import check
from mdsc.config.load import load
from mdsc.config.loaded import LoadedConfig
from mdsc.config.request import BuildRequest
from mdsc.diagnostics import MdsError
from mdsc.host_builds import HostBuild, all_miss_something, unbuilt_sharers, with_shared_folders
from mdsc.incremental import Cache
from mdsc.language.loader import Loader
from mdsc.libraries import VENDOR_FOLDER
from mdsc.plan.plan import make_plan
from mdsc.render.render import Progress, render
from mdsc.result import Build, assemble

if TYPE_CHECKING:
    from mdsc.config.hosts import Host


def build(
    request: BuildRequest, cache: Cache | None = None, progress: Progress | None = None
) -> Build:
    """Build in memory. Problems are in the result's `diagnostics`, and nothing is raised."""
    cache = cache or Cache(Loader(request.tree))
    try:
        config = cache.call(load, request)
    except MdsError as error:
        return Build(request, error.diagnostics)
    return build_loaded(config, cache, progress)


def build_loaded(config: LoadedConfig, cache: Cache, progress: Progress | None = None) -> Build:
    """The stages after the first, for a caller that changes what was loaded."""
    request = config.request

    def build_for(host: Host | None) -> HostBuild:
        return _build_host(config, host, cache, progress)

    host_builds = [build_for(host) for host in config.hosts_to_build]
    sharers = [build_for(host) for host in unbuilt_sharers(config)]
    host_builds, overlaps = with_shared_folders(host_builds, sharers)
    # A check that finds nothing to read may be meant for one of the project's other hosts.
    other_builds = []
    if config.other_hosts and all_miss_something(host_builds):
        other_builds = [build_for(host) for host in config.other_hosts]
    goldens = None
    if config.goldens and request.checks in ("all", "declared"):
        from mdsc.golden_builds import compare_with_goldens

        goldens = compare_with_goldens(config, host_builds, cache)
    library_edits = []
    if request.checks == "all" and request.is_project and request.tree.exists(VENDOR_FOLDER):
        from mdsc.checks.libraries import check_copies

        library_edits = cache.call(check_copies, config)
    return assemble(config, host_builds, other_builds, goldens, library_edits, overlaps, cache)


def _build_host(
    config: LoadedConfig, host: Host | None, cache: Cache, progress: Progress | None
) -> HostBuild:
    plan = make_plan(config, host, cache)
    rendered = render(plan, cache, progress)
    adapted = adapt(rendered, cache)
    findings = check(rendered, adapted, cache)
    return HostBuild(plan, rendered, adapted, findings)

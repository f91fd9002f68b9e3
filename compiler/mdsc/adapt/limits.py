"""The sizes past which a host refuses a file, or stops reading."""

import posixpath
from collections.abc import Iterator
from typing import Any

from mdsc.adapt.prompt import Prompt
from mdsc.config.hosts import Host
from mdsc.diagnostics import Diagnostic, Location
from mdsc.diagnostics.records import Severity, Topic
from mdsc.render.outputs import Output
from mdsc.render.render import Rendered
from mdsc.units import MEASURES


def check_limits(prompt: Prompt, parts: dict[str, Any]) -> None:
    """`parts` holds the prompt's keys, its `body` and the whole `file`."""
    for subject, limits in prompt.format.limits.items():
        keys = subject.split(" + ")
        if parts.keys().isdisjoint(keys):
            continue
        text = "".join([str(parts.get(key, "")) for key in keys])
        for unit, measure in MEASURES.items():
            limit = getattr(limits, unit, None)
            if limit is None:
                continue
            size = measure(text)
            if size > limit:
                message = (
                    f"the {subject} of this {prompt.kind} is {size} {unit}, "
                    f"{size - limit} over {prompt.host.id}'s limit of {limit}"
                )
                if prompt.output.is_lenient:
                    topic = Topic("limit", subject)
                    prompt.warn((keys[0],), "host-limit", message, "shorten it", topic)
                else:
                    prompt.error((keys[0],), "host-limit", message, "shorten it")


def _stands_alone(output: Output) -> bool:
    """Rules are measured where they are joined, and no session starts in a skill's folder."""
    return not (output.entry.kind or output.entry.is_bundled)


def check_chains(rendered: Rendered, host: Host) -> Iterator[Diagnostic]:
    """A host may read all the files of one name from the top folder down, up to a limit."""
    for name, limit in host.spec.chains.items():
        by_folder = {
            path.removesuffix(name): output
            for path, output in rendered.outputs.items()
            if path.endswith(name) and posixpath.basename(path) == name and _stands_alone(output)
        }
        for output in by_folder.values():
            chain = [above for folder, above in by_folder.items() if output.path.startswith(folder)]
            size = sum(len(link.data) for link in chain)
            if size > limit:
                message = (
                    f"{host.id} reads {limit} bytes of {name}, and {output.path} ends at {size}"
                )
                severity: Severity = "warning" if output.is_lenient else "error"
                place = Location(output.entry.source)
                yield Diagnostic("host-limit", message, place, "shorten it", severity)

"""Make one host's file from one host-neutral output."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc.adapt import body, front_matter
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.left_out import LeftOutPrompt
from mdsc.adapt.limits import check_limits
from mdsc.adapt.moved_paths import home_of, move_to
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.dialect import dialect_of, is_read_as_it_is, refuse_toml_template
from mdsc.adapt.plain.own_host import pass_through
from mdsc.adapt.plain.translate import translate
from mdsc.adapt.plain.written_for import own_host
from mdsc.adapt.prompt import LeftOut, Prompt
from mdsc.adapt.repository import Repository
from mdsc.adapt.templates import template_body
from mdsc.diagnostics import Diagnostic, MdsError
from mdsc.diagnostics.records import Topic
from mdsc.render.outputs import Output
from mdsc.tree import inside, is_safe_path, parent_of


class AdaptedOutput(Struct, frozen=True, gc=False):
    """What a host makes of one output."""

    file: HostOutput
    companions: list[HostOutput]  # more files that the host wants beside a prompt
    diagnostics: list[Diagnostic]
    is_omitted: bool = False  # The host does not get it, by its author's choice or by ours.
    left_out: LeftOutPrompt | None = None  # why, if it was our choice
    allowed: Sequence[str] = ()  # the names in a prompt's `allow`
    is_joined: bool = False  # It is only a part of the file at its path.


def adapt_output(
    output: Output, placement: Placement, repository: Repository | None
) -> AdaptedOutput:
    """`repository` is None unless `out` is the project's own folder."""
    file = HostOutput.moved(output, placement.real_paths[output.path])
    if output.failed:
        return AdaptedOutput(file, [], [])
    kind = output.entry.kind
    kind_format = placement.host.spec.format_for(kind) if kind else None
    if kind is None or kind_format is None:
        return AdaptedOutput(_adapt_file(file, output, placement), [], [])

    name = placement.names[output.path]
    prompt = Prompt(output, placement.host, kind, kind_format, name, placement.plan.config)
    try:
        result = _adapt_prompt(prompt, file, placement, repository)
    except MdsError as error:
        problems = [*prompt.diagnostics, *error.diagnostics]
        result = AdaptedOutput(replace(file, failed=True), [], problems)
    except LeftOut as refusal:
        result = leave_out(prompt, file, refusal)
    return replace(result, allowed=prompt.allowed)


def _adapt_file(file: HostOutput, output: Output, placement: Placement) -> HostOutput:
    """A file that is no prompt changes only in its links."""
    if output.module is None:  # A copy keeps its bytes.
        return file
    if output.is_lenient:
        is_own = own_host(output.entry, placement.plan.config).dialect == placement.host.dialect
        is_shared_by_hosts = output.entry.rule not in placement.plan.host_rules
        if is_own or is_shared_by_hosts:
            return file
    edits = list(moved_links(output, placement))
    if not edits:
        return file
    return file.edited(body.apply(output.text, edits))


def _adapt_prompt(
    prompt: Prompt, file: HostOutput, placement: Placement, repository: Repository | None
) -> AdaptedOutput:
    output = prompt.output
    dialect = dialect_of(prompt)
    is_as_it_is = output.is_lenient and is_read_as_it_is(prompt, dialect)
    if output.is_lenient and not output.is_plain:
        refuse_toml_template(prompt, dialect)
    if prompt.is_toml:
        try:
            prompt.read_toml(dialect.format.body)
        except LeftOut as refusal:
            if not is_as_it_is:
                raise
            prompt.report(refusal.span, "host-key", refusal.reason, refusal.hint)
            return AdaptedOutput(file, [], prompt.diagnostics)
    if prompt.is_declined:
        return AdaptedOutput(file, [], prompt.diagnostics, is_omitted=True)
    if is_as_it_is:
        return AdaptedOutput(pass_through(prompt, dialect, file), [], prompt.diagnostics)

    link_edits = [] if prompt.is_toml else list(moved_links(output, placement))
    if output.is_lenient:
        move = move_to(file.path, home_of(output, prompt.config, repository))
        if move and not prompt.is_toml:
            link_edits += move.link_edits(output, placement)
        keys, text = translate(prompt, dialect, link_edits, placement, move)
    else:
        keys = front_matter.translate(prompt, placement)
        text = template_body(prompt, link_edits, placement)
    return lay_out(prompt, file, keys, text, placement)


def lay_out(
    prompt: Prompt, file: HostOutput, keys: dict[str, Any], text: str, placement: Placement
) -> AdaptedOutput:
    kind_format = prompt.format
    values = {
        "kind": prompt.kind,
        "name": prompt.name,
        "form": kind_format,
        "declared": prompt.declared,
        "front_matter": keys,
        "body": text,
    }
    whole = placement.lay_out(kind_format.layout, values, prompt.location)
    check_limits(prompt, keys | {"body": text, "file": whole})
    if any(problem.severity == "error" for problem in prompt.diagnostics):
        return AdaptedOutput(replace(file, failed=True), [], prompt.diagnostics)
    file = replace(
        file.laid_out(whole, text, kind_format),
        layouts=(kind_format.layout,),
        laid_out_keys=keys,
        is_reworded=prompt.is_reworded,
    )
    return AdaptedOutput(file, list(_companions(prompt, values, placement)), prompt.diagnostics)


def leave_out(prompt: Prompt, file: HostOutput, refusal: LeftOut) -> AdaptedOutput:
    """What else its translation would have lost no longer matters, so only this is reported."""
    id, source = prompt.host.id, prompt.output.entry.source
    prompt.diagnostics.clear()
    message = f"the {prompt.kind} `{prompt.name}` is left out for {id}: {refusal.reason}"
    settle = f"`hosts: {{{id}: false}}` leaves it out quietly"
    hint = f"{refusal.hint}; {settle}" if refusal.hint else settle
    topic = Topic(f"{id}: {refusal.reason}", prompt.name)
    prompt.report(refusal.span, "host-left-out", message, hint, "warning", topic)
    record = LeftOutPrompt(id, prompt.kind, prompt.name, source, refusal.reason)
    return AdaptedOutput(file, [], prompt.diagnostics, is_omitted=True, left_out=record)


def _companions(
    prompt: Prompt, values: dict[str, Any], placement: Placement
) -> Iterator[HostOutput]:
    """The files of a format's `beside`, unless the project makes them itself or they are empty."""
    output = prompt.output
    for name, layout in prompt.format.beside.items():
        neutral_path = inside(parent_of(output.path), name)
        path = inside(parent_of(placement.real_paths[output.path]), name)
        if neutral_path in placement.real_paths or not is_safe_path(path):
            continue
        text = placement.lay_out(layout, values, prompt.location)
        if text:
            yield HostOutput(path, output.entry, output.variants, layouts=(layout,)).with_text(text)


def moved_links(output: Output, placement: Placement) -> Iterator[body.Edit]:
    """A Markdown link to another output follows it to where this host keeps it."""
    if not output.path.endswith(".md"):
        return
    real_paths = placement.real_paths
    own_folder = parent_of(real_paths[output.path])
    for link in output.links:
        if link.target not in real_paths:
            continue
        if real_paths[link.target] == inside(own_folder, link.name):
            continue  # A skill's own files move with it.
        out = placement.plan.config.out  # A host's folder may have been moved out of it.
        target = posixpath.join(out, real_paths[link.target])
        name = posixpath.relpath(target, posixpath.join(out, own_folder))
        if name != posixpath.normpath(link.name) and output.has_link(link):
            yield body.Edit(link.written.start, link.written.end, link.pointing_at(name))

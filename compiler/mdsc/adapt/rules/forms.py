"""Make one host's file, or its part of a joined file, from one rule."""

import posixpath
from typing import Any

from msgspec.structs import asdict, replace

from mdsc.adapt import front_matter
from mdsc.adapt.files import AdaptedOutput, lay_out, leave_out, moved_links
from mdsc.adapt.host_output import HostOutput
from mdsc.adapt.moved_paths import Home, Move, home_of, move_to
from mdsc.adapt.plain.dialect import dialect_of, is_read_as_it_is
from mdsc.adapt.plain.disarm import EditedBody
from mdsc.adapt.plain.keys import OUR_KEYS, report_lost_key
from mdsc.adapt.plain.meanings import Translator
from mdsc.adapt.plain.own_host import pass_through
from mdsc.adapt.prompt import LeftOut, Prompt
from mdsc.adapt.repository import Repository
from mdsc.adapt.rules import markers
from mdsc.adapt.rules.instructions import known_files, own_file
from mdsc.adapt.rules.joined import JoinedRule
from mdsc.adapt.rules.readers import Reader
from mdsc.adapt.rules.routes import Route, Rule, overlaps, routes_of
from mdsc.adapt.rules.scope import Scope, in_words, keys_for, known_forms, read_scope, scope_keys
from mdsc.adapt.templates import template_body
from mdsc.diagnostics import MdsError
from mdsc.render.outputs import Output


def adapt_rule(
    output: Output, reader: Reader, readers: tuple[Reader, ...], repository: Repository | None
) -> AdaptedOutput:
    """`repository` is None unless `out` is the project's own folder."""
    file = HostOutput.moved(output, reader.placement.real_paths[output.path])
    if output.failed:
        return AdaptedOutput(file, [], [], is_omitted=reader.form.is_joined)
    prompt = _prompt(output, reader)
    if prompt.is_declined:
        return AdaptedOutput(file, [], prompt.diagnostics, is_omitted=True, allowed=prompt.allowed)
    try:
        result = _adapt(prompt, file, reader, readers, home_of(output, prompt.config, repository))
    except MdsError as error:
        problems = [*prompt.diagnostics, *error.diagnostics]
        result = AdaptedOutput(replace(file, failed=True), [], problems, reader.form.is_joined)
    except LeftOut as refusal:
        result = leave_out(prompt, file, refusal)
    return replace(result, allowed=prompt.allowed)


def _prompt(output: Output, reader: Reader) -> Prompt:
    placement, kind = reader.placement, str(output.entry.kind)
    name = placement.names[output.path]
    return Prompt(output, placement.host, kind, reader.form, name, placement.plan.config)


def _adapt(
    prompt: Prompt, file: HostOutput, reader: Reader, readers: tuple[Reader, ...], home: Home | None
) -> AdaptedOutput:
    rule, scope = _read_rule(prompt, readers)
    routes = routes_of(rule, readers)
    route = routes.get(reader.id)
    if route is None:
        raise _refusal(prompt, reader, rule)
    prompt.diagnostics += overlaps(rule, routes, readers)
    if scope.is_on_request and (route.is_joined or reader.form.on_request is None):
        scope = Scope()  # Its author has allowed that.
    move = None if route.is_own_file else move_to(route.path, home)
    if route.is_joined:
        is_in_subfolder = rule.is_nested and route.is_own_file
        file = replace(file, path=route.path, is_always_loaded=not is_in_subfolder)
        return _joined(prompt, file, scope, route, move)

    file = replace(file, is_always_loaded=scope == Scope())
    dialect = dialect_of(prompt)
    is_in_own_form = prompt.output.is_lenient and not rule.own_file
    if is_in_own_form and is_read_as_it_is(prompt, dialect):
        if prompt.declared.keys().isdisjoint(scope_keys(reader.form)):
            # The scope came from another host's keys, which this one ignores.
            file = replace(file, is_always_loaded=reader.form.on_request is None)
        return AdaptedOutput(pass_through(prompt, dialect, file), [], prompt.diagnostics)
    keys = _other_keys(prompt) | keys_for(scope, reader.form) | prompt.own_keys
    text = _body(prompt, reader, move)
    return lay_out(prompt, file, front_matter.without_nulls(keys), text, reader.placement)


def _read_rule(prompt: Prompt, readers: tuple[Reader, ...]) -> tuple[Rule, Scope]:
    output = prompt.output
    file = own_file(output.entry, prompt.config)
    is_nested = file is not None and file not in known_files(prompt.kind, prompt.config)
    if file is None:
        scope = read_scope(prompt)
    elif is_nested:
        scope = Scope((f"{posixpath.dirname(file)}/**",))
    else:
        scope = Scope()
    declined: frozenset[str] = frozenset()
    if prompt.names_hosts:
        takers = [reader for reader in readers if output.path in reader.placement.names]
        declined = frozenset(reader.id for reader in takers if _prompt(output, reader).is_declined)
    is_on_request = scope.is_on_request and "always" not in prompt.allowed
    return Rule(output, file, is_nested, is_on_request, declined), scope


def _refusal(prompt: Prompt, reader: Reader, rule: Rule) -> LeftOut:
    if rule.is_on_request and reader.form.on_request is None:
        reason = f"it applies only on request, and {reader.id} would always load it"
        hint = "make it a skill, or accept that with `allow: [always]`"
        return LeftOut(reason, (0, 1), hint)
    return LeftOut(f"{reader.id} reads no rules from a home folder", (0, 1))


def _joined(
    prompt: Prompt, file: HostOutput, scope: Scope, route: Route, move: Move | None
) -> AdaptedOutput:
    """Every host that shares a file writes it in one host's form, so that they agree."""
    output = prompt.output
    writer = _prompt(output, route.writer)
    text = output.text
    # A template's front matter is for the compiler, so only one without any is taken as it is.
    is_as_saved = output.is_plain or (output.is_lenient and not output.body_start)
    if not (route.is_own_file and is_as_saved):
        text = _body(writer, route.writer, move)
        _other_keys(writer)  # A block has a place for none, and this reports them.
    body_text = text = markers.disarmed(text)
    if scope.globs and not route.is_own_file:
        text = markers.disarmed(in_words(scope)) + "\n\n" + text.lstrip("\n")
    if text != output.text:
        file = replace(file.laid_out(text, body_text, writer.format), is_reworded=True)
    problems = prompt.diagnostics + writer.diagnostics
    file = replace(file, failed=any(problem.severity == "error" for problem in problems))
    part = JoinedRule(**asdict(file), name=writer.name, is_own_file=route.is_own_file)
    return AdaptedOutput(part, [], problems, is_joined=True)


def _body(prompt: Prompt, reader: Reader, move: Move | None) -> str:
    output, placement = prompt.output, reader.placement
    edits = list(moved_links(output, placement))
    if not output.is_lenient:
        return template_body(prompt, edits, placement)
    if move:
        edits += move.link_edits(output, placement)
    edits += Translator(prompt, dialect_of(prompt), placement, move).edits()
    return EditedBody(prompt, edits).disarmed().rstrip() + "\n"


def _other_keys(prompt: Prompt) -> dict[str, Any]:
    """Those that say nothing of when a rule applies. Each one that is lost gets a warning."""
    silent = {*OUR_KEYS, *prompt.format.ignored}
    for form in known_forms(prompt).values():
        silent.update(scope_keys(form))
    keys = {}
    for key, value in prompt.declared.items():
        if value is None:
            continue
        if key in prompt.format.keys:
            keys[key] = value if isinstance(value, str) else prompt.as_written((key,))
        elif key not in silent:
            report_lost_key(prompt, key)
    return keys

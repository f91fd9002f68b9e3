"""A template's text for one host.

A template is written for no host, so an insert or a variable in it is mere text until its output
has `allow` for it. From then on it is translated as a plain source's is, whichever host's it is.
"""

import re
from collections.abc import Iterator

from mdsc import limits
from mdsc.adapt import body
from mdsc.adapt.body import Edit
from mdsc.adapt.placement import Placement
from mdsc.adapt.plain.dialect import dialect_of
from mdsc.adapt.plain.disarm import EditedBody
from mdsc.adapt.plain.meanings import Match, Translator, meanings_of
from mdsc.adapt.prompt import Prompt
from mdsc.config.host_schema import Meaning
from mdsc.config.hosts import DEFAULT_DIALECT, Host


def template_body(prompt: Prompt, link_edits: list[Edit], placement: Placement) -> str:
    translator = Translator(prompt, dialect_of(prompt), placement)
    meant = []
    if prompt.allowed or not prompt.config.is_switched_off("host-text"):
        for host, meaning, matches in _other_hosts_syntax(translator):
            if meaning.allowed_by in prompt.allowed:
                meant.append((meaning, matches))
            else:
                _report(translator, host, meaning, matches)
    edits = translator.translate(meant)
    edits += body.escape_or_report(prompt, {edit.start for edit in edits})
    return EditedBody(prompt, [*link_edits, *edits]).disarmed()


def _other_hosts_syntax(translator: Translator) -> Iterator[tuple[Host, Meaning, list[Match]]]:
    """The text that means something to another host, and nothing to this one."""
    prompt = translator.prompt
    assert prompt.config.catalog
    own = [meaning.match for meaning in meanings_of(prompt.host, prompt.format)]
    tried = set(own)
    taken: set[int] = set()  # Two hosts may give one text a meaning, and the first is named.
    hosts = prompt.config.catalog.hosts.values()
    for host in sorted(hosts, key=lambda host: host.id != DEFAULT_DIALECT):
        for meaning in meanings_of(host, host.spec.format_for(prompt.kind)):
            if meaning.allowed_by is None or meaning.match in tried:
                continue
            tried.add(meaning.match)
            matches = [
                match
                for match in translator.matches_of(meaning)
                if match.start() not in taken
                and not _starts_like(match, own)
                and not _is_lookalike(match, host, meaning, translator)
            ]
            if matches:
                taken.update(match.start() for match in matches)
                yield host, meaning, matches


def _starts_like(match: Match, patterns: list[str]) -> bool:
    return any(re.compile(pattern).match(match.string, match.start()) for pattern in patterns)


def _is_lookalike(match: Match, host: Host, meaning: Meaning, translator: Translator) -> bool:
    """Whether it is probably other code, such as git's `HEAD@{1}` or the `!` of a macro's name."""
    start, code = match.start(), translator.prompt.code
    is_fenced = code.is_fenced(start)
    is_quoted = code.holds(start) and not is_fenced
    if host.id == DEFAULT_DIALECT:
        return is_quoted and meaning.means == "shell"
    if is_fenced and host.id not in translator.prompt.config.default_hosts:
        return True
    return is_quoted or match.string[max(0, start - 1) : start].isalnum()


def _report(translator: Translator, host: Host, meaning: Meaning, matches: list[Match]) -> None:
    """Code is taken to be text. What this host reserves itself has a diagnostic of its own."""
    prompt = translator.prompt
    hazards = prompt.host.spec.hazards | prompt.format.hazards
    reserved = [hazard.match for hazard in hazards.values() if hazard]
    in_prose = [
        match
        for match in matches
        if not _starts_like(match, reserved) and not prompt.code.holds(match.start())
    ]
    for match in in_prose[: limits.ERRORS_PER_FILE]:
        message = f"`{match[0][:80]}` is {host.id}'s syntax, and other hosts get it as mere text"
        hint = (
            f"to have it translated, give the output `allow: [{meaning.allowed_by}]`; "
            "if it is text, put it in backquotes"
        )
        prompt.report(match.span(), "host-text", message, hint)

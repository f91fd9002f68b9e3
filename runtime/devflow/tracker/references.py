"""Issue references: sorting good from bad, and the branch name, link and query made from them."""

import re
import time
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from devflow import repository
from devflow.scrub import scrub
from devflow.tracker import facts, history
from devflow.tracker.resolution import Resolution

MOST_REFS = 50
_MOST_SLUG = 40


class Parsed(NamedTuple):
    refs: list[str]
    degraded: list[str]
    left_over: int

    @property
    def status(self) -> str:
        if self.left_over:
            return f"TRUNCATED ({self.left_over} not processed)"
        dropped = len(self.degraded) - (not self.refs and len(self.degraded) > 1)
        return f"PARTIAL ({dropped} DEGRADED)" if self.degraded else "COMPLETE"


def split(arguments: Iterable[str]) -> list[str]:
    """Lists are separated by spaces or commas. A newline separates nothing: it spoils its word."""
    return [word for text in arguments for word in re.split(r"[ \t,]+", text) if word]


def parse(words: list[str], tracker: Resolution, own_only: bool = False) -> Parsed:
    if not tracker.known:
        return Parsed([], tracker.degraded, 0)
    provider = tracker.provider
    refs: dict[str, None] = {}
    degraded = []
    for word in dict.fromkeys(words):
        ref = provider.parse(word)
        if own_only and _is_foreign(word, tracker):
            degraded.append(facts.reason("foreign_ref", ref=_quotable(word)))
        elif ref:
            refs[ref] = None
        elif provider.keyed and facts.matches("#?[0-9]+", word):
            degraded.append(facts.reason("ambiguous_ref"))
        else:
            degraded.append(facts.reason("bad_ref", ref=_quotable(word), provider=provider.id))
    if words and not refs:
        degraded.append(facts.reason("no_refs", p=provider.id))
    return Parsed(list(refs)[:MOST_REFS], degraded, max(0, len(refs) - MOST_REFS))


def in_commits(folder: Path, revisions: str, tracker: Resolution) -> list[str]:
    """The references to this project's issues that the commits close."""
    found = history.mentioned(repository.messages(folder, revisions), tracker.provider)
    return [ref for ref in found if not _is_foreign(ref, tracker)]


def in_branch(name: str, tracker: Resolution) -> list[str]:
    """The reference that `branch_name` put into a branch's name, if there is one."""
    key = tracker.value("key")
    number = "(?P<n>[0-9]+)"
    token = re.escape(_template(tracker, "branch-token")).replace(r"\{", "{").replace(r"\}", "}")
    token = facts.fill(token, ref=f"{key}-{{n}}", key=key)
    token = token.replace("{n}", number, 1).replace("{n}", "(?P=n)")
    flags = re.IGNORECASE if tracker.provider.facts["uppercase_refs"] else re.NOFLAG
    found = re.match(rf"(?:[^/]+/)+{token}(?:-|\Z)", name, flags)
    if not found:
        return []
    ref = tracker.provider.parse(f"{key}-{found['n']}" if key else found["n"])
    return [ref] if ref else []


def branch_name(kind: str, title: str, ref: str | None, tracker: Resolution) -> str:
    token = _render(_template(tracker, "branch-token"), ref) if ref and _has_number(ref) else ""
    slug = _slug(title)
    if not token and in_branch(f"{kind}/{slug}", tracker):
        token = "task"  # or the pull request for "404 page" would close issue 404
    name = "-".join(filter(None, (token, slug)))
    return f"{kind}/{name}" if name else time.strftime("task-%Y-%m-%d_%H%M")


def pr_links(refs: list[str], tracker: Resolution) -> list[str]:
    return [_render(_template(tracker, "pr-link"), ref) for ref in refs if _has_number(ref)]


def batch_query(refs: list[str], tracker: Resolution) -> str:
    known = tracker.provider.facts
    items = (_render(known["batch_item"], ref) or tracker.value("key") for ref in refs)
    return facts.fill(known["batch_query"], items=", ".join(dict.fromkeys(items)))


def _is_foreign(word: str, tracker: Resolution) -> bool:
    if ref := tracker.provider.parse(word):
        return history.key_of(ref) not in ("", tracker.value("key"))
    elsewhere = any(provider.parse(word) for provider in facts.providers().values())
    return elsewhere or facts.matches(r"[\w.-]+/[\w.-]+#[0-9]+", word)


def _has_number(ref: str) -> bool:
    return ref.count("-") <= 1  # a UUID links nothing; the fetched issue has a reference that does


def _template(tracker: Resolution, name: str) -> str:
    return tracker.value(name, tracker.provider.facts[name.replace("-", "_")])


def _render(template: str, ref: str) -> str:
    return facts.fill(template, ref=ref, key=history.key_of(ref), n=re.split("[#-]", ref)[-1])


def _slug(title: str) -> str:
    # A branch name gets pushed, so it is as public as a posted body.
    text = re.sub(r"\[REDACTED:[a-z-]+\]", " ", scrub(title).text)
    text = re.sub(r"[\u2010-\u2015]", " ", text)  # a dash parts words, as a hyphen does
    text = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", text))
    if len(slug) > _MOST_SLUG:
        slug = slug[: _MOST_SLUG + 1].rpartition("-")[0] or slug[:_MOST_SLUG]
    return slug


def _quotable(word: str) -> str:
    """A rejected word ends up in reports, so it keeps no secret and nothing that a shell reads."""
    return re.sub(r"[^\w#/.:…-]", "?", facts.shown(scrub(word).text))

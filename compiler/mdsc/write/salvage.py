"""Read what is left of a manifest that is no longer JSON, as after a merge conflict."""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from mdsc.manifest import Claim, ProjectEntry, Record
from mdsc.tree import is_safe_path

_STRING = rb'"(?:[^"\\\n]|\\.)*"'
_RECORD_START = re.compile(rb'^(%b):\{(?="project"|"sha256")' % _STRING, re.MULTILINE)
_HASH = re.compile(rb'"sha256":"([0-9a-f]{64})"')
_PROJECT = re.compile(rb'"project":(%b)' % _STRING)
_VARIANTS = re.compile(rb'"variants":(\[(?:%b,?)*\])' % _STRING)
_CLAIM = re.compile(rb'\{"keys":(?:%b|[^"}\n])*\}' % _STRING)
_PROJECT_ENTRY = re.compile(rb'^(%b):(\{"route":.*\})' % _STRING, re.MULTILINE)


def is_whole(data: bytes) -> bool:
    """Whether it has both its ends. A merge leaves them, with or without conflict markers."""
    has_start = re.search(rb'^\{"format":1,', data, re.MULTILINE)
    return bool(has_start and re.search(rb"^\}\}\s*\Z", data, re.MULTILINE))


def records_in(data: bytes) -> list[tuple[str, Record]]:
    """The records of both sides, so a path may come several times."""
    found = []
    for start in _RECORD_START.finditer(data):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            path = msgspec.json.decode(start[1], type=str)
            if is_safe_path(path):
                found += [(path, record) for record in _readings(data, start.end())]
    return found


def _readings(data: bytes, start: int) -> Iterator[Record]:
    """A record for each hash that is given for the file whose entry starts here."""
    following = _RECORD_START.search(data, start)
    text = data[start : following.start() if following else None]
    if claims := _CLAIM.findall(text):
        yield Record.of_claims(msgspec.json.decode(claim, type=Claim) for claim in claims)
        return
    # Git moves lines that both sides have out of a conflict, so they may follow the next entry.
    project = _PROJECT.search(text)
    first_hash = _HASH.search(data, start)
    variants = _VARIANTS.search(data, start)
    if project and first_hash and variants:
        name = msgspec.json.decode(project[1], type=str)
        labels = msgspec.json.decode(variants[1], type=tuple[str, ...])
        for sha256 in [first_hash[1], *_HASH.findall(text)]:
            yield Record(sha256.decode(), name, labels, is_original=b'"is_original":true' in text)


def projects_in(data: bytes) -> dict[str, ProjectEntry]:
    """A project that is there twice gets the hosts of both sides."""
    projects: dict[str, ProjectEntry] = {}
    for raw_name, raw_entry in _PROJECT_ENTRY.findall(data):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            name = msgspec.json.decode(raw_name, type=str)
            entry = msgspec.json.decode(raw_entry, type=ProjectEntry)
            hosts = {*entry.hosts, *projects.get(name, entry).hosts}
            projects[name] = msgspec.structs.replace(entry, hosts=tuple(sorted(hosts)))
    return projects

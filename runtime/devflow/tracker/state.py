"""The tracker's files in the devflow folder."""

import time
from pathlib import Path

from devflow import home
from devflow.tracker import facts

CONVENTIONS = "tracker.md"
ENABLED = ".tracker.enabled"
ATTEMPTS = ".tracker.attempts"
CLAIM = ".tracker.processing"
LOCK = ".tracker.lock"
STAGED = ".tracker.staged"


def path(name: str) -> Path:
    return home.folder() / name


def claim_is_live() -> bool:
    try:
        age = time.time() - path(CLAIM).lstat().st_mtime
    except FileNotFoundError:
        return False
    lifetime: int = facts.data("conventions")["claim_seconds"]
    return abs(age) < lifetime  # a clock that was set back must not make a claim last for ever

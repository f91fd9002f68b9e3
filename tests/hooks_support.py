"""Runs the hooks as a host does: the gate, through `sh`, with JSON on standard input."""

import json

from support import REPOSITORY

GATE = REPOSITORY / "mds/hooks/gate.sh"


def select(state, provider):
    """Leave in devflow's own folder what choosing a tracker leaves there."""
    state.mkdir(parents=True, exist_ok=True)
    manifest = {"format": 1, "features": {"tracker": {"provider": provider}}}
    (state / "manifest.json").write_text(json.dumps(manifest))
    if provider != "github":
        (state / ".tracker.enabled").touch()


def fire(folder, event, *arguments, **payload):
    """The hook's answer, or None if it was silent."""
    text = json.dumps({"cwd": str(folder.path), **payload})
    result = folder.run("sh", GATE, event, *arguments, input=text)
    assert result.stderr == ""
    return json.loads(result.stdout) if result.stdout else None

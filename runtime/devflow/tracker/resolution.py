"""Which tracker a repository uses, and under which conventions."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml

from devflow import home, repository
from devflow.tracker import conventions, facts, history, selection, state

CONFIG = ".devflow/config.yaml"
_COMMITS = 200
_MOST_CONFIG_BYTES = 1 << 20
_MOST_CONFIG_DEPTH = 64


class Resolution(NamedTuple):
    provider: facts.Provider
    source: str
    values: dict[str, list[str]]  # the conventions that are set, and valid
    unresolved: list[str]
    discarded: list[str]
    degraded: list[str]  # reasons
    calls: bool  # whether the tracker may be called at all
    known: bool = True  # false if the repository asks for a tracker that cannot be identified

    def value(self, name: str, default: str = "") -> str:
        return self.values.get(name, [default])[0]

    @property
    def references(self) -> Path:
        return home.folder() / "references/tracker"


class _BadConfig(Exception):
    pass


def resolve(cwd: Path, ref: str = "") -> Resolution:
    """An explicit `ref` decides the project key, for the operation that was given it."""
    default = facts.providers()[facts.DEFAULT_PROVIDER]
    root = repository.root(cwd)
    try:
        configured = _configured(root / CONFIG) if root else None
    except _BadConfig as error:
        # Branches and pull requests go on, by the default's mechanics; no tracker is guessed at.
        return Resolution(default, "repo config", {}, [], [], [str(error)], False, known=False)
    if configured and not configured.keyed:
        return Resolution(configured, "repo config", {}, [], [], [], True)

    counts = _history(root)
    if configured:
        provider, source = configured, "repo config"
    elif set(counts) == {""}:
        provider, source = default, "history"
    elif chosen := selection.chosen():
        provider, source = chosen, "manifest"
    else:
        provider, source = default, "default"
    if not provider.keyed:
        return Resolution(provider, source, {}, [], [], [], True)

    keys = [history.key_of(provider.parse(ref) or ""), history.dominant_key(counts) or ""]
    valid = (key for key in keys if facts.matches(provider.facts["key_grammar"], key))
    return _with_conventions(provider, source, next(valid, None))


def _configured(path: Path) -> facts.Provider | None:
    try:
        if not path.exists():
            return None
        if not path.is_file() or path.stat().st_size > _MOST_CONFIG_BYTES:
            raise _BadConfig(facts.reason("unreadable"))
        config = _load(path.read_bytes())
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise _BadConfig(facts.reason("unreadable")) from error
    if not isinstance(config, dict | None):
        raise _BadConfig(facts.reason("unreadable"))
    value = (config or {}).get("tracker")
    provider = facts.find_provider(value)
    if provider is None and value is not None:
        raise _BadConfig(facts.reason("unknown_provider"))
    return provider


def _load(content: bytes) -> object:
    # The file comes with the repository, and libyaml builds nodes by recursing on the C stack.
    depth = 0
    for event in yaml.parse(content, facts.YamlLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_CONFIG_DEPTH:
            raise ValueError("nested too deeply")
    top = yaml.compose(content, facts.YamlLoader)
    if isinstance(top, yaml.MappingNode) and sum(k.value == "tracker" for k, _ in top.value) > 1:
        raise ValueError("two trackers")  # PyYAML would take the last in silence
    return yaml.load(content, facts.YamlLoader)


def _history(root: Path | None) -> Counter[str]:
    try:
        return history.evidence(repository.messages(root, most=_COMMITS) if root else "")
    except repository.GitError:
        return Counter()  # such as a repository with no commit yet


def _with_conventions(provider: facts.Provider, source: str, key: str | None) -> Resolution:
    values = {"key": [key]} if key else {}

    def stopped(name: str) -> Resolution:
        return Resolution(provider, source, values, [], [], [facts.reason(name)], False)

    try:
        stored = conventions.read(state.path(state.CONVENTIONS))
    except FileNotFoundError:
        return stopped("not_configured")
    except conventions.Unreadable:
        return stopped("unreadable")
    if stored.provider.id != provider.id:
        return stopped("mismatch")

    settings = stored.settings
    values = {name: found.values for name, found in settings.items() if found.values} | values
    unresolved = [name for name in settings if settings[name].unresolved and name not in values]
    discarded = [name for name in settings if settings[name].rejected]
    degraded = ["oversized"] if stored.oversized else []
    missing = {"site", "key"} - values.keys()
    if "site" in discarded:
        degraded.append("unusable_site")
    elif missing:
        degraded.append("incomplete" if missing.intersection(unresolved) else "not_configured")
    reasons = [facts.reason(name) for name in degraded]
    return Resolution(provider, source, values, unresolved, discarded, reasons, not missing)


def report(found: Resolution) -> dict[str, object]:
    """What `devflow tracker resolve` prints."""
    provider = found.provider
    result: dict[str, object] = {
        "provider": provider.id if found.known else "none",
        "source": found.source,
        "references": str(found.references),
        "operations": str(found.references / provider.id),
    }
    if provider.facts["transport"] == "mcp":
        result["contract"] = str(found.references / "_mcp.md")
    result["calls"] = "allowed" if found.calls else "none"
    if provider.keyed and found.calls:
        incomplete = f"DEGRADED ({facts.reason('incomplete')})"
        result["conventions"] = {
            field["name"]: ", ".join(found.values.get(field["name"], []))
            or (incomplete if field["name"] in found.unresolved else field["default"])
            for field in conventions.fields()
        }
    if found.discarded:
        result["discarded"] = found.discarded
    result["degraded"] = found.degraded
    return result

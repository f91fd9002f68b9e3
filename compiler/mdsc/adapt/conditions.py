"""What a host asks of its user before it loads a project's files."""

from collections.abc import Collection

from mdsc.config.loaded import LoadedConfig


def conditions_of(config: LoadedConfig, written: Collection[str]) -> list[str]:
    """A sentence for each condition on the files just written, if hosts are started in `out`."""
    is_workspace = config.builds_into_root or (config.out / ".git").exists()
    if config.request.for_user or not is_workspace:
        return []
    sentences = []
    for host in filter(None, config.hosts_to_build):
        for start, sentence in host.spec.conditions.items():
            if sentence and any(path.startswith(start) for path in written):
                sentences.append(sentence)
    return sentences

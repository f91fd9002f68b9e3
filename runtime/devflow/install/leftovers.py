"""Clearing devflow's own folder, once the kit's files are gone."""

from contextlib import suppress
from pathlib import Path

from devflow import home
from devflow.install import contents
from devflow.tracker import selection, state


def clear() -> list[Path]:
    """Remove the saved choices and the tracker's working files, and return those that existed."""
    removed = [path for path in map(state.path, selection.ARTIFACTS) if path.exists()]
    for path in removed:
        path.unlink()
    removed += _forget_choices()
    for folder in (contents.references_folder(), home.folder()):
        if removed and folder != Path.home():
            with suppress(OSError):  # it holds something of the user's
                folder.rmdir()
    return removed


def _forget_choices() -> list[Path]:
    """Keys that devflow does not know were put there by someone else, and stay."""
    manifest = home.read_manifest()
    if "format" not in manifest:
        return []
    manifest.pop("hosts", None)
    if isinstance(features := manifest.get("features"), dict):
        features.pop("tracker", None)
        if not features:
            del manifest["features"]
    if manifest.keys() != {"format"}:
        home.save_manifest(manifest)
        return []
    path = home.folder() / home.MANIFEST
    path.unlink()
    return [path]

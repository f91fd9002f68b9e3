"""The files, settings and rules that were there before a build adopted them.

They are outputs from then on, so a build updates and prunes them. But they are what the folder
started with, so `mdsc clean` leaves them. A whole file counts only after `mdsc import`.
"""

from collections.abc import Collection

from msgspec.structs import replace

from mdsc.manifest import Claim, Manifest, Record


def marked(claims: list[Claim], adopted: Collection[Claim], old: Record) -> list[Claim]:
    """The claims on a shared file. One that takes the place of an original is one too."""
    new = {(claim.keys, claim.sha256) for claim in claims}
    known = {(claim.keys, claim.sha256): claim.is_original for claim in old.settings}
    replaced = {keys for (keys, sha256), was in known.items() if was and (keys, sha256) not in new}
    result = []
    for claim in claims:
        if_unknown = claim in adopted or claim.keys in replaced
        result.append(replace(claim, is_original=known.get((claim.keys, claim.sha256), if_unknown)))
    return result


def paths_in(found: Manifest, names: Collection[str]) -> list[str]:
    """The files that are a project's originals, or that hold some."""
    return [
        path
        for path, record in found.files.items()
        if (record.is_original and record.project in names)
        or any(claim.is_original and claim.project in names for claim in record.settings)
    ]

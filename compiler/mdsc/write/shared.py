"""Put a project's part into a file that it shares with people: settings, or instructions."""

from msgspec import Struct

from mdsc.diagnostics import Diagnostic, Location
from mdsc.manifest import Claim
from mdsc.write import block_merge, settings_merge
from mdsc.write.hook_entries import Likeness
from mdsc.write.records import Block, PlannedFile, Selection


class SharedPath(Struct, frozen=True):
    """A shared file as it is on disk, and what the manifest says of it."""

    name: str
    data: bytes
    exists: bool
    project: str
    ours: list[Claim]  # the project's claims that this build replaces
    kept: list[Claim]  # all the others
    ours_kept: list[Claim]  # those of `kept` that are the project's, for other hosts or variants
    spared: list[Claim]  # those of `ours` whose entries stay, as people's own from now on


class Merged(Struct, frozen=True):
    """A shared file as it should be."""

    data: bytes
    is_empty: bool
    claims: list[Claim]
    adopted: list[Claim]  # those of `claims` whose entries were there already
    conflicts: list[Diagnostic]
    warnings: list[Diagnostic] = []
    possible_leftovers: dict[str, Likeness] = {}
    is_out_of_step: bool = False  # An unknown hook stands where the manifest has another.
    hashes_as_found: dict[Claim, str | None] = {}  # None for an entry that the file lacked


def merge_settings(shared: SharedPath, planned: PlannedFile | None, selection: Selection) -> Merged:
    wanted = []
    if planned and planned.settings:
        wanted = [setting for setting in planned.settings if selection.covers(setting.variant)]
    staying = shared.kept + shared.spared
    file = settings_merge.SharedSettings(shared.name, shared.data, shared.ours, staying)
    leftovers = {}
    if not shared.ours:
        leftovers = file.possible_leftovers(wanted)
    claims = [settings_merge.claim_of(setting, shared.project) for setting in wanted]
    adopted = [claim for claim, setting in zip(claims, wanted, strict=True) if file.has(setting)]
    as_found = dict(zip(claims, map(file.hash_as_found, wanted), strict=True))
    if shared.exists:
        claims += file.found_before(wanted)
    is_out_of_step = file.has_unknown_hook_for_lost_one()
    conflicts = file.update(wanted)
    file.hand_back(shared.spared)
    data = file.content(planned.data if planned else b"")
    warnings = file.unreadable_by(planned.json_extras) if planned else []
    is_empty = file.is_empty(data)
    return Merged(
        data, is_empty, claims, adopted, conflicts, warnings, leftovers, is_out_of_step, as_found
    )


def merge_rules(shared: SharedPath, planned: PlannedFile | None, selection: Selection) -> Merged:
    block = planned.block if planned else None
    if block is None:  # The rules that were built are only to be taken out.
        block = Block(shared.ours[0].keys[0], ())
    wanted = [section for section in block.sections if selection.covers(section.variant)]
    file = block_merge.InstructionFile(
        shared.name, shared.data, block.label, shared.ours + shared.ours_kept
    )
    data = file.leaving(shared.spared) if shared.spared else file.update(wanted, shared.ours_kept)
    claims = [file.claim_of(section, shared.project) for section in wanted]
    adopted = [claim for claim in claims if claim.keys[1] == file.adopted_rule]
    if shared.exists and not (shared.data or shared.ours or shared.kept):
        claims.append(Claim.of_found(()))  # Someone's empty file would look like our leavings.
    is_empty = not data and not any(claim.is_found for claim in claims + shared.kept)
    warnings = []
    # Rules that are over the limit by themselves have been reported by the build.
    if planned and block.limit and len(data) > block.limit >= len(planned.data):
        message = f"with its own text this file has {len(data)} bytes, and {block.limit} are read"
        location = Location(shared.name)
        warnings.append(Diagnostic("host-limit", message, location, "shorten it", "warning"))
    return Merged(data, is_empty, claims, adopted, file.conflicts, warnings)

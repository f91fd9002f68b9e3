"""Survey a folder, draft a project, try it in memory until it is sound, and only then write it."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from mdsc import manifest
from mdsc.diagnostics import Diagnostic, Location, MdsError, choices
from mdsc.finder import Finder
from mdsc.result import Build
from mdsc.tools.importer import trial
from mdsc.tools.importer.found import Omission, Prompt, Survey
from mdsc.tools.importer.ignore_file import ignore_file_for
from mdsc.tools.importer.outputs import Outputs, describe_outputs
from mdsc.tools.importer.pack import count_certain, survey_pack
from mdsc.tools.importer.places import all_hosts, repository_hosts
from mdsc.tools.importer.project_file import describe_plugins, project_text
from mdsc.tools.importer.repository import ignored_by_project, survey_repository
from mdsc.tools.importer.settings import around_settings, describe_settings, with_settings
from mdsc.tools.importer.twins import settle_twins
from mdsc.tree import PROJECT_FILE, Tree

Shape = Literal["pack", "repository"]


class Draft(Struct, frozen=True):
    """A project that is not yet written, and the build that it would give."""

    survey: Survey
    other_survey: Survey | None  # what is here besides, if it is both a pack and a repository
    hosts: list[str]
    folder: str  # the one new folder: a pack's `out`, or a repository's sources
    text: str
    outputs: Outputs
    new_files: dict[str, bytes]  # what is written besides the copies and the project file
    build: Build
    obstacles: list[trial.Obstacle]


def draft_project(root: Path, added_hosts: Collection[str], shape: Shape | None) -> Draft:
    """Writes nothing. Raises MdsError if there is nothing to import, or it would not build."""
    tree = Tree(root)
    if tree.exists(PROJECT_FILE):
        message = "this folder is a project already, and nothing is overwritten"
        hint = f"edit its `hosts` and `outputs`, or delete {PROJECT_FILE} to import afresh"
        raise MdsError(Diagnostic("exists", message, Location(PROJECT_FILE), hint))
    survey, other_survey = survey_folder(tree, shape)
    if not survey.is_pack:
        survey = with_settings(tree, survey)
    _require_something(survey)
    if not survey.is_pack and tree.exists(manifest.NAME):
        message = "mdsc has built files here, so they are not all originals"
        hint = "run `mdsc clean` in the project that built them, or delete this file to import them"
        raise MdsError(Diagnostic("exists", message, Location(manifest.NAME), hint))
    survey = settle_twins(tree, survey)
    hosts = _chosen_hosts(survey, added_hosts)
    folder = _free_folder(tree, survey)
    met: list[trial.Obstacle] = []
    # Each round takes a prompt out, or keeps one from a host, so the rounds come to an end.
    while True:
        outputs = describe_outputs(tree, survey, folder)
        text = _text(tree, survey, hosts, folder, outputs)
        new_files = ignore_file_for(tree, folder, outputs.copies)
        build = trial.try_build(tree, text, outputs.copies, new_files)
        if failing := trial.failing_prompts(build, outputs):
            survey = _without(survey, failing)
            _require_something(survey)
            continue
        if build.errors:
            raise MdsError(*build.errors)
        blocked = set() if survey.is_pack else trial.blocked_paths(build)
        obstacles = trial.obstacles(build, outputs, blocked)
        narrowed = around_settings(_around(survey, obstacles), build, blocked)
        if narrowed == survey:
            break
        survey = narrowed
        met += obstacles
    if blocked:
        message, hint = "a build would change this, so nothing is imported", "move it away"
        raise MdsError(
            *(Diagnostic("exists", message, Location(path), hint) for path in sorted(blocked))
        )
    return Draft(survey, other_survey, hosts, folder, text, outputs, new_files, build, met)


def write_project(root: Path, draft: Draft) -> None:
    """The project file comes last, so an import that fails can be run again."""
    try:
        for copy, original in draft.outputs.copies.items():
            (root / copy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / original, root / copy)
        for name, data in draft.new_files.items():
            (root / name).write_bytes(data)
        with open(root / PROJECT_FILE, "xb") as file:
            file.write(draft.text.encode())
    except BaseException:
        if draft.outputs.copies:  # Then their folder was not there before.
            shutil.rmtree(root / draft.folder, ignore_errors=True)
        raise


def survey_folder(tree: Tree, shape: Shape | None) -> tuple[Survey, Survey | None]:
    """The folder as what it mainly is; and as the other thing, if it has prompts of both.

    A pack often has a few prompts for those who work on it, and a program may ship a skill.
    """
    if shape == "pack":
        return survey_pack(tree), None
    if shape == "repository":
        return survey_repository(tree), None
    pack, repository = survey_pack(tree), survey_repository(tree)
    own_prompts = sum(not prompt.is_instruction_file for prompt in repository.prompts)
    certain = count_certain(tree, pack)
    is_published = bool(pack.plugins and pack.prompts) or (pack.plugins and not own_prompts)
    if is_published or certain >= max(own_prompts, 1) or (pack.prompts and not repository.hosts):
        return pack, repository if repository.hosts else None
    if not repository.hosts:
        faults = [omission for omission in pack.omissions if omission.is_fault]
        return replace(repository, omissions=repository.omissions + faults), None
    return repository, pack if certain else None


def has_prompts(root: Path) -> bool:
    """Whether a folder has something to import."""
    if not root.is_dir() or Tree(root).exists(PROJECT_FILE):
        return False
    try:
        survey, _ = survey_folder(Tree(root), None)
    except MdsError:
        return False
    return bool(survey.prompts or survey.plugins)


def _require_something(survey: Survey) -> None:
    if survey.prompts or survey.plugins or survey.declarations:
        return
    hint = (
        "run it beside skills/, agents/ or commands/, a plugin, a host's folder such as .claude/, "
        "or AGENTS.md; or start from nothing with `mdsc init`"
    )
    error = Diagnostic("no-sources", "this folder has no prompts to import", hint=hint)
    raise MdsError(error, *map(as_warning, dict.fromkeys(survey.omissions)))


def as_warning(omission: Omission) -> Diagnostic:
    message = f"this is not imported: {omission.reason}"
    return Diagnostic("not-imported", message, Location(omission.path), severity="warning")


def _chosen_hosts(survey: Survey, added: Collection[str]) -> list[str]:
    hosts = list(survey.hosts)
    for id in added:
        if id == "all":
            possible = all_hosts().values() if survey.is_pack else repository_hosts()
            hosts += [host.id for host in possible if not host.spec.optional]
        elif id in all_hosts():
            hosts.append(id)
        else:
            hint = choices(id, all_hosts(), "hosts")
            raise MdsError(Diagnostic("usage", f"there is no host `{id}`", hint=hint))
    return list(dict.fromkeys(hosts))


def usual_folder(survey: Survey) -> str:
    return "dist" if survey.is_pack else "prompts"


def _free_folder(tree: Tree, survey: Survey) -> str:
    """A folder that is there already is the user's own. Sources must not be ignored by git."""
    usual = usual_folder(survey)
    names = [usual, f"mdsc-{usual}"]
    for name in names:
        if survey.is_pack and tree.exists(f"{name}/{manifest.NAME}"):
            return name  # An earlier build made it.
        is_ignored = not survey.is_pack and ignored_by_project(tree, [f"{name}/any"])
        if not (tree.exists(name) or is_ignored):
            return name
    message = f"{names[0]} and {names[1]} are both in the way, or ignored by git"
    raise MdsError(Diagnostic("exists", message, Location(names[1]), "move one of them away"))


def _text(tree: Tree, survey: Survey, hosts: list[str], folder: str, outputs: Outputs) -> str:
    comment = f"The sources are in {folder}/. `mdsc build` makes the hosts' files from them."
    if survey.is_pack:
        comment = f"The sources stay where they are. `mdsc build` writes to {folder}/."
    folder_name = os.fsencode(tree.root.name).decode(errors="ignore")
    keys = {
        "name": survey.name or folder_name or "prompts",
        "out": folder if survey.is_pack else ".",
        "written_for": None,
        "hosts": hosts,
        "plugins": describe_plugins(Finder(tree), survey.plugins),
        "outputs": outputs.items,
        **describe_settings(survey),
    }
    return project_text(comment, keys)


def _without(survey: Survey, omissions: dict[Prompt, Omission]) -> Survey:
    prompts = [prompt for prompt in survey.prompts if prompt not in omissions]
    return replace(survey, prompts=prompts, omissions=[*survey.omissions, *omissions.values()])


def _around(survey: Survey, obstacles: list[trial.Obstacle]) -> Survey:
    """Keep each prompt from the hosts for which something is in its way."""
    audiences = {prompt: prompt.audience for prompt in survey.prompts}
    unfit = {}
    for prompt, host, path in obstacles:
        audiences[prompt] = audiences[prompt].less(host)
        if path in prompt.files:
            unfit[prompt] = Omission(prompt.path, "a build would change it", is_fault=True)
    survey = _without(survey, unfit)
    prompts = [replace(prompt, audience=audiences[prompt]) for prompt in survey.prompts]
    return replace(survey, prompts=prompts)

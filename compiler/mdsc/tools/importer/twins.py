"""Settle who gets what, where several hosts each have a prompt of one name."""

import posixpath
import re
from collections import defaultdict
from itertools import count

from msgspec.structs import replace

from mdsc.config.kinds import KINDS
from mdsc.plan.naming import slug
from mdsc.tools.importer.found import Audience, Omission, Prompt, Survey
from mdsc.tree import Tree, parent_of


def settle_twins(tree: Tree, survey: Survey) -> Survey:
    """Each host keeps its own version, and a host that has none gets the first host's."""
    families: dict[object, list[Prompt]] = defaultdict(list)
    for prompt in survey.prompts:
        # A command is a skill on some hosts, so the two may be versions of one prompt.
        kind = KINDS[prompt.place.kind].becomes or prompt.place.kind
        name = prompt.path if prompt.is_instruction_file else prompt.name
        families[prompt.is_instruction_file, prompt.plugin, kind, name].append(prompt)
    prompts, omissions = [], list(survey.omissions)
    owners = {_name_key(prompt, prompt.name): prompt.name for prompt in survey.prompts}
    for family in families.values():
        distinct: dict[object, Prompt] = {}
        for prompt in family:
            path = prompt.path if survey.is_pack else prompt.below
            stem = path.removesuffix(prompt.place.suffix).casefold()
            first = distinct.setdefault((prompt.place.host, prompt.place.kind, stem), prompt)
            if first is not prompt:
                omissions.append(Omission(prompt.path, "its host has another of that name"))
        prompts += _settled(tree, _named_apart(list(distinct.values()), owners))
    return replace(survey, prompts=_apart_from_rules(prompts), omissions=omissions)


def _apart_from_rules(prompts: list[Prompt]) -> list[Prompt]:
    """`AGENTS.md` is the rule `AGENTS`, and needs another name beside `rules/agents.md`."""
    rules = [prompt for prompt in prompts if prompt.place.kind == "rule"]
    taken = {rule.name for rule in rules if not rule.is_instruction_file}
    result = []
    for prompt in prompts:
        path = posixpath.basename(prompt.path) if prompt.path.startswith(".") else prompt.path
        name = slug(path.removesuffix(".md"))
        is_taken = prompt.is_instruction_file and name in taken
        result.append(replace(prompt, new_name=slug(prompt.path)) if is_taken else prompt)
    return result


def _named_apart(family: list[Prompt], owners: dict[object, str]) -> list[Prompt]:
    """One host's prompts that only their folders tell apart get those folders in their names.

    `owners` has each name that is in use, with the name of the family that uses it. It gains these.
    """
    groups: dict[object, list[Prompt]] = defaultdict(list)
    for prompt in family:
        place, file = prompt.place, posixpath.basename(prompt.path).casefold()
        if not KINDS[place.kind].keeps_folders:
            groups[place.host, place.kind, file].append(prompt)
    new_names: dict[Prompt, str] = {}
    for group in groups.values():
        if len(group) > 1:
            new_names |= _distinct_names(group, owners)
    return [replace(prompt, new_name=new_names.get(prompt, prompt.new_name)) for prompt in family]


def _distinct_names(group: list[Prompt], owners: dict[object, str]) -> dict[Prompt, str]:
    """Hosts limit a name's length, so the folders that all of these share are left out of it."""
    folders = {prompt: parent_of(prompt.path).split("/") for prompt in group}
    shared = set.intersection(*map(set, folders.values()))
    names: dict[Prompt, str] = {}
    for prompt in group:
        words = [*(folder for folder in folders[prompt] if folder not in shared), prompt.name]
        wanted = re.sub(r"[\W_]+", "-", "-".join(words)).strip("-").lower()
        name, numbers = wanted, count(2)
        while (
            name in names.values()
            or owners.setdefault(_name_key(prompt, name), prompt.name) != prompt.name
        ):
            name = f"{wanted}-{next(numbers)}"
        names[prompt] = name
    return {prompt: name for prompt, name in names.items() if name != prompt.name}


def _name_key(prompt: Prompt, name: str) -> object:
    return prompt.plugin, KINDS[prompt.place.kind].becomes or prompt.place.kind, name


def _settled(tree: Tree, family: list[Prompt]) -> list[Prompt]:
    hosts = {prompt.place.host for prompt in family}
    if len(hosts) == 1:
        return family
    first_host = family[0].place.host
    # Links serve some hosts already, and they must not be given a second version.
    hosts.update(*(prompt.audience.without for prompt in family))
    result: list[Prompt] = []
    for prompt in family:
        host = prompt.place.host
        audience = prompt.audience.less(*(hosts - {host}))
        if host != first_host:
            audience = Audience(frozenset([host]) - prompt.audience.without)
        earlier = [other for other in result if other.same_as is None]
        equal = next((other.path for other in earlier if _are_equal(tree, prompt, other)), None)
        result.append(replace(prompt, audience=audience, same_as=equal))
    return result


def _are_equal(tree: Tree, one: Prompt, other: Prompt) -> bool:
    if not (one.is_copied and other.is_copied) or one.place.kind != other.place.kind:
        return False
    return one.below == other.below and _contents(tree, one) == _contents(tree, other)


def _contents(tree: Tree, prompt: Prompt) -> dict[str, tuple[bytes, bool]]:
    return {
        path.removeprefix(prompt.path): (tree.read(path), tree.is_executable(path))
        for path in prompt.files
    }

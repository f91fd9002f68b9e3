"""Find the prompts of a pack: plain folders such as `skills/`, a plugin, or a marketplace."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Set
from functools import cache
from typing import Any

from msgspec.structs import replace

from mdsc import globs
from mdsc.config.hosts import DEFAULT_DIALECT
from mdsc.config.kinds import KINDS
from mdsc.plan.plugin_files import listings_by_folder, paths_in
from mdsc.tools.importer.found import Audience, Omission, Prompt, Survey
from mdsc.tools.importer.places import Place, plugin_host, repository_hosts, repository_places
from mdsc.tools.importer.search import SKILL_FILE, Search, is_readme
from mdsc.tree import Tree, folders_of, inside, is_safe_path, is_within

_MARKDOWN = ".md"
_PLUGINS_ONLY = ("hooks", "plugins", ".mcp.json", "mcp.json")


def survey_pack(tree: Tree) -> Survey:
    search = Search(tree)
    plugins = _plugins(search)
    in_plugins = [
        prompt
        for folder, descriptions in plugins.items()
        for prompt in _prompts_of_plugin(search, folder, descriptions)
        if _holder(prompt.path, plugins) == folder
    ]
    loose = [] if "" in plugins else _loose_prompts(search, in_plugins)
    loose = [prompt for prompt in loose if _holder(prompt.path, plugins) is None]
    loose = _in_one_dialect(loose)
    hosts = [host for host, _ in Counter(prompt.place.host for prompt in loose).most_common()]
    if plugins:
        hosts.insert(0, plugin_host().id)
        elsewhere = Audience().less(plugin_host().id)
        loose = [replace(prompt, audience=elsewhere) for prompt in loose]
    unusable = {folder: _unusable_files(search, folder) for folder in plugins}
    # What is no prompt in a plugin still ships with it.
    omissions = [
        omission
        for omission in search.omissions
        if omission.is_fault or _holder(omission.path, plugins) is None
    ]
    if not plugins:
        omissions += _parts_for_plugins(tree, "")
    prompts = in_plugins + loose
    name = _own_name(search, prompts)
    return Survey(prompts, hosts, omissions, is_pack=True, plugins=unusable, name=name)


def count_certain(tree: Tree, pack: Survey) -> int:
    """How many are surely prompts. A program's `commands/` or `rules/` may hold its manual."""
    search = Search(tree)
    return sum(
        prompt.place.suffix != _MARKDOWN or "description" in search.front_matter(prompt)
        for prompt in pack.prompts
    )


def _own_name(search: Search, prompts: list[Prompt]) -> str | None:
    spec = plugin_host().spec
    descriptions = [search.front_matter(prompt) for prompt in prompts if not prompt.path]
    for path in (spec.plugin_manifest, spec.marketplace):
        descriptions.append(search.json_object(str(path)) or {})
    names = [description.get("name") for description in descriptions]
    return next((name for name in names if name and isinstance(name, str)), None)


# Plugins


def _plugins(search: Search) -> dict[str, list[dict[str, Any]]]:
    """Each plugin's folder, with its manifest and its entries in the marketplace."""
    spec = plugin_host().spec
    manifest = str(spec.plugin_manifest)
    listings = listings_by_folder(search.json_object(str(spec.marketplace)) or {})
    folders = {
        folder
        for folder in listings
        if (not folder or is_safe_path(folder)) and search.finder.is_folder(folder)
    }
    if search.tree.exists(manifest):
        folders.add("")
    for pattern in ("*", "plugins/*"):
        paths = search.finder.files(f"{pattern}/{manifest}").names
        folders.update(path.removesuffix(f"/{manifest}") for path in paths)
    plugins = {}
    for folder in sorted(folders):
        own = search.json_object(posixpath.join(folder, manifest))
        plugins[folder] = [own or {}, *listings.get(folder, [])]
    return plugins


def _holder(path: str, plugins: dict[str, Any]) -> str | None:
    return next((folder for folder in (path, *folders_of(path), "") if folder in plugins), None)


def _prompts_of_plugin(
    search: Search, plugin: str, descriptions: list[dict[str, Any]]
) -> Iterator[Prompt]:
    host = plugin_host()
    found: dict[str, Prompt] = {}
    for kind in KINDS:
        if host.spec.own_format(kind) is None:
            continue
        named = [path for keys in descriptions for path in paths_in(keys.get(f"{kind}s"))]
        if KINDS[kind].main_file and search.tree.exists(posixpath.join(plugin, SKILL_FILE)):
            named.append("")
        for path in [f"{kind}s", *named]:
            path = posixpath.join(plugin, path).rstrip("/")
            if not any(is_within(path, known) for known in found):
                found |= {prompt.path: prompt for prompt in _prompts_at(search, path, kind)}
    for prompt in found.values():
        if not is_readme(prompt):
            yield replace(prompt, plugin=plugin)


def _prompts_at(search: Search, path: str, kind: str) -> list[Prompt]:
    """A manifest may name a folder of prompts, or one prompt."""
    suffix = "" if KINDS[kind].main_file else _MARKDOWN
    place = Place(DEFAULT_DIALECT, kind, path, suffix)
    in_parent = replace(place, folder=posixpath.dirname(path))
    if not suffix and search.tree.exists(posixpath.join(path, SKILL_FILE)):
        skill = search.skill(in_parent, path)
        return [skill] if skill else []
    if search.finder.is_folder(path):
        return search.prompts_in([place])
    if suffix and path.endswith(suffix) and search.tree.exists(path) and search.is_text(path):
        return [Prompt(in_parent, path, (path,))]
    return []


def _unusable_files(search: Search, plugin: str) -> list[str]:
    found = search.finder.contents(plugin)
    usable = set(search.usable(found))
    unusable = [name for name in found.names if name not in usable]
    return [*unusable, *(link.name for link in found.bad_links)]


# Prompts in no plugin


@cache
def _pack_places() -> dict[str, list[Place]]:
    """A pack's folders are named as the hosts' are: `instructions` for `.github/instructions`."""
    by_folder: dict[str, dict[str, Place]] = {}
    for place in repository_places():
        folder = posixpath.basename(place.folder)
        # Plain Markdown says little, so it counts only in a folder that is named for its kind.
        if place.suffix not in ("", _MARKDOWN) or folder == f"{place.kind}s":
            by_folder.setdefault(folder, {}).setdefault(place.suffix, replace(place, folder=folder))
    return {folder: list(places.values()) for folder, places in by_folder.items()}


def _loose_prompts(search: Search, in_plugins: list[Prompt]) -> list[Prompt]:
    prompts = _prompts_in_usual_folders(search, "")
    skills = list(_skills_elsewhere(search, prompts + in_plugins))
    tops = _folders_above_skills(skills)
    # A folder whose skills are all hidden, as drafts are, is no rival to a pack.
    visible = [skill for skill in skills if "/skills/." not in skill.path]
    packs = _folders_above_skills(visible) or tops
    if len(packs) == 1 and not (prompts or in_plugins) and _has_agents(search.tree, packs[0]):
        prompts = _prompts_in_usual_folders(search, packs[0])
        search.omissions += _parts_for_plugins(search.tree, packs[0])
        tops = [top for top in tops if top != packs[0]]
    _omit_other_kinds(search, tops)
    taken = {prompt.path for prompt in prompts}
    prompts += [skill for skill in skills if skill.path not in taken]
    if not prompts and not in_plugins:
        prompts = _agents_anywhere(search)

    known = {(prompt.place.kind, prompt.name): prompt for prompt in in_plugins}
    kept = []
    for prompt in prompts:
        twin = known.get((prompt.place.kind, prompt.name))
        if is_readme(prompt):
            search.omit(prompt.path, "a note for people")
        elif twin and twin.path != prompt.path:
            search.omit(prompt.path, "a plugin has a prompt of that name")
        else:
            kept.append(prompt)
    return kept


def _prompts_in_usual_folders(search: Search, top: str) -> list[Prompt]:
    """Those in `agents/`, `skills/` and the like, directly below a folder."""
    prompts = []
    for name, places in _pack_places().items():
        folder, noted = inside(top, name), len(search.omissions)
        found = []
        if search.tree.exists(folder):
            found = search.prompts_in([replace(place, folder=folder) for place in places])
        if not found:  # It is a folder of something else, such as a program's `commands/`.
            passed_over = search.omissions[noted:]
            search.omissions[noted:] = [omission for omission in passed_over if omission.is_fault]
        prompts += found
    return prompts


def _folders_above_skills(skills: list[Prompt]) -> list[str]:
    """A pack may lie below the root, as `kit` may if there is a `kit/skills/`."""
    paths = [skill.path for skill in skills if "/skills/" in skill.path]
    return sorted({path.partition("/skills/")[0] for path in paths})


def _has_agents(tree: Tree, top: str) -> bool:
    """Agents show that a folder is a pack. A manual may have `commands/` and `rules/` too."""
    quiet = Search(tree)
    prompts = _prompts_in_usual_folders(quiet, top)
    agents = [prompt for prompt in prompts if prompt.place.kind == "agent"]
    return any({"name", "description"} <= quiet.front_matter(agent).keys() for agent in agents)


def _omit_other_kinds(search: Search, tops: list[str]) -> None:
    """These may be no prompts, or clash with those of another pack."""
    for top in tops:
        for prompt in _prompts_in_usual_folders(Search(search.tree), top):
            if prompt.place.kind != "skill":
                search.omit(prompt.place.folder, f"if they are prompts, import in {top}/")


def _parts_for_plugins(tree: Tree, top: str) -> list[Omission]:
    reason = f"only a plugin with a {plugin_host().spec.plugin_manifest} brings these along"
    paths = [inside(top, name) for name in _PLUGINS_ONLY]
    return [Omission(path, reason) for path in paths if tree.exists(path)]


def _skills_elsewhere(search: Search, known: list[Prompt]) -> Iterator[Prompt]:
    """The folder itself as a skill; or skills in folders that are named for something else."""
    taken = {prompt.path for prompt in known if prompt.place.kind == "skill"}
    has_usual_skills = bool(taken)
    paths = search.anywhere([SKILL_FILE])
    hidden = f"skills/.*/**/{SKILL_FILE}"  # such as `skills/.curated`
    paths += [*search.finder.files(hidden).names, *search.in_use(f"*/**/{hidden}")]
    for folder in sorted(map(posixpath.dirname, paths)):
        top = folder.partition("/")[0]
        # A skill at the root may be the way in to others beside it. Deeper ones are part of it.
        is_part_of_root = "" in taken and top not in (folder, "skills")
        if is_part_of_root or not taken.isdisjoint([folder, *folders_of(folder)]):
            continue
        if folder and has_usual_skills and top != "skills":
            search.omit(folder, "outside the pack's own folders")
            continue
        parent = posixpath.dirname(folder)
        skill = search.skill(Place(DEFAULT_DIALECT, "skill", parent), folder)
        if skill:
            taken.add(folder)
            yield skill if folder else _without_personal_files(search, skill)


def _without_personal_files(search: Search, skill: Prompt) -> Prompt:
    personal = {path for host in repository_hosts() for path in host.spec.sources.personal}
    for path in sorted(personal.intersection(skill.files)):
        search.omit(path, "it is personal, and git does not ignore it", is_fault=True)
    return replace(skill, files=tuple(path for path in skill.files if path not in personal))


def _agents_anywhere(search: Search) -> list[Prompt]:
    """A collection may hold nothing but agents, in folders that are named for their subjects."""
    place = Place(DEFAULT_DIALECT, "agent", "", _MARKDOWN)
    quiet = Search(search.tree)
    paths = search.finder.files(globs.any_of(["*.md", "*/*.md"])).names
    prompts = [Prompt(place, path, (path,)) for path in paths if quiet.is_text(path)]
    agents = [prompt for prompt in prompts if _are_keys_of_agent(quiet.front_matter(prompt).keys())]
    folders = {posixpath.dirname(agent.path) for agent in agents}
    for prompt in prompts:
        if prompt not in agents and posixpath.dirname(prompt.path) in folders:
            search.omit(prompt.path, "its front matter is not an agent's")
    return agents


def _are_keys_of_agent(keys: Set[str]) -> bool:
    return {"name", "description"} <= keys and not keys.isdisjoint(["tools", "model", "color"])


def _in_one_dialect(prompts: list[Prompt]) -> list[Prompt]:
    """Skills and plain `.md` files do not show their host. It is the one that most files show."""
    files = [prompt.place for prompt in prompts if prompt.place.suffix]
    if not files:
        return prompts
    ((host, _),) = Counter(place.host for place in files).most_common(1)
    own_forms = {(place.kind, place.suffix) for place in repository_places() if place.host == host}
    return [
        replace(prompt, place=replace(prompt.place, host=host))
        if (prompt.place.kind, prompt.place.suffix) in own_forms
        else prompt
        for prompt in prompts
    ]

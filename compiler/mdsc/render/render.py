"""Render every target of a plan."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits
from mdsc.diagnostics import Diagnostic, collecting
from mdsc.diagnostics.codes import blocks_rendering
from mdsc.incremental import Cache
from mdsc.language.loader import Loader
from mdsc.language.modules import Module
from mdsc.language.parser import parse
from mdsc.language.syntax import PlainFile
from mdsc.plan.plan import Plan, Target
from mdsc.plan.sources import Entry
from mdsc.render.as_saved import encoded_like, is_only_loose_yaml
from mdsc.render.outputs import Output, Readings, define_of
from mdsc.render.providers import ProviderDefines, bind_providers, load_provider_modules
from mdsc.render.templates import Templates
from mdsc.tree import Tree

Progress = Callable[[int, int], None]  # It is told how many outputs are done, and of how many.


class Rendered(Struct, frozen=True, eq=False):
    """Every output of a plan, by its host-neutral path."""

    plan: Plan
    modules: dict[Entry, Module]
    providers: ProviderDefines
    outputs: dict[str, Output]
    failed: set[str]  # the paths of the outputs that could not be made
    diagnostics: list[Diagnostic]


def render(plan: Plan, cache: Cache, progress: Progress | None = None) -> Rendered:
    loader = cache.loader
    providers, problems = cache.call(bind_providers, plan, load_provider_modules(plan, loader))
    modules = {entry: _load(entry, loader) for entry in plan.sources.compiled}

    # Names are checked once for each source, before anything is evaluated.
    planned = [(entry, modules[entry]) for entry in plan.sample_variants]
    results = cache.map(_check_names, planned, plan, providers)
    faults = {entry: found for (entry, _), found in zip(planned, results, strict=True) if found}
    blocked = {entry for entry, found in faults.items() if blocks_rendering(found)}

    templates = Templates(providers, keeps_text=plan.config.request.single_file is not None)

    def render_target(target: Target) -> Output:
        if target.entry.is_copy:
            return _copy(target, cache)
        module = modules[target.entry]
        if target.entry in blocked:
            return Output.failure(target, module, [])
        if module.plain:
            output = _plain(target, module, module.plain)
        else:
            output = templates.compile(target, module)
        if output.failed or output.messages is not None:
            return output
        return _like_its_file(output, module, cache)

    def render_paths(paths: list[str]) -> dict[str, Output]:
        outputs = {}
        for done, path in enumerate(paths, 1):
            outputs[path] = render_target(plan.targets[path])
            if progress:
                progress(done, len(paths))
        return outputs

    outputs = cache.outputs(plan, plan.targets, render_paths)
    failed = [output for output in outputs.values() if output.failed]
    diagnostics = list(problems)
    for entry in sorted(faults, key=lambda entry: entry.source):
        diagnostics += faults[entry]
    for output in failed:
        diagnostics += output.diagnostics
    failed_paths = {output.path for output in failed}
    return Rendered(plan, modules, providers, outputs, failed_paths, diagnostics)


def _load(entry: Entry, loader: Loader) -> Module:
    """With `written_for`, a template may have any front matter that a plain source may."""
    module = loader.load(entry.source, entry.named_at)
    if entry.rule.spec.written_for and is_only_loose_yaml(module):
        return loader.link(parse(module.extends_chain[0].source, loosely=True))
    return module


def _like_its_file(output: Output, module: Module, cache: Cache) -> Output:
    """A script keeps its run bit. With `written_for` any source does, and its line ends too."""
    entry, loader = output.entry, cache.loader
    keeps_form = entry.keeps_saved_form
    is_script = not output.body_start and output.data.startswith(b"#!")
    if keeps_form or entry.host_folder == "hooks" or is_script:
        with suppress(OSError):  # The file may be an editor's text that has not been saved.
            if cache.call(_is_executable, loader.tree, module):
                output = replace(output, executable=True)
            if keeps_form and not module.plain and output.data:
                data = encoded_like(loader.tree.read(module.name), output.data)
                output = replace(output, made_text=None, made_data=data)
    if not loader.is_current(module):
        # `_load` linked it afresh. The loader's own module is what an edit marks as stale.
        output = replace(output, made_from=(*output.made_from, loader.load(module.name)))
    return output


def _is_executable(tree: Tree, module: Module) -> bool:
    """Through the cache, every host shares one answer, until the module is read again."""
    return tree.is_executable(module.name)


def _check_names(
    source: tuple[Entry, Module], plan: Plan, providers: ProviderDefines
) -> list[Diagnostic]:
    entry, module = source
    problems = module.check(plan.sample_variants[entry].variables, providers)
    if entry.rule.spec.define and not blocks_rendering(problems):
        with collecting(problems):
            define_of(entry, module)
    return problems


def _read_copy(tree: Tree, name: str) -> tuple[bytes, bool, Readings]:
    """A file's bytes and its run bit. Through the cache, every host shares one reading."""
    return tree.read(name), tree.is_executable(name), {}


def _copy(target: Target, cache: Cache) -> Output:
    entry, tree = target.entry, cache.loader.tree
    try:
        name = tree.resolve(entry.source)
        data, executable, readings = cache.call(_read_copy, tree, name)
    except OSError as error:
        message = f"cannot read {entry.source}: {error.strerror}"
        problem = entry.source_key.error("config", message, tree.suggest(entry.source))
        return Output.failure(target, None, [problem])
    if len(data) > limits.TEXT_BYTES:
        message = f"{entry.source} is larger than the limit of 50 MiB"
        return Output.failure(target, None, [entry.source_key.error("limit", message)])
    return Output(
        target.path,
        entry,
        target.variants,
        made_data=data,
        executable=executable,
        made_from=(name,),
        readings=readings,
    )


def _plain(target: Target, module: Module, plain: PlainFile) -> Output:
    """A plain source is output with the very bytes that it has."""
    return Output(
        target.path,
        target.entry,
        target.variants,
        module,
        made_text=plain.front_matter.text,
        made_data=plain.data,
        body_start=plain.front_matter.body_start,
        made_from=(module,),
        readings=plain.readings,
    )

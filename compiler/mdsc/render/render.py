"""Render every target of a plan."""

from collections.abc import Callable
from contextlib import suppress
from os.path import commonprefix
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits
from mdsc.diagnostics import Diagnostic, MdsError, collecting
from mdsc.diagnostics.codes import blocks_rendering
from mdsc.incremental import Cache
from mdsc.language.evaluator import Evaluator
from mdsc.language.loader import Loader
from mdsc.language.modules import Module
from mdsc.language.namespaces import Reached
from mdsc.language.parser import parse
from mdsc.language.rendering import (
    Message,
    MessageEvaluator,
    encode,
    messages_as_json,
    render_header,
    render_messages,
)
from mdsc.language.syntax import PlainFile
from mdsc.plan.plan import Plan, Target
from mdsc.plan.sources import Entry
from mdsc.plan.variants import Variant
from mdsc.render.as_saved import encoded_like, header_as_saved, is_only_loose_yaml
from mdsc.render.outputs import Output, Readings, define_of, render_entry_body, text_to_keep
from mdsc.render.providers import STAND_IN, ProviderDefines, bind_providers, load_provider_modules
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


class _Text(NamedTuple):
    """What one variant of a source gives."""

    header: str
    body: str
    messages: list[Message] | None
    reached: Reached


def render(plan: Plan, cache: Cache, progress: Progress | None = None) -> Rendered:
    loader = cache.loader
    providers, problems = cache.call(bind_providers, plan, load_provider_modules(plan, loader))
    modules = {entry: _load(entry, loader) for entry in plan.sources.compiled}

    # Names are checked once for each source, before anything is evaluated.
    planned = [(entry, modules[entry]) for entry in plan.sample_variants]
    results = cache.map(_check_names, planned, plan, providers)
    faults = {entry: found for (entry, _), found in zip(planned, results, strict=True) if found}
    blocked = {entry for entry, found in faults.items() if blocks_rendering(found)}

    def render_target(target: Target) -> Output:
        if target.entry.is_copy:
            return _copy(target, cache)
        module = modules[target.entry]
        if target.entry in blocked:
            return _failure(target, module, [])
        if module.plain:
            output = _plain(target, module, module.plain)
        else:
            output = _compile(target, module, providers)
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
    keeps_form = _keeps_saved_form(entry)
    if keeps_form or entry.host_folder == "hooks" or output.data.startswith(b"#!"):
        with suppress(OSError):  # The file may be an editor's text that has not been saved.
            if cache.call(_is_executable, loader.tree, module):
                output = replace(output, executable=True)
            if keeps_form and not module.plain and output.data:
                data = encoded_like(loader.tree.read(module.name), output.data)
                output = replace(output, made_text=output.text, data=data)
    if not loader.is_current(module):
        # `_load` linked it afresh. The loader's own module is what an edit marks as stale.
        output = replace(output, made_from=(*output.made_from, loader.load(module.name)))
    return output


def _is_executable(tree: Tree, module: Module) -> bool:
    """Through the cache, every host shares one answer, until the module is read again."""
    return tree.is_executable(module.name)


def _keeps_saved_form(entry: Entry) -> bool:
    return bool(entry.rule.spec.written_for) and not entry.rule.spec.define


def _check_names(
    source: tuple[Entry, Module], plan: Plan, providers: ProviderDefines
) -> list[Diagnostic]:
    entry, module = source
    problems = module.check(plan.sample_variants[entry].variables, providers)
    if entry.rule.spec.define and not blocks_rendering(problems):
        with collecting(problems):
            define_of(entry, module)
    return problems


def _failure(target: Target, module: Module | None, problems: list[Diagnostic]) -> Output:
    path, entry, variants = target.path, target.entry, target.variants
    return Output(path, entry, variants, module, failed=True, diagnostics=tuple(problems))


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
        return _failure(target, None, [problem])
    if len(data) > limits.TEXT_BYTES:
        message = f"{entry.source} is larger than the limit of 50 MiB"
        return _failure(target, None, [entry.source_key.error("limit", message)])
    return Output(
        target.path,
        entry,
        target.variants,
        data=data,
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
        data=plain.data,
        body_start=plain.front_matter.body_start,
        made_from=(module,),
        readings=plain.readings,
    )


def _compile(target: Target, module: Module, providers: ProviderDefines) -> Output:
    """Render each of a target's variants. They must all give the same text."""
    texts: list[_Text] = []
    problems: list[Diagnostic] = []
    data = b""
    for variant in target.variants:
        try:
            texts.append(_render_variant(target.entry, module, variant, providers))
            data = data or encode(texts[0].header + texts[0].body, module.name)
        except MdsError as error:
            problems += [problem.within(variant.label) for problem in error.diagnostics]
    if problems or any(map(_has_stand_ins, target.variants, texts)):
        return _failure(target, module, problems)

    first = texts[0]
    reached = first.reached
    for text in texts[1:]:
        reached.update(text.reached)
    called = {owner for owner, _ in reached.members}
    output = Output(
        target.path,
        target.entry,
        target.variants,
        module,
        providers,
        made_text=text_to_keep(first.header + first.body),
        data=data,
        body_start=len(first.header),
        messages=first.messages,
        reached=reached,
        made_from=(module, *[used for owner in called for used in providers.bound[owner].modules]),
    )
    for variant, text in zip(target.variants[1:], texts[1:], strict=True):
        if text.header + text.body != output.text:
            difference = _not_neutral(output, variant, text.header + text.body)
            return replace(output, failed=True, diagnostics=(difference,))
    return output


def _render_variant(
    entry: Entry, module: Module, variant: Variant, providers: ProviderDefines
) -> _Text:
    if module.has_messages and not entry.rule.spec.define:
        collector = MessageEvaluator(variant.variables, providers)
        messages = render_messages(module, collector)
        return _Text("", messages_as_json(messages), messages, collector.reached)
    evaluator = Evaluator(variant.variables, providers)
    body = render_entry_body(entry, module, evaluator)
    header = None
    if entry.rule.spec.define:
        header = ""
    elif _keeps_saved_form(entry):
        header = header_as_saved(module)
    if header is None:
        header = render_header(module, evaluator)
    return _Text(header, body, None, evaluator.reached)


def _has_stand_ins(variant: Variant, text: _Text) -> bool:
    """Whether a fact or a define was made up, after an error that is reported elsewhere."""
    if STAND_IN.define in text.reached.nodes:
        return True
    return any(provider.has_borrowed_facts for provider in variant.providers)


def _not_neutral(output: Output, other: Variant, other_text: str) -> Diagnostic:
    first = output.variants[0]
    offset = len(commonprefix([output.text, other_text]))
    message = f"{output.path} differs here between {first.label} and {other.label}"
    placeholders = "/".join(f"{{{provider.variable}}}" for provider in first.providers)
    hint = f"put `{placeholders}` in its `to`, or make the text the same for all"
    return output.error_at(offset, offset + 1, "output-clash", message, hint)

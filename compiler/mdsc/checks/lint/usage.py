"""What the modules of a project declare and use, gathered once for all the lints."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from mdsc.checks.lint import files
from mdsc.checks.lint.files import Binding
from mdsc.config.keys import ConfigKey
from mdsc.config.loaded import LoadedConfig
from mdsc.config.schema import Term
from mdsc.diagnostics import Diagnostic, MdsError, choices
from mdsc.incremental import Cache
from mdsc.language.analysis import FileAnalysis, analyse
from mdsc.language.conditions import parse_condition
from mdsc.language.modules import Module
from mdsc.language.nodes import Define
from mdsc.language.statements import Block
from mdsc.plan.plan import Plan
from mdsc.render.render import Rendered

_BATCH = 50


class NameUse(Struct, frozen=True, eq=False):
    """What some sources declare, what they name, and the lints that each is enough to tell."""

    declared: set[Define | Binding] = set()
    used: set[Define | Binding | Block] = set()
    # The (owner, name) of each call or test on a matrix. A loop's variable has the owner "".
    members: set[tuple[str, str]] = set()
    analyses: list[FileAnalysis] = []
    diagnostics: list[Diagnostic] = []


class ProjectUsage(NamedTuple):
    """What a project lint is given."""

    rendered: Rendered
    usage: NameUse

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self.usage.diagnostics


def survey_project(rendered: Rendered, cache: Cache) -> ProjectUsage:
    plan = rendered.plan
    roots = [module for bound in rendered.providers.bound.values() for module in bound.modules]
    modules = _with_imports([*rendered.modules.values(), *roots])
    variables = cache.call(_variable_names, plan)
    parts = [
        cache.call(_usage_in_conditions, plan.config),
        *cache.map(_usage_in, modules, plan.config, variables),
    ]
    # After a save, only the batch that holds the saved module has to be added up again.
    batches = [parts[start : start + _BATCH] for start in range(0, len(parts), _BATCH)]
    return ProjectUsage(rendered, _total_of(cache.map(_total_of, batches)))


def _total_of(parts: list[NameUse]) -> NameUse:
    total = NameUse()
    for part in parts:
        total.declared.update(part.declared)
        total.used.update(part.used)
        total.members.update(part.members)
        total.analyses.extend(part.analyses)
        total.diagnostics.extend(part.diagnostics)
    return total


def _with_imports(roots: Iterable[Module]) -> list[Module]:
    """These modules and all that they import at any depth, each once."""
    modules = list(dict.fromkeys(roots))
    seen = set(modules)
    for module in modules:  # The list grows as it is read.
        for imported in module.imports:
            if imported not in seen:
                seen.add(imported)
                modules.append(imported)
    return modules


def _variable_names(plan: Plan) -> frozenset[str]:
    """Every name that some output's variables hold."""
    own_names = [name for rule in plan.config.rules for name in rule.spec.vars]
    return frozenset([*plan.variants.variables(), *plan.config.matrices, *own_names])


def _usage_in(module: Module, config: LoadedConfig, variables: frozenset[str]) -> NameUse:
    usage = NameUse(analyses=[analyse(syntax) for syntax in module.extends_chain])
    for analysis in usage.analyses:
        usage.declared.update(analysis.defines)
        usage.used.update(files.called_defines(module, analysis))
        usage.members.update(analysis.qualified)
    for binding, is_used in files.bindings(module).items():
        usage.declared.add(binding)
        if is_used:
            usage.used.add(binding)
    usage.used.update(node for node in module.body if isinstance(node, Block))
    if not module.names_incomplete:
        usage.diagnostics.extend(files.file_lints(module, variables))
        usage.diagnostics.extend(files.true_by_accident(module, config.request.vars))
        for analysis in usage.analyses:
            usage.diagnostics.extend(_unknown_providers(analysis, config, module.variables))
    return usage


def _usage_in_conditions(config: LoadedConfig) -> NameUse:
    usage = NameUse()
    for when, key in _conditions(config):
        with suppress(MdsError):  # It is reported where it is evaluated.
            analysis = analyse(parse_condition(key.document.source, when, key.location))
            usage.members.update(analysis.qualified)
            usage.diagnostics.extend(_unknown_providers(analysis, config))
    return usage


def _conditions(config: LoadedConfig) -> Iterator[tuple[str, ConfigKey]]:
    """Every `when` of the project file and its includes."""
    holders = [(rule.spec.when, rule.key) for rule in config.rules]
    holders += [(guard.spec.when, guard.key) for guard in config.guards]
    for budget in config.budgets:
        holders.append((budget.spec.when, budget.key))
        for index, term in enumerate(budget.spec.sum or ()):
            if isinstance(term, Term):
                holders.append((term.when, budget.key / "sum" / index))
    return ((when, key / "when") for when, key in holders if when)


def _matrix_whose_id(path: tuple[str, ...]) -> str:
    """The NAME of `NAME.id`, or of a loop over `matrix.NAME` whose item's `id` this is."""
    match path:
        case (name, "id") | ("matrix", name, "*", "id"):
            return name
    return ""


def _unknown_providers(
    analysis: FileAnalysis, config: LoadedConfig, own_variables: Collection[str] = ()
) -> Iterator[Diagnostic]:
    """A comparison of a provider's `id` with a name that its matrix lacks can never hold."""
    for path, literal in analysis.comparisons:
        name = _matrix_whose_id(path)
        matrix = config.every_matrix.get(name)
        if matrix and name not in own_variables and literal.value not in matrix.providers:
            message = f"the matrix `{name}` has no provider `{literal.value}`"
            hint = choices(literal.value, matrix.providers, "providers")
            yield literal.error("unknown-provider", message, hint)

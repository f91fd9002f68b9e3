"""Variants: one provider from each of some matrices, and the variables that follow."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from mdsc import limits
from mdsc.config.keys import ConfigKey
from mdsc.config.loaded import LoadedConfig
from mdsc.config.matrix import Provider
from mdsc.config.schema import Matrices, listed
from mdsc.diagnostics import MdsError, choices
from mdsc.language.conditions import parse_condition
from mdsc.language.evaluator import Evaluator
from mdsc.language.loader import Loader
from mdsc.language.modules import Module
from mdsc.language.rendering import render_body
from mdsc.variant_key import HOST_MATRIX, VariantKey


class Variant(Struct, frozen=True, eq=False, dict=True):
    """One way in which a source is rendered, or a check is run."""

    providers: tuple[Provider, ...]
    variables: dict[str, Any]
    key: VariantKey  # The host is not in it, since a plan's variants all have the same one.
    host: Provider | None = None

    @property
    def label(self) -> str:
        """Such as "provider=jira"; empty without a matrix."""
        return self.key.label

    @cached_property
    def has_borrowed_facts(self) -> bool:
        return any(provider.has_borrowed_facts for provider in self.providers)

    def fill(self, text: str) -> str:
        """Put each provider's id where its matrix is named in braces."""
        for provider in (*self.providers, self.host):
            if provider is not None:
                text = text.replace(f"{{{provider.variable}}}", provider.id)
        return text


class Variants(Struct, frozen=True, eq=False):
    """Expands the `each` and `when` of outputs and of checks, for one host."""

    config: LoadedConfig
    host: Provider | None
    output_lists: dict[str, Any] = {}  # the variable `outputs`

    def variables(self, own: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What every module sees, with an output's own `vars`."""
        variables = {**self.config.variables, **(own or {}), **self.config.request.vars}
        matrices = self.config.every_matrix
        if matrices:
            variables["matrix"] = {
                name: list(matrix.providers.values()) for name, matrix in matrices.items()
            }
        if catalog := self.config.catalog:
            variables["matrix"][HOST_MATRIX] = [catalog.matrix.providers[id] for id in catalog.all]
        if self.host:
            variables[HOST_MATRIX] = self.host
        if self.output_lists:
            variables["outputs"] = self.output_lists
        return variables

    def expand(
        self,
        matrix_names: Matrices,
        when: str | None,
        key: ConfigKey,
        own: Mapping[str, Any] | None = None,
    ) -> list[Variant]:
        """The variants of what is declared at `key`. There are none if a matrix is unreadable."""
        names = list(dict.fromkeys(listed(matrix_names)))
        if self.host and HOST_MATRIX in names:
            names.remove(HOST_MATRIX)
        if self.names_unreadable_matrix(matrix_names):
            return []
        matrices = self.config.matrices
        for index, name in enumerate(names):
            if name not in matrices:
                hint = choices(name, matrices, "matrices")
                raise (key / "each" / index).fail("config", f"there is no matrix `{name}`", hint)
        rows = [list(matrices[name].providers.values()) for name in names]
        if prod(map(len, rows)) > limits.OUTPUTS:
            raise (key / "each").fail("limit", f"this makes over {limits.OUTPUTS:,} variants")
        shared = self.variables(own)
        variants = []
        for providers in product(*rows):
            variables = shared | dict(zip(names, providers, strict=True))
            variant_key = VariantKey(tuple(provider.choice for provider in providers))
            variants.append(Variant(providers, variables, variant_key, self.host))
        return self.where(when, key / "when", variants)

    def names_unreadable_matrix(self, matrix_names: Matrices) -> bool:
        """If so, the error was reported where the matrix's file was read."""
        return not self.config.unreadable_names.isdisjoint(listed(matrix_names))

    def holds_for_some_host(self, matrix_names: Matrices, when: str | None, key: ConfigKey) -> bool:
        catalog = self.config.catalog
        if catalog is None:
            return False
        hosts = catalog.matrix.providers.values()
        return any(replace(self, host=host).expand(matrix_names, when, key) for host in hosts)

    def where(self, when: str | None, key: ConfigKey, variants: list[Variant]) -> list[Variant]:
        """The variants that meet the condition at `key`."""
        if when is None or not variants:
            return variants
        condition = self.condition(when, key)
        if condition.free_calls:
            message, hint = "`when` cannot call a provider's define", "test a fact, or `.can.NAME`"
            raise MdsError(condition.free_calls[0].error("config", message, hint))
        problems = condition.check(variants[0].variables)
        if problems:
            raise MdsError(*problems)
        return [
            variant for variant in variants if render_body(condition, Evaluator(variant.variables))
        ]

    def condition(self, when: str, key: ConfigKey) -> Module:
        """A `when`, as a module that has text only where the condition holds."""
        syntax = parse_condition(key.document.source, when, key.location)
        return Loader(self.config.tree).link(syntax)

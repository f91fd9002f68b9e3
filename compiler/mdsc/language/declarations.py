"""Parse the lines that name other files: `@import`, `@export` and `@extends`."""

from mdsc.language.expression_parser import ExpressionParser
from mdsc.language.nodes import Export, Extends, Import


def parse_import(header: ExpressionParser) -> Import:
    names: list[str] | None = None
    alias = None
    if header.accept("{"):
        names = []
        while not header.accept("}"):
            names.append(header.name("a define's name"))
            if header.token != "}" and not header.accept(","):
                raise header.unexpected("`,` or `}`")
        header.expect("from")
    start, end, path = _path(header)
    if names is None and header.accept("as"):
        alias = header.name("an alias")
    header.finish()
    return Import(header.source, start, end, path, alias, None if names is None else tuple(names))


def parse_export(header: ExpressionParser) -> Export:
    start, name = header.start, "*" if header.accept("*") else header.name("a define's name")
    end, path = header.after, None
    if header.token or name == "*":
        if header.token == ",":
            raise header.fault("`@export` takes one name", "write a line for each")
        header.expect("from")
        start, end, path = _path(header)
    header.finish()
    return Export(header.source, start, end, name, path)


def parse_extends(header: ExpressionParser) -> Extends:
    start, end, path = _path(header)
    header.finish()
    return Extends(header.source, start, end, path)


def _path(header: ExpressionParser) -> tuple[int, int, str]:
    if not header.at_string or header.token[0] != '"':
        raise header.fault("expected a path in double quotes", 'such as "./_shared.mds"')
    start, path = header.start, header.token[1:-1]
    header.advance()
    return start, header.after, path

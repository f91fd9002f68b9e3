"""A template that is all logic, against Jinja2."""

from collections.abc import Iterator
from pathlib import Path

import jinja2

import mdsc
from benchmarks.measure import Row, medians

MDS = """\
@define row(name, size):
- {{name}}: {{size}}
@end
@for item in items:
@if item.open:
{{row(upper(item.name), item.size)}}
@else:
{{row(lower(item.name), 0)}} (closed)
@end
@end
"""
JINJA = """\
{% macro row(name, size) %}- {{name}}: {{size}}{% endmacro %}
{% for item in items %}
{% if item["open"] %}
{{row(item["name"]|upper, item["size"])}}
{% else %}
{{row(item["name"]|lower, 0)}} (closed)
{% endif %}
{% endfor %}
"""


def items(passes: int) -> dict[str, object]:
    return {"items": [{"name": f"Item {n}", "size": n, "open": n % 3 > 0} for n in range(passes)]}


def rows(scratch: Path) -> Iterator[Row]:
    variables = items(5000)
    (scratch / "loop.mds").write_text(MDS)

    def ours() -> str | None:
        return mdsc.Compiler(scratch).compile_file("loop.mds", variables).output

    def theirs() -> str:
        return jinja2.Environment(trim_blocks=True).from_string(JINJA).render(variables)

    assert ours() == theirs()
    times = medians(ours, theirs, rounds=41)
    yield Row("5,000 loop passes, cold", "Jinja2, compile and render", *times, goal=1)

"""To place a diagnostic, only the statements around it are rendered again."""

from hypothesis import given, settings
from hypothesis import strategies as st

import mdsc
from hosts_support import build, declare, problems, prompt
from mdsc.language.trace import Tracer
from support import Folder

LIBRARY = "@define say(what):\nIt says {{what}}.\n@end\nIncluded {{level}}.\n"
STATEMENTS = [
    "Text — with a dash.\n",
    "\n",
    "  \n\n",
    "{{level}}",
    "{{empty}}",
    "{{saved_on_windows}}",
    '{{lib.say("so")}}\n',
    "{{upper(lib.say(level))}} ",
    "\n@include lib\n",
    "\n@if empty:\nNever.\n@end\n",
    "\n@for item in items:\n- {{lib.say(item)}}\n@end\n",
]
VARIABLES = {"level": 3, "empty": "", "saved_on_windows": "one\r\ntwo\r\n", "items": ["a", "b"]}


def origins(traced):
    places = (traced.origin_at(offset) for offset in range(len(traced)))
    return [(origin.locate(), origin.notes()) for origin in places]


@settings(max_examples=100)
@given(
    header=st.sampled_from(["", "---\ntitle: T\n---\n"]),
    statements=st.lists(st.sampled_from(STATEMENTS), max_size=6),
    option=st.sampled_from(["", "", "renumber: true"]),
    data=st.data(),
)
def test_a_range_has_the_origins_that_the_whole_trace_gives_it(
    tmp_path_factory, header, statements, option, data
):
    source = f'{header}@import "./_lib.mds" as lib\nStart. {"".join(statements)}'
    config = f"outputs: [{{from: a.mds, to: a.md, {option}}}]"
    folder = Folder(tmp_path_factory.mktemp("page"))
    folder.write({"mdsc.yaml": config, "a.mds": source, "_lib.mds": LIBRARY})
    output = mdsc.Project.load(folder.path, vars=VARIABLES).build().outputs["a.md"]
    whole = origins(output.trace)

    for offset, (location, notes) in enumerate(whole):
        assert output.source_of(offset, offset + 1) == (location, notes)
    start = data.draw(st.integers(0, len(whole) - 1))
    end = data.draw(st.integers(start + 1, len(whole) + 1))
    part = output.trace_of(start, end)
    assert (part, origins(part)) == (output.text[start:end], whole[start:end])


def test_a_warning_renders_only_its_own_call_again(folder, monkeypatch):
    calls = "{{plain()}}\n" * 20 + "{{risky()}}\n{{plain()}}\n"
    defines = "@define plain():\nFine.\n@end\n@define risky():\n${CLAUDE_SESSION_ID}\n@end\n"
    declare(folder, {"skills/a/SKILL.mds": prompt(defines + calls)})
    traced, call = [], Tracer.call

    def noting_call(tracer, function, *rest):
        traced.append(function.define.name)
        return call(tracer, function, *rest)

    monkeypatch.setattr(Tracer, "call", noting_call)
    assert problems(build(folder, "codex")) == [("warning", "host-text", "skills/a/SKILL.mds", 9)]
    assert traced == ["risky"]

"""Past each limit, a clear refusal; just inside it, a result. All under caps on memory and CPU."""

import resource

import pytest

MIB = 1 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def doubling(times):
    defines = [
        f"@define f{n + 1}(x):\n{{{{f{n}(replace(x, 'a', 'aa'))}}}}\n@end\n" for n in range(times)
    ]
    return "@define f0(x):\n{{x}}\n@end\n" + "".join(defines) + f"{{{{f{times}('a')}}}}"


def chain(length, line):
    files = {f"m{n}.mds": line.format(f"./m{n + 1}.mds") for n in range(1, length)}
    return {"main.mds": line.format("./m1.mds"), **files, f"m{length}.mds": "end"}


def loops(size, depth, inside=""):
    return (
        f"---\nxs: {list(range(size))}\n---\n"
        + "@for x in xs:\n" * depth
        + inside
        + "@end\n" * depth
    )


def aliases(levels):
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(levels)]
    return "a0: &a0 x\n" + "".join(lines)


def matrix_project(providers, matrices):
    names = [f"m{n}" for n in range(matrices)]
    return {
        "m.yaml": "providers:\n" + "".join(f"  p{n}: {{}}\n" for n in range(providers)),
        "mdsc.yaml": f"matrices: {dict.fromkeys(names, 'm.yaml')}\n"
        f"outputs: [{{from: '*.mds', each: {names}, to: '{{name}}.md'}}]",
        **{f"{name}.mds": "" for name in "abc"},
    }


FORKING_CALLS = "@define f0():\n@end\n" + "".join(
    f"@define f{n + 1}():\n{{{{f{n}()}}}}{{{{f{n}()}}}}\n@end\n" for n in range(40)
)
PAST = {
    "source size": lambda: "x" * (10 * MIB + 1),
    "value size": lambda: doubling(40),
    "indent size": lambda: "{{indent('a', 1e18)}}",
    "output size": lambda: loops(100, 3, "x" * 1000 + "\n"),
    "output size in bytes": lambda: loops(20, 1, "日" * MIB + "\n"),
    "block nesting": lambda: "@if x:\n" * 100_000,
    "call nesting": lambda: "{{" + "trim(" * 100_000 + "}}",
    "group nesting": lambda: "@if " + "(" * 100_000 + ":\n@end",
    "import depth": lambda: chain(64, '@import "{}"\n'),
    "extends depth": lambda: chain(64, '@extends "{}"\n'),
    "loop passes": lambda: loops(1000, 4),
    "calls": lambda: FORKING_CALLS + "{{f40()}}",
    "YAML aliases": lambda: f"---\n{aliases(12)}---\n",
    "YAML nesting": lambda: "---\na: " + "[" * 1_000_000 + "\n---\n",
    "aliases in a project file": lambda: {"mdsc.yaml": aliases(12)},
    "JSON nesting": lambda: {"mdsc.yaml": "data: {d: d.json}", "d.json": "[" * 1_000_000},
    "variants": lambda: matrix_project(100, 4),
    "outputs": lambda: matrix_project(300, 2),
}
INSIDE = {
    "source size, on one line": lambda: "a@ {`~" * (10 * MIB // 6),
    "source size, in fences": lambda: "```\n{{x}}\n```\n" * 400_000,
    "a run of marks": lambda: "- " * MIB + "`" * MIB + " `\n" + ">" * MIB + "@\n" + " " * MIB + "x",
    "value size": lambda: doubling(25),
    "block nesting": lambda: "---\nx: 1\n---\n" + "@if x:\n" * 64 + "@end\n" * 64,
    "call nesting": lambda: "{{" + "trim(" * 64 + "'a'" + ")" * 64 + "}}",
    "import depth": lambda: chain(63, '@import "{}" as m\n@include m\n'),
    "extends depth": lambda: chain(63, '@extends "{}"\n'),
    "loop passes": lambda: loops(2200, 2),
    "a long condition": lambda: "---\nx: 0\n---\n@if " + " || ".join("x" * 50_000) + ":\n@end",
    "many inserts on one line": lambda: "---\nx: 0\n---\n" + "{{x}}" * 200_000,
    "YAML aliases": lambda: f"---\n{aliases(5)}---\n{{{{a5}}}}",
}


def build(folder, files, status):
    files = {"main.mds": files} if isinstance(files, str) else files
    arguments = [] if "mdsc.yaml" in files else ["main.mds", "-o", "out.md"]
    return folder.write(files).mdsc("build", *arguments, status=status, preexec_fn=capped)


@pytest.mark.parametrize("name", PAST)
def test_refused(folder, name):
    stderr = build(folder, PAST[name](), status=1).stderr
    assert "error[limit]" in stderr
    assert "out of memory" not in stderr
    assert len(stderr) < 5000


@pytest.mark.parametrize("name", INSIDE)
def test_accepted(folder, name):
    build(folder, INSIDE[name](), status=0)
    assert (folder / "out.md").exists()


def test_loops_in_a_long_chain_of_defines_fit_on_the_stack(folder):
    loops, ends = "@for item in one:\n" * 2, "@end\n" * 3
    defines = [f"@define f{n}():\n{loops}{{{{f{n + 1}()}}}}\n{ends}" for n in range(127)]
    source = "---\none: [1]\n---\n" + "".join(defines) + "@define f127():\nDeep\n@end\n{{f0()}}"
    assert folder.write({"a.mds": source}).mdsc("build", "a.mds").stdout.endswith("\nDeep\n")

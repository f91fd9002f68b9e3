"""Hover, completion, lenses, previews, symbols and formatting."""

from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp_support import PROJECT, lines_of

pytestmark = pytest.mark.asyncio
CLOSE, AGENT, RULES = "ops/close.mds", "agents/a.mds", "lib/_rules.mds"


async def test_hover(editor):
    assert await editor.hover(AGENT, "{{br|ief") == (
        "```mds\n@define brief(words = 5)\n```\n\nKeeps answers short.\n\n"
        f"From `{RULES}`.\n\nIt adds {len('Use 10 words.')} bytes to 1 output."
    )
    assert (await editor.hover(RULES, "br|ief")).endswith(
        "It adds 13 to 24 bytes to each of 3 outputs."
    )
    assert await editor.hover(CLOSE, "provider.po|st") == (
        "```mds\n@define post(text)\n```\n\nPosts a comment.\n\n"
        "**github**: 15 bytes\n\n```markdown\nRun gh with it.\n```\n\n"
        "**jira**: 22 bytes\n\n```markdown\nCall the tool with it.\n```"
    )
    link = await editor.hover(CLOSE, "provider.li|nk")
    assert link.endswith("Closes #1\n```\n\n**jira**: unsupported: it has no links")
    assert await editor.hover(CLOSE, "provider.c|ap") == (
        "**github**:\n\n```json\n1\n```\n\n**jira**:\n\n```json\n2\n```"
    )
    assert await editor.hover(AGENT, "reasons.bu|sy") == '```json\n"It is busy."\n```'
    assert await editor.hover(RULES, "Be fa|ir") is None
    editor.send("ops/new.mds", "{{slice(provider.post(nope), 1)}}\n")
    assert "slice(string or array, number, number=...)" in await editor.hover(
        "ops/new.mds", "sl|ice"
    )
    assert "Call the tool with {{text}}." in await editor.hover("ops/new.mds", "po|st")


async def test_completion_on_half_typed_lines(editor):
    head = '@import "../lib/_rules.mds" as rules\n'
    members = {"link", "post", "degraded", "cap", "id", "can"}
    for marked, expected in [
        ("😀 {{provider.|", members),
        ("{{provider.po|}} {{team}}\n", members),
        ("{{upper(provider.| and more\nIt's {{team}}\n", members),
        ("@if team && provider.can.|\n", {"link", "post"}),
        ("@for p in matrix.provider:\n{{p.|\n@end\n{{team}}", members),
        ("@for p in matrix.|", {"provider"}),
        ("@define f():\n{{rules.|\n@end\n" + head + "{{team}}", {"brief", "contract"}),
        ("{{reasons.|", {"busy"}),
        ('---\ntitle: !mds "{{reasons.|"\n---\n', {"busy"}),
        ("```sh +vars\n{{reasons.|\n```\n", {"busy"}),
        (head + "@include |", {"rules"}),
        ('@import "|', {"./", "../"}),
        ('@import "../li|', {"agents/", "lib/", "ops/", "providers/"}),
        ('@extends "../lib/|"\n', {"_base.mds", "_rules.mds"}),
        ("---\nimports:\n  - path: ../lib/|\n---\n", {"_base.mds", "_rules.mds"}),
        ('@import "../../|', set()),
        ('@import { brief, | } from "../lib/_rules.mds"\n', {"brief", "contract"}),
        ('@extends "../lib/_base.mds"\n@block |', {"steps"}),
        ("@define f():\n@end\n@export |", {"f"}),
        ("provider.|", set()),
        ("{{team}} provider.|", set()),
        ("\\{{provider.|", set()),
        ("@# {{provider.|", set()),
        ('{{upper("provider.|', set()),
        ("```\n{{provider.|\n```\n", set()),
        ("```\n@|\n```\n", set()),
    ]:
        assert set(await editor.completions("ops/new.mds", marked)) == expected, marked
    items = await editor.completions("ops/new.mds", head + "@define f(x):\n{{te|")
    assert list(items)[:3] == ["x", "f", "rules"]
    assert {"team", "provider", "reasons", "upper"} < items.keys()
    assert editor.edited("ops/new.mds", [items["team"].text_edit]).endswith("\n{{team")
    assert "define" in await editor.completions("ops/new.mds", "  @de|")
    assert "provider" not in await editor.completions("agents/new.mds", "{{|")
    post = (await editor.completions("providers/_jira.mds", "@define a():\n{{provider.|"))["post"]
    assert (post.detail, post.documentation) == ("post(text)", "Posts a comment.")
    editor.send("mdsc.yaml", PROJECT["mdsc.yaml"] + "hosts: [claude]\n")
    assert {"id", "can"} < set(await editor.completions(AGENT, "{{host.|"))
    assert "hooks" in await editor.completions(AGENT, "@if host.can.|")


async def test_lenses_and_a_preview_that_follows_the_unsaved_text(editor):
    before = editor.folder.files()
    jira, github = await editor.lenses(CLOSE)
    assert jira.title == "jira/close.md: 71 bytes, 29 bytes left in op"
    assert github.title == "github/close.md: 52 bytes, 48 bytes left in op"
    assert [lens.title for lens in await editor.lenses("providers/_jira.mds")] == [jira.title]

    result = await editor.run(jira)
    preview = Path(unquote(urlparse(editor.client.shown_documents[0].uri).path))
    text = "Call the tool with it.\nSkip: it has no links\nUse 7 words.\nUse 5 words.\n"
    assert preview.read_text() == result["text"] == text
    await editor.show(CLOSE, PROJECT[CLOSE].replace('"it"', f'"{"x" * 40}"'))
    assert preview.read_text() == text.replace("with it", f"with {'x' * 40}")
    assert (await editor.lenses(CLOSE))[0].title.endswith("109 bytes, 9 bytes over op")

    assert editor.client.lens_refreshes  # The lens of the provider's module has changed too.

    await editor.show(CLOSE, "{{")
    assert (await editor.lenses(CLOSE))[0].title == "github/close.md: not built"
    with pytest.raises(JsonRpcException, match="not built"):
        await editor.run(jira)
    assert editor.folder.files() == before
    await editor.client.shutdown_session()
    editor.client.capabilities = None  # The session is over.
    assert not preview.parent.exists()


async def test_previews_go_when_the_editor_ends_the_server_unannounced(editor):
    await editor.run((await editor.lenses(CLOSE))[0])
    preview = Path(unquote(urlparse(editor.client.shown_documents[0].uri).path))
    assert preview.exists()
    editor.client.exit(None)
    editor.client.capabilities = None  # The session is over.
    await editor.until(lambda: not preview.parent.exists())


async def test_many_outputs_are_a_choice_and_also_code_actions(editor):
    editor.folder.write({"ops/open.mds": PROJECT[CLOSE]})
    titles = [lens.title.split(":")[0] for lens in await editor.lenses("providers/_jira.mds")]
    assert titles == ["close.md", "open.md"]
    *_, more = await editor.lenses(RULES)
    assert more.title == "3 more outputs"
    editor.client.feature("window/showMessageRequest")(lambda params: params.actions[0])
    assert (await editor.run(more))["text"] == "Be fair.\n"
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    params = types.CodeActionParams(editor.document(RULES), top, types.CodeActionContext([]))
    actions = await editor.ask("textDocument/codeAction", params)
    assert len(actions) == 6
    assert actions[0].title.startswith("Preview jira/close.md")


async def test_symbols(editor):
    editor.send("lib/_base.mds")
    params = types.DocumentSymbolParams(editor.document("lib/_base.mds"))
    symbols = await editor.ask("textDocument/documentSymbol", params)
    assert [
        (symbol.name, symbol.range.start.line, symbol.range.end.line) for symbol in symbols
    ] == [
        ("rules", 0, 0),
        ("steps", 1, 2),
    ]
    found = await editor.ask("workspace/symbol", types.WorkspaceSymbolParams("OST"))
    assert [editor.place(symbol.location.uri, symbol.location.range) for symbol in found] == [
        "providers/_github.mds:5 post",
        "providers/_jira.mds:1 post",
    ]


async def test_formatting_keeps_line_ends_and_leaves_broken_files(editor):
    untidy = '@define  f( a,b="😀" ) :\r\n{{a}}  {{b}}\r\n@end\r\n{{f(1)}}'
    tidy = '@define f(a, b = "😀"):\r\n{{a}}  {{b}}\r\n@end\r\n{{f(1)}}\r\n'
    assert await editor.formatted("agents/new.mds", untidy) == tidy
    assert await editor.formatted("agents/new.mds", f"\ufeff{untidy}") == f"\ufeff{tidy}"
    assert await editor.formatted("agents/new.mds", untidy + "{{") == untidy + "{{"
    assert await editor.formatted("agents/plain.md", untidy) == untidy


async def test_no_request_fails_while_a_file_is_typed(editor):
    text = (
        '---\nimports: [{path: ../lib/_rules.mds, as: r}]\nt: !mds "{{team}}"\n---\n'
        '@import { brief } from "../lib/_rules.mds"\n@define f(a):\n@for k, v in reasons:\n'
        "{{provider.post(a)}}\n@end\n@end\n@message {{t}}:\n{{f(r.brief())}}\n@end\n"
    )
    name = "ops/new.mds"
    for length in range(len(text) + 1):
        await editor.completions(name, f"{text[:length]}|")
        await editor.hover(name, f"{text[:length]}|")
        await editor.references(name, f"{text[:length]}|")
        await editor.lenses(name)
        await editor.ask(
            "textDocument/documentSymbol", types.DocumentSymbolParams(editor.document(name))
        )
        assert "internal" not in str(editor.client.diagnostics)
    beyond = types.Position(len(lines_of(text)) + 5, 99)
    assert (
        await editor.ask("textDocument/hover", types.HoverParams(editor.document(name), beyond))
        is None
    )

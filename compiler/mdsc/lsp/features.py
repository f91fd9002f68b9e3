"""The protocol's requests. Each finds its place in a build, and hands over to another module."""

import logging
from collections import defaultdict
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from mdsc.lsp import completion, hover, lenses, outline, rename
from mdsc.lsp.positions import Cursor, Positions
from mdsc.lsp.references import mention_at, names_in, references_at
from mdsc.lsp.server import Server

MOST_CHOICES = 50  # of outputs to preview
_START = types.Position(0, 0)

server = Server()


class _Request(NamedTuple):
    cursor: Cursor
    positions: Positions


class _Failure(JsonRpcException):
    """An answer that the editor shows to its user."""

    def __init__(self, message: str) -> None:
        super().__init__(message, types.LSPErrorCodes.RequestFailed.value)


def serve() -> None:
    """Answer on standard input and output until the editor says to stop, or goes away."""
    # Editors keep standard error in their logs, where a refusal should not look like a crash.
    log = logging.getLogger("pygls.protocol.json_rpc")
    log.setLevel(logging.ERROR)
    log.addFilter(lambda record: not (record.exc_info and record.exc_info[0] is _Failure))
    try:
        server.start_io()
    finally:
        server.previews.remove_all()


def _at(uri: str, position: types.Position = _START) -> _Request | None:
    """None for a file that is not open, or that is neither in a project nor a template."""
    server.files.refresh()
    file = server.files.file(uri)
    project = server.files.project_of(file) if file else None
    if not (file and project):
        return None
    positions = server.positions(project)
    return _Request(positions.cursor(file, position), positions)


def _look_at_disk() -> None:
    """An answer that leads to edits must not wait for the next poll."""
    if server.files.poll():
        server.schedule()


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    server.keep_polling()


@server.feature(types.SHUTDOWN)
def _shutdown(params: None) -> None:
    """Some editors kill the server as soon as it has answered this."""
    server.previews.remove_all()


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def _definition(params: types.DefinitionParams) -> list[types.Location] | None:
    request = _at(params.text_document.uri, params.position)
    if not request:
        return None
    if mention := mention_at(request.cursor):
        places = mention.declarations
    elif request.cursor.source.name.endswith((".yaml", ".yml")):  # A capability, or a `define:`.
        places = sorted(references_at(request.cursor).declarations)
    else:
        return None
    return list(map(request.positions.location, places))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def _references(params: types.ReferenceParams) -> list[types.Location] | None:
    request = _at(params.text_document.uri, params.position)
    if not request:
        return None
    places, declarations = references_at(request.cursor)
    if not params.context.include_declaration:
        places = [place for place in places if place not in declarations]
    return list(map(request.positions.location, places))


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(params: types.PrepareRenameParams) -> types.Range | None:
    request = _at(params.text_document.uri, params.position)
    if not request:
        return None
    try:
        word, _ = rename.renameable_at(request.cursor)
    except rename.Refusal as refusal:
        raise _Failure(str(refusal)) from None
    return request.positions.range(word)


@server.feature(types.TEXT_DOCUMENT_RENAME)
def _rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    _look_at_disk()
    request = _at(params.text_document.uri, params.position)
    if not request:
        return None
    try:
        places = rename.rename(request.cursor, params.new_name)
    except rename.Refusal as refusal:
        raise _Failure(str(refusal)) from None
    changes = defaultdict(list)
    for location in map(request.positions.location, places):
        changes[location.uri].append(types.TextEdit(location.range, params.new_name))
    return types.WorkspaceEdit(changes=dict(changes))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    request = _at(params.text_document.uri, params.position)
    names = names_in(request.cursor) if request else None
    mention = names.at(request.cursor.offset) if request and names else None
    if not (request and names and mention and (text := hover.describe(names, mention))):
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, text)
    return types.Hover(content, request.positions.span(mention.span))


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=completion.TRIGGERS)
)
def _completion(params: types.CompletionParams) -> list[types.CompletionItem] | None:
    request = _at(params.text_document.uri, params.position)
    return completion.complete(*request) if request else None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _symbols(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | None:
    request = _at(params.text_document.uri)
    names = names_in(request.cursor) if request else None
    return outline.document_symbols(names.syntax, request.positions) if request and names else None


@server.feature(types.WORKSPACE_SYMBOL)
def _workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    server.files.refresh()
    symbols = []
    for project in server.files.projects.values():
        symbols += outline.workspace_symbols(params.query, server.positions(project))
    return symbols


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    request, file = _at(params.text_document.uri), server.files.file(params.text_document.uri)
    if not (request and file):
        return None
    line_end = "\r\n" if "\r\n" in file.text else "\n"
    return outline.formatting(request.cursor.source, request.positions, line_end)


@server.feature(types.TEXT_DOCUMENT_CODE_LENS)
def _lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    request, file = _at(uri), server.files.file(uri)
    if not (request and file):
        return None
    found = lenses.lenses(request.cursor.project, request.cursor.source.name, uri)
    server.given_lenses[file] = found
    return found


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
def _actions(params: types.CodeActionParams) -> list[types.Command] | None:
    """The lenses again, for editors that have none. They are offered only on request."""
    uri, context = params.text_document.uri, params.context
    if context.only or context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return None
    request = _at(uri)
    if not request:
        return None
    commands = lenses.previews_of(request.cursor.project, request.cursor.source.name, uri)
    for command in commands:
        command.title = f"Preview {command.title}"
    return commands[:MOST_CHOICES]


@server.command(lenses.PREVIEW)
async def _preview(*arguments: Any) -> dict[str, str] | None:
    """Show an output as the unsaved text makes it. Without a path, the user chooses one."""
    match arguments:
        case (str(uri), str(path)):
            pass
        case (str(uri),):
            path = await _choose_output(uri)
        case _:
            raise _Failure(f"{lenses.PREVIEW} takes a source's URI, and perhaps an output's path.")
    request = _at(uri)
    if not (request and path):
        return None
    output = request.cursor.project.build.outputs.get(path)
    if output is None or output.failed:
        raise _Failure(f"{path} is not built, because of an error or an edit.")
    copy = server.previews.show(request.cursor.project, path).as_uri()
    try:  # Helix shows a document, though its capabilities do not say so.
        await server.window_show_document_async(types.ShowDocumentParams(copy, take_focus=True))
    except JsonRpcException:
        message = f"The preview of {path} is at {copy}"
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))
    return {"uri": copy, "text": output.text}


async def _choose_output(uri: str) -> str:
    """Empty if the user declines."""
    request = _at(uri)
    paths = lenses.outputs_of(request.cursor.project, request.cursor.source.name) if request else []
    if not paths:
        raise _Failure("No output is made from this file.")
    if len(paths) == 1:
        return paths[0]
    choices = [types.MessageActionItem(path) for path in paths[:MOST_CHOICES]]
    question = types.ShowMessageRequestParams(types.MessageType.Info, "Preview which?", choices)
    choice = await server.window_show_message_request_async(question)
    return choice.title if choice else ""

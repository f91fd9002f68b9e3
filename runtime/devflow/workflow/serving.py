"""Runs a check against a server that lives only as long as the check."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from devflow.workflow import logs, processes
from devflow.workflow.attempts import Attempt, needs_shell
from devflow.workflow.schema import PORT, Serve

LOOPBACK = "127.0.0.1"
URL_VARIABLE = "DEVFLOW_URL"

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 5

Check = Callable[[Mapping[str, str]], Attempt]  # It is given the environment to run in.


def with_server(serve: Serve, top: Path, check: Check) -> Attempt:
    if problem := needs_shell(serve.run):
        return Attempt("error", problem)
    try:
        port = _free_port()
    except OSError as error:
        reason = f"no port could be opened: {error.strerror}; a sandbox has to allow the network"
        return Attempt("error", reason)
    command = [word.replace(PORT, str(port)) for word in serve.run]
    environment = _environment(port)
    with ExitStack() as stack:
        try:
            server = stack.enter_context(processes.started(command, top, environment))
        except (OSError, ValueError) as error:
            reason = processes.why_not_started(command[0], top, error)
            return Attempt("error", f"the server {reason}")
        pipe = processes.Output(server.stdout, logs.LOG_BYTES)

        if problem := _wait_until_ready(server, serve, port):
            attempt = Attempt("error", problem)
        else:
            attempt = check(environment)
            if not _is_serving(server, port):
                attempt = attempt._replace(outcome="error", reason="the server died in the check")

    # The check comes last, as a record keeps the end.
    parts = {"server": logs.whole_lines(pipe.read()), "check": attempt.output}
    output = "".join(f"[{name}]\n{text.rstrip()}\n" for name, text in parts.items() if text)
    return attempt._replace(output=output)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port: int = probe.getsockname()[1]
    return port


def _environment(port: int) -> dict[str, str]:
    """Ours with the server's address, which no client may then send through a proxy."""
    environment = {**os.environ, URL_VARIABLE: f"http://{LOOPBACK}:{port}"}
    for name, other in (("no_proxy", "NO_PROXY"), ("NO_PROXY", "no_proxy")):
        direct = os.environ.get(name) or os.environ.get(other)
        if not direct:
            environment[name] = LOOPBACK
        elif direct != "*":  # A star means every host only if it stands alone.
            environment[name] = f"{direct},{LOOPBACK}"
    return environment


def _wait_until_ready(server: "subprocess.Popen[bytes]", serve: Serve, port: int) -> str:
    """Why the server did not get ready, or the empty string once it has."""
    deadline = time.monotonic() + serve.wait
    last = f"nothing answered on {LOOPBACK}"
    while (left := deadline - time.monotonic()) > 0:
        status = _status(port, serve.ready, left)
        if server.poll() is not None:  # Any answer came from some other program.
            return f"the server ended with exit code {server.returncode} before it was ready"
        if status is not None:
            if 200 <= status < 300:
                return ""
            last = f"{serve.ready} answered {status}"
        time.sleep(_POLL_SECONDS)
    return f"the server was not ready after {serve.wait:g} seconds: {last}"


def _status(port: int, path: str, timeout: float) -> int | None:
    """The status of a GET. Unlike urllib, this client knows nothing of proxies or redirects."""
    import http.client  # It loads `ssl` and `email`, for which a gate with no server need not pay.

    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=timeout)) as connection:
            connection.request("GET", path)
            return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return None


def _is_serving(server: "subprocess.Popen[bytes]", port: int) -> bool:
    """The port is tried too, since a launcher such as `npm` can outlive its server."""
    try:
        socket.create_connection((LOOPBACK, port), _CONNECT_SECONDS).close()
    except OSError:
        return False
    return server.poll() is None

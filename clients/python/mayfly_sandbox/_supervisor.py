"""What the blocking and the asyncio clients share: the options, and a new process for one that has died."""

from __future__ import annotations

import math
import os
import threading
import weakref
from concurrent.futures import Future
from typing import Any, Sequence

from ._connection import Connection, ToolStarter
from ._types import Limits, Network, Result, SandboxError, Tools
from ._wire import encode


def _limits_of(limits: Limits | None) -> dict[str, object]:
    return {name: None if value == math.inf else value for name, value in (limits or {}).items() if value is not None}


class _NoInput:
    """The default for `input`, which a snippet sees as undefined."""

    def __repr__(self) -> str:
        return "undefined"


NO_INPUT = _NoInput()


def run_params(source: str, run_input: object, limits: Limits | None) -> dict[str, object]:
    given = {} if run_input is NO_INPUT else {"input": encode(run_input)}
    return {"source": source, "limits": _limits_of(limits), **given}


class SessionHandle:
    """One session of one process. It is closed once nothing refers to it, and no run of it is under way."""

    def __init__(self, supervisor: Supervisor, connection: Connection, number: int) -> None:
        self._supervisor = supervisor  # the process ends once nothing refers to that
        self._connection = connection
        self._params: dict[str, object] = {"session": number}
        self._finalizer = weakref.finalize(self, connection.notify_soon, "closeSession", self._params)
        self._finalizer.atexit = False

    def submit(self, source: str, run_input: object, limits: Limits | None) -> Future[Result]:
        return self._connection.request("run", {**run_params(source, run_input, limits), **self._params}, self)

    def close(self) -> None:
        if self._finalizer.detach():
            self._connection.notify("closeSession", self._params)


class Supervisor:
    def __init__(
        self, start_tool: ToolStarter, *, modules: Sequence[str], cwd: str | os.PathLike[str], setup: str | None,
        tools: Tools, network: Network | None, limits: Limits | None, jitless: bool, command: str | None,
        allow_unconfined: bool,
    ) -> None:
        for name, tool in tools.items():
            if not callable(tool):
                raise TypeError(f"tools[{name!r}] must be callable")
        command = command or os.environ.get("MAYFLY_COMMAND") or "mayfly"
        program = os.path.abspath(command) if "/" in command else command
        self._arguments = [program, "sandbox", *(["--allow-unconfined"] if allow_unconfined else [])]
        self._params: dict[str, object] = {
            "modules": modules, "cwd": os.path.abspath(cwd), "tools": list(tools), "network": network or {},
            "limits": _limits_of(limits), "jitless": jitless,
            **({} if setup is None else {"setup": setup}),
        }
        self._start_tool = start_tool
        self._lock = threading.Lock()  # guards the rest
        self._process: tuple[Connection, Future[Any]] | None = None
        self._finalizer: weakref.finalize | None = None
        self._is_closed = False

    @property
    def pid(self) -> int | None:
        return self._process[0].pid if self._process else None

    def _start(self) -> tuple[Connection, Future[Any]]:
        connection = Connection(self._arguments, self._start_tool)
        if self._finalizer:
            self._finalizer.detach()
        self._finalizer = weakref.finalize(self, connection.kill)
        try:
            ready = connection.request("create", self._params)
        except BaseException:
            connection.close()
            raise
        ready.add_done_callback(lambda _: connection.kill() if ready.exception() else None)
        return connection, ready

    def connect(self) -> tuple[Connection, Future[Any]]:
        """A process, and a future that is done once it can be used."""
        with self._lock:
            if self._is_closed:
                raise SandboxError("closed", "The sandbox has been closed")
            if not self._process or self._process[0].pid is None:
                self._process = self._start()
            return self._process

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._process:
            self._process[0].close()

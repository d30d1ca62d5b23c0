"""The blocking client. Any number of threads may share a sandbox."""

from __future__ import annotations

import asyncio
import inspect
import os
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Callable, Sequence

from ._connection import Connection
from ._supervisor import NO_INPUT, SessionHandle, Supervisor, run_params
from ._types import Limits, Network, Result, Tools

TOOLS_AT_ONCE = 64


def _call(tool: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    result = tool(*arguments)
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _wait(run: Future[Result]) -> Result:
    try:
        return run.result()
    finally:
        run.cancel()  # after Ctrl-C


class Session:
    """One fork, whose runs take turns and keep their state. That lives and dies with one process."""

    def __init__(self, handle: SessionHandle) -> None:
        self._handle = handle

    def submit(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Future[Result]:
        return self._handle.submit(source, input, limits)

    def run(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Result:
        return _wait(self.submit(source, input=input, limits=limits))

    def close(self) -> None:
        self._handle.close()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Sandbox:
    """Runs each snippet in a fresh fork. Make one with Sandbox.create(). Its tools run on a pool of threads."""

    def __init__(self, supervisor: Supervisor, pool: ThreadPoolExecutor) -> None:
        self._supervisor = supervisor
        self._pool = pool

    @classmethod
    def create(
        cls, *, modules: Sequence[str] = (), cwd: str | os.PathLike[str] = ".", setup: str | None = None,
        tools: Tools | None = None, network: Network | None = None, limits: Limits | None = None, jitless: bool = False,
        command: str | None = None, allow_unconfined: bool = False,
    ) -> Sandbox:
        functions = dict(tools or {})
        pool = ThreadPoolExecutor(TOOLS_AT_ONCE, "mayfly-tool")
        supervisor = Supervisor(
            lambda name, arguments: pool.submit(_call, functions[name], arguments), modules=modules, cwd=cwd,
            setup=setup, tools=functions, network=network, limits=limits, jitless=jitless, command=command,
            allow_unconfined=allow_unconfined)
        sandbox = cls(supervisor, pool)
        try:
            sandbox._connect()
        except BaseException:
            sandbox.close()
            raise
        return sandbox

    @property
    def pid(self) -> int | None:
        """Of the process, or None between the death of one and the next run."""
        return self._supervisor.pid

    def _connect(self) -> Connection:
        connection, ready = self._supervisor.connect()
        ready.result()
        return connection

    def submit(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Future[Result]:
        """Starts a run, and does not wait for it. Cancelling the future aborts it."""
        return self._connect().request("run", run_params(source, input, limits), self)

    def run(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Result:
        """Raises SandboxError if the run fails."""
        return _wait(self.submit(source, input=input, limits=limits))

    def session(self) -> Session:
        connection = self._connect()
        number = connection.request("session", {}).result()["session"]
        return Session(SessionHandle(self._supervisor, connection, number))

    def close(self) -> None:
        """Ends the process. Runs that are under way fail."""
        self._supervisor.close()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

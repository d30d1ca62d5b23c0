"""The client for asyncio. Cancelling the task that awaits a run aborts the run."""

from __future__ import annotations

import asyncio
import inspect
import os
from concurrent.futures import Future
from typing import Any, Callable, Sequence

from ._connection import Connection
from ._supervisor import NO_INPUT, SessionHandle, Supervisor, run_params
from ._types import Limits, Network, Result, Tools


async def _call(tool: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """A plain function may block, so it gets a thread."""
    result = tool(*arguments) if inspect.iscoroutinefunction(tool) else await asyncio.to_thread(tool, *arguments)
    return await result if inspect.isawaitable(result) else result


class AsyncSession:
    """One fork, whose runs take turns and keep their state. That lives and dies with one process."""

    def __init__(self, handle: SessionHandle) -> None:
        self._handle = handle

    async def run(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Result:
        return await asyncio.wrap_future(self._handle.submit(source, input, limits))

    async def close(self) -> None:
        self._handle.close()

    async def __aenter__(self) -> AsyncSession:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncSandbox:
    """Runs each snippet in a fresh fork. Make one with AsyncSandbox.create(), in the loop that is to run its tools."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor

    @classmethod
    async def create(
        cls, *, modules: Sequence[str] = (), cwd: str | os.PathLike[str] = ".", setup: str | None = None,
        tools: Tools | None = None, network: Network | None = None, limits: Limits | None = None, jitless: bool = False,
        command: str | None = None, allow_unconfined: bool = False,
    ) -> AsyncSandbox:
        functions = dict(tools or {})
        loop = asyncio.get_running_loop()
        supervisor = Supervisor(
            lambda name, arguments: asyncio.run_coroutine_threadsafe(_call(functions[name], arguments), loop),
            modules=modules, cwd=cwd, setup=setup, tools=functions, network=network, limits=limits, jitless=jitless,
            command=command, allow_unconfined=allow_unconfined)
        sandbox = cls(supervisor)
        try:
            await sandbox._connect()
        except BaseException:
            supervisor.close()
            raise
        return sandbox

    @property
    def pid(self) -> int | None:
        """Of the process, or None between the death of one and the next run."""
        return self._supervisor.pid

    async def _connect(self) -> Connection:
        connection, ready = self._supervisor.connect()
        if not ready.done():
            await asyncio.wrap_future(ready)
        ready.result()
        return connection

    async def run(self, source: str, *, input: object = NO_INPUT, limits: Limits | None = None) -> Result:
        """Raises SandboxError if the run fails."""
        params = run_params(source, input, limits)
        run: Future[Result] = (await self._connect()).request("run", params)
        return await asyncio.wrap_future(run)

    async def session(self) -> AsyncSession:
        connection = await self._connect()
        result = await asyncio.wrap_future(connection.request("session", {}))
        return AsyncSession(SessionHandle(self._supervisor, connection, result["session"]))

    async def close(self) -> None:
        """Ends the process. Runs that are under way fail."""
        await asyncio.to_thread(self._supervisor.close)

    async def __aenter__(self) -> AsyncSandbox:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

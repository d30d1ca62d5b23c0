"""One `mayfly sandbox` process: requests to it, and its calls of tools. It is not trusted to send what it should.

Any thread may make requests. A thread of the connection's own reads what comes back, and settles their futures.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import re
import subprocess
import threading
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from typing import Any, Callable, Sequence

from ._types import FailureCode, Result, SandboxError
from ._wire import TAG, decode, decode_integer, encode

LONGEST_LINE = 256 * 1024 * 1024
STDERR_KEPT = 2000
RUN_FAILED, WRONG_STATE, NOT_FOUND, INVALID_PARAMS = 1, 2, 3, -32602
# The rest of the environment, which may hold secrets, stays out of the process.
PASSED_VARIABLES = r"PATH|TZ|TZDIR|LANG|LC_\w+|LD_LIBRARY_PATH|NODE_EXTRA_CA_CERTS|MAYFLY_GC_\w+|[AT]SAN_OPTIONS"

ToolStarter = Callable[[str, Sequence[Any]], "Future[Any]"]


def _error_of(error: dict[str, Any]) -> Exception:
    code, message = error["code"], error["message"]
    if code == RUN_FAILED:
        return SandboxError(error["data"]["code"], message, error["data"])
    if code in (INVALID_PARAMS, NOT_FOUND):
        return ValueError(message)
    return SandboxError("closed" if code == WRONG_STATE else "crashed", message)


def _tool_error(error: BaseException) -> dict[str, object]:
    """Its traceback and its other attributes are the host's own business."""
    code = getattr(error, "code", None)
    data: dict[str, object] = {"name": type(error).__name__}
    if isinstance(code, (str, int)):
        data["code"] = code
    try:
        message = str(error)
    except Exception:
        message = "The tool has failed"
    return {"code": RUN_FAILED, "message": message, "data": data}


def _line_of(**message: object) -> bytes:
    line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":"), allow_nan=False).encode() + b"\n"
    if len(line) > LONGEST_LINE:
        raise ValueError("A message to the sandbox may have at most 256 MiB")
    return line


def _settle(future: Future[Any], outcome: object) -> None:
    with contextlib.suppress(InvalidStateError):  # it has been cancelled
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome)


class Connection:
    def __init__(self, arguments: Sequence[str], start_tool: ToolStarter) -> None:
        environment = {name: value for name, value in os.environ.items() if re.fullmatch(PASSED_VARIABLES, name)}
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that Ctrl-C reaches only the host. It ends when its input does.
            self._process = subprocess.Popen(
                arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True)
        except OSError as error:
            advice = "Install Mayfly, or set the command option."
            raise SandboxError("crashed", f"Cannot start '{arguments[0]}': {error.strerror}. {advice}") from error
        self._owner = os.getpid()
        self._start_tool = start_tool
        self._ids = itertools.count(1)
        self._stderr = b""
        self._write_lock = threading.Lock()
        self._deputy = ThreadPoolExecutor(1, "mayfly-sandbox-writer")
        self._lock = threading.Lock()  # guards the next two
        self._pending: dict[int, tuple[Future[Any], object]] = {}
        self._ending: tuple[FailureCode, str] | None = None
        self._reader = threading.Thread(target=self._read, name="mayfly-sandbox", daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int | None:
        """None once it has ended."""
        return None if self._ending else self._process.pid

    def request(self, method: str, params: dict[str, object], asker: object = None) -> Future[Any]:
        """Cancelling the future of a run aborts that. `asker` is kept alive until the response."""
        if os.getpid() != self._owner:
            raise SandboxError("closed", "The sandbox stayed in the parent of fork(); create one in each process")
        request_id = next(self._ids)
        line = _line_of(id=request_id, method=method, params=params)
        future: Future[Any] = Future()
        if method != "run":
            future.set_running_or_notify_cancel()  # so that it cannot be cancelled: many may be waiting for it
        with self._lock:
            if self._ending:
                raise SandboxError(*self._ending)
            self._pending[request_id] = future, asker
        self._write(line)
        future.add_done_callback(lambda done: self.notify("abort", {"run": request_id}) if done.cancelled() else None)
        return future

    def notify(self, method: str, params: dict[str, object]) -> None:
        if os.getpid() == self._owner:
            self._write(_line_of(method=method, params=params))

    def notify_soon(self, method: str, params: dict[str, object]) -> None:
        """For a finalizer, which may interrupt a thread that is writing."""
        if not self._ending:
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                threading.Thread(target=self.notify, args=(method, params), daemon=True).start()

    def kill(self) -> None:
        """Fails what is under way, and does not wait."""
        self._end("closed", "The sandbox has been closed")

    def close(self) -> None:
        self.kill()
        if threading.current_thread() is not self._reader:
            self._reader.join()

    def _write(self, line: bytes) -> None:
        """A process that has died is reported when its output ends."""
        assert self._process.stdin
        if threading.current_thread() is self._reader:
            # The process may be waiting for this thread to read before it reads any more itself.
            with contextlib.suppress(RuntimeError):  # the interpreter is exiting
                self._deputy.submit(self._write, line)
            return
        with self._write_lock, contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _end(self, code: FailureCode, message: str) -> None:
        with self._lock:
            ending = self._ending = self._ending or (code, message)
            pending, self._pending = self._pending, {}
        self._process.kill()
        for future, _ in pending.values():
            _settle(future, SandboxError(*ending))

    def _keep_stderr(self) -> None:
        assert self._process.stderr
        while text := os.read(self._process.stderr.fileno(), STDERR_KEPT):
            self._stderr = (self._stderr + text)[-STDERR_KEPT:]

    def _read(self) -> None:
        assert self._process.stdout
        listener = threading.Thread(target=self._keep_stderr, name="mayfly-sandbox-stderr", daemon=True)
        listener.start()
        try:
            for line in self._process.stdout:
                if line.endswith(b"\n"):
                    self._receive(json.loads(line, parse_int=decode_integer), TAG.encode() in line)
        except Exception as error:
            self._end("crashed", f"The sandbox's process has sent what cannot be read: {error!r}")
        status = self._process.wait()
        listener.join()
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        said = self._stderr.decode(errors="replace").strip()
        self._end("crashed", f"The sandbox's process {how}{said and ': '}{said}")
        self._deputy.shutdown(wait=False)
        with self._write_lock, contextlib.suppress(OSError), self._process:
            pass  # which closes its pipes

    def _receive(self, message: dict[str, Any], has_tags: bool) -> None:
        if message.get("method") == "tool":
            self._call_tool(message["id"], message["params"], has_tags)
            return
        if message["id"] is None:  # there is no telling which request will never be answered
            self._end("crashed", f"The sandbox's process has dropped a request: {message['error']['message']}")
            return
        result = message.get("result", {})
        outcome: object = _error_of(message["error"]) if "error" in message else result
        if "output" in result:
            try:
                outcome = Result(decode(result.get("value")) if has_tags else result.get("value"), result["output"])
            except Exception as error:
                details = {"name": "DataCloneError", "output": result["output"]}
                outcome = SandboxError("threw", f"The value cannot be read: {error!r}", details)
        with self._lock:
            future, _asker = self._pending.pop(message["id"], (None, None))
        if future:
            _settle(future, outcome)

    def _call_tool(self, call_id: object, call: dict[str, Any], has_tags: bool) -> None:
        def answer(finished: Future[Any]) -> None:
            try:
                line = _line_of(id=call_id, result=encode(finished.result()))
            except BaseException as error:
                line = _line_of(id=call_id, error=_tool_error(error))
            self._write(line)

        run, _ = self._pending.get(call["run"], (None, None))
        if not run or run.cancelled():
            return
        try:
            running = self._start_tool(call["name"], decode(call["arguments"]) if has_tags else call["arguments"])
        except Exception as error:
            running = Future()
            running.set_exception(error)
        running.add_done_callback(answer)

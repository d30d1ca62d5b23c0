"""What goes into a run, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Literal, Mapping, Sequence, TypedDict

FailureCode = Literal["threw", "syntax", "memory", "cpu", "timeout", "output", "denied", "aborted", "closed", "crashed"]
Tools = Mapping[str, Callable[..., Any]]


class Limits(TypedDict, total=False):
    """Each is above 0, and may be math.inf."""

    memoryMb: float
    cpuMs: float
    timeoutMs: float
    outputKb: float
    setupMs: float
    runs: float
    sessions: float
    totalMemoryMb: float


class Network(TypedDict, total=False):
    """What fetch() may reach."""

    origins: Sequence[str]
    public: bool


@dataclass(frozen=True)
class Result:
    """The value of a snippet's last expression, and all that its console printed."""

    value: Any
    output: str


class SandboxError(Exception):
    """A run that has failed. Its name, message, stack and error_code are those of what the snippet threw."""

    def __init__(self, code: FailureCode, message: str, details: Mapping[str, Any] | None = None) -> None:
        details = details or {}
        super().__init__(code, message, dict(details))
        self.code = code
        self.message = message
        self.name = details.get("name", "Error")
        self.stack = details.get("stack", f"{self.name}: {message}")
        self.error_code = details.get("errorCode")
        self.output = details.get("output", "")

    def __str__(self) -> str:
        return self.message

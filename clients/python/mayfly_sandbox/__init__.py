"""Runs untrusted JavaScript and TypeScript snippets, each in a fresh fork inside a confined process."""

from ._asyncio import AsyncSandbox, AsyncSession
from ._blocking import Sandbox, Session
from ._types import FailureCode, Limits, Network, Result, SandboxError, Tools

__all__ = [
    "AsyncSandbox", "AsyncSession", "FailureCode", "Limits", "Network", "Result", "Sandbox", "SandboxError", "Session",
    "Tools",
]

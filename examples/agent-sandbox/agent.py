"""The same loop as agent.js, from Python. Usage: python3 agent.py"""

import json
from pathlib import Path
from typing import Any

from mayfly_sandbox import Sandbox, SandboxError, Tools

HERE = Path(__file__).parent
ORDERS = [
    {"id": 1, "customer": "Ada", "cents": 1200, "status": "paid"},
    {"id": 2, "customer": "Grace", "cents": 800, "status": "paid"},
    {"id": 3, "customer": "Ada", "cents": 300, "status": "paid"},
    {"id": 4, "customer": "Alan", "cents": 950, "status": "open"},
]


def list_orders(wanted: Any) -> object:
    return [order for order in ORDERS if order["status"] == wanted["status"]]


def refund(order_id: object) -> None:
    raise PermissionError(f"A person must approve the refund of order {order_id}")


tools: Tools = {"listOrders": list_orders, "refund": refund}
with Sandbox.create(modules=["lodash"], cwd=HERE, tools=tools, limits={"memoryMb": 32, "cpuMs": 300}) as sandbox:
    session = sandbox.session()
    for source in json.loads((HERE / "turns.json").read_text()):
        try:
            result = session.run(source)
            value = "" if result.value is None else json.dumps(result.value, separators=(",", ":"))
            print(f"ok: {result.output}{value}".strip())
        except SandboxError as error:
            print(f"{error.code}: {error.output}{error.message}")

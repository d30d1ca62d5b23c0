"""Values as the protocol carries them. What JSON cannot hold becomes {"$mayfly": TYPE, "value": ...}."""

from __future__ import annotations

import base64
import dataclasses
import math
import struct
from datetime import datetime, timedelta, timezone
from typing import Any, Callable, Mapping

TAG = "$mayfly"
LARGEST_EXACT_INTEGER = 2**53
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
BYTES = ("ArrayBuffer", "DataView", "Uint8Array", "Uint8ClampedArray")
NUMBER_FORMATS = {
    "Int8Array": "b", "Int16Array": "h", "Uint16Array": "H", "Int32Array": "i", "Uint32Array": "I", "Float16Array": "e",
    "Float32Array": "f", "Float64Array": "d", "BigInt64Array": "q", "BigUint64Array": "Q",
}


def _tagged(kind: str, value: object) -> dict[str, object]:
    return {TAG: kind, "value": value}


def _encode_float(value: float) -> object:
    if math.isnan(value):
        return _tagged("number", "NaN")
    return _tagged("number", "Infinity" if value > 0 else "-Infinity") if math.isinf(value) else value


def _encode_container(value: Any, part: Callable[[object], object]) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, (list, tuple)):
        return [part(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return _tagged("Set", [part(item) for item in value])
    if not isinstance(value, Mapping):
        raise TypeError(f"A {type(value).__name__} cannot be sent to the sandbox")
    has_names = all(isinstance(key, str) for key in value)
    if has_names and TAG not in value:
        return {key: part(item) for key, item in value.items()}
    return _tagged("object" if has_names else "Map", [[part(key), part(item)] for key, item in value.items()])


def encode(value: object, ancestors: tuple[int, ...] = ()) -> object:
    """Gives something for json.dumps(), or raises TypeError."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else _tagged("bigint", hex(value))
    if isinstance(value, float):
        return _encode_float(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return _tagged("Uint8Array", base64.b64encode(bytes(value)).decode())
    if isinstance(value, datetime):
        return _tagged("Date", (value.astimezone(timezone.utc) - EPOCH) // timedelta(milliseconds=1))
    if id(value) in ancestors:
        return _tagged("cycle", ancestors.index(id(value)))
    return _encode_container(value, lambda part: encode(part, (*ancestors, id(value))))


def _decode_leaf(kind: str, value: Any) -> object:
    if kind == "undefined" or (kind == "Date" and value is None):
        return None
    if kind == "number":
        return float(value)
    if kind == "bigint":
        return int(value, 16)
    if kind == "Date":
        return EPOCH + timedelta(milliseconds=value)
    if kind == "RegExp":
        return f"/{value[0]}/{value[1]}"
    if kind == "Error":
        return dict(zip(("name", "message", "stack"), value))
    if kind in BYTES:
        return base64.b64decode(value)
    return [number for (number,) in struct.iter_unpack(f"<{NUMBER_FORMATS[kind]}", base64.b64decode(value))]


def _is_scalar(json: object) -> bool:
    return not isinstance(json, (list, dict)) or (
        isinstance(json, dict) and json.get(TAG) in ("undefined", "number", "bigint", "Date"))


def _are_distinct_keys(keys: list[Any]) -> bool:
    """Python has no list as a key, and takes True for 1, and both null and undefined for None."""
    return all(map(_is_scalar, keys)) and len({decode(key) for key in keys}) == len(keys)


def _untag(json: list[Any] | dict[str, Any]) -> tuple[str, Any]:
    if isinstance(json, list):
        return "array", json
    return (json[TAG], json.get("value")) if TAG in json else ("object", json.items())


def decode(json: Any, ancestors: tuple[object, ...] = ()) -> Any:
    """The other end is not trusted: whatever it has sent, this gives data or raises an exception."""
    if not isinstance(json, (list, dict)):
        return json
    kind, value = _untag(json)
    if kind == "cycle":
        return ancestors[value]
    if kind == "Set" and _are_distinct_keys(value):
        return {decode(item) for item in value}
    if kind == "object" or (kind == "Map" and _are_distinct_keys([key for key, _ in value])):
        members: dict[object, object] = {}
        inner = (*ancestors, members)
        members.update((decode(key), decode(item, inner)) for key, item in value)
        return members
    if kind not in ("array", "Set", "Map"):
        return _decode_leaf(kind, value)
    items: list[object] = []
    around = (*ancestors, items)
    for item in value:
        items.append(tuple(decode(part, around) for part in item) if kind == "Map" else decode(item, around))
    return items

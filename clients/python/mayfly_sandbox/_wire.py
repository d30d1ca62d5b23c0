"""Values as the protocol carries them. What JSON cannot hold becomes {"$mayfly": TYPE, "value": ...}."""

from __future__ import annotations

import base64
import dataclasses
import math
import re
import struct
from datetime import MAXYEAR, MINYEAR, datetime, timedelta, timezone
from typing import Any, Mapping

TAG = "$mayfly"
LARGEST_EXACT_INTEGER = 2**53
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
CALENDAR_CYCLE = timedelta(days=146_097)  # 400 years, after which the dates repeat
MOST_UNSENT_ITEMS = 2**24
SCALARS = ("plain", "undefined", "number", "bigint", "Date")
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


def _contents(value: Any) -> Any:
    """A dataclass as a dict, and anything else as it is."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value


class _Encoder:
    def __init__(self) -> None:
        self._met: dict[int, object] = {}  # by id(), which stays an object's own for as long as that is held here
        self._numbers: dict[int, int] = {}  # of those that are met more than once

    def whole(self, value: object) -> object:
        self._find_shared(value)
        root = self._part(value)
        shared = [self._container(self._met[key]) for key in self._numbers]
        return _tagged("graph", [root, shared]) if shared else root

    def _find_shared(self, value: object) -> None:
        if value is None or isinstance(value, (str, int, float)):
            return
        if id(value) in self._met:
            self._numbers.setdefault(id(value), len(self._numbers))
            return
        contents = _contents(value)
        # Whether two equal tuples are one object is Python's own choice, and means nothing.
        if isinstance(contents, (list, set, Mapping)):
            self._met[id(value)] = value
        if isinstance(contents, Mapping):
            contents = [*contents.keys(), *contents.values()]
        for part in contents if isinstance(contents, (list, tuple, set, frozenset)) else ():
            self._find_shared(part)

    def _part(self, value: object) -> object:
        if value is None or isinstance(value, (bool, str)):
            return value
        if isinstance(value, int):
            return value if abs(value) <= LARGEST_EXACT_INTEGER else _tagged("bigint", hex(value))
        if isinstance(value, float):
            return _encode_float(value)
        if isinstance(value, (bytes, bytearray, memoryview)):
            return _tagged("Uint8Array", base64.b64encode(bytes(value)).decode())
        if isinstance(value, datetime):
            moment = value.astimezone() if value.utcoffset() is None else value
            return _tagged("Date", (moment - EPOCH) // timedelta(milliseconds=1))
        return _tagged("ref", self._numbers[id(value)]) if id(value) in self._numbers else self._container(value)

    def _container(self, given: object) -> object:
        value = _contents(given)
        if isinstance(value, (list, tuple)):
            return [self._part(item) for item in value]
        if isinstance(value, (set, frozenset)):
            return _tagged("Set", [self._part(item) for item in value])
        if not isinstance(value, Mapping):
            raise TypeError(f"A {type(value).__name__} cannot be sent to the sandbox")
        has_names = all(isinstance(key, str) for key in value)
        if has_names and TAG not in value:
            return {key: self._part(item) for key, item in value.items()}
        pairs = [[self._part(key), self._part(item)] for key, item in value.items()]
        return _tagged("object" if has_names else "Map", pairs)


def encode(value: object) -> object:
    """Gives something for json.dumps(), or raises TypeError."""
    return _Encoder().whole(value)


def _decode_date(milliseconds: int) -> datetime | str:
    """One outside Python's years becomes the text that toISOString() gives."""
    cycles, rest = divmod(milliseconds, CALENDAR_CYCLE // timedelta(milliseconds=1))
    like = EPOCH + timedelta(milliseconds=rest)
    year = like.year + 400 * cycles
    if MINYEAR <= year <= MAXYEAR:
        return like.replace(year=year)
    return f"{'0000' if year == 0 else format(year, '+07')}-{like:%m-%dT%H:%M:%S}.{like.microsecond // 1000:03}Z"


def _decode_bytes(kind: str, data: bytes) -> object:
    return data if kind in BYTES else [number for (number,) in struct.iter_unpack(f"<{NUMBER_FORMATS[kind]}", data)]


def _decode_leaf(kind: str, value: Any) -> object:
    if kind == "undefined" or (kind == "Date" and value is None):
        return None
    if kind == "number":
        return float(value)
    if kind == "bigint":
        return int(value, 16)
    if kind == "Date":
        return _decode_date(value)
    if kind == "RegExp":
        return f"/{value[0]}/{value[1]}"
    return _decode_bytes(kind, base64.b64decode(value))


def _untag(json: object) -> tuple[str, Any]:
    if isinstance(json, dict):
        return (json[TAG], json.get("value")) if TAG in json else ("object", json.items())
    return "list" if isinstance(json, list) else "plain", json


class _Decoder:
    def __init__(self, shared: list[Any]) -> None:
        self._shared = shared
        self._made: dict[int, Any] = {}  # by their numbers
        self._unfilled: list[tuple[Any, Any]] = []  # filled last, so that a long chain of them takes no stack
        self._spare = MOST_UNSENT_ITEMS

    def whole(self, json: Any) -> Any:
        value = self._part(json)
        for container, contents in self._unfilled:
            self._fill(container, contents)
        return value

    def _part(self, json: Any) -> Any:
        if not isinstance(json, (list, dict)):
            return json
        container = self._container_for(json)
        return self._leaf(json) if container is None else self._fill(container, json)

    def _leaf(self, json: Any) -> Any:
        kind, value = _untag(json)
        if kind == "ref":
            return self._follow(value)
        if kind == "boxed":
            return self._part(value)
        if kind != "view":
            return _decode_leaf(kind, value)
        kind, buffer, start, size = self._part(value)
        self._spend(size // 8)
        return _decode_bytes(kind, buffer[start:start + size])

    def _follow(self, number: int) -> Any:
        if number not in self._made:
            json = self._shared[number]
            container = self._container_for(json)
            if container is not None:
                self._unfilled.append((container, json))
            self._made[number] = self._leaf(json) if container is None else container
        return self._made[number]

    def _spend(self, count: int) -> None:
        """Holes and views take memory here that they did not take in the sandbox, or in the message."""
        self._spare -= abs(count)
        if self._spare < 0:
            raise ValueError("its arrays have too many holes, or its views too many bytes in common")

    def _is_scalar(self, json: Any) -> bool:
        kind, value = _untag(json)
        return (_untag(self._shared[value])[0] if kind == "ref" else kind) in SCALARS

    def _are_distinct_keys(self, keys: list[Any]) -> bool:
        """Python has no list as a key, and takes True for 1, and both null and undefined for None."""
        return all(map(self._is_scalar, keys)) and len(set(map(self._part, keys))) == len(keys)

    def _container_for(self, json: Any) -> Any:
        """What its parts are to be put in, or None if it has none."""
        kind, value = _untag(json)
        if kind == "Set":
            return set() if self._are_distinct_keys(value) else []
        if kind == "Map":
            return {} if self._are_distinct_keys([key for key, _ in value]) else []
        return [] if kind in ("list", "Array") else {} if kind in ("object", "Error") else None

    def _fill(self, made: Any, json: Any) -> Any:
        kind, value = _untag(json)
        if kind == "Array":
            length, pairs = value
            self._spend(max(length - len(pairs), 0))
            made.extend([None] * length)
            for key, item in pairs:
                if re.fullmatch("0|[1-9][0-9]{0,9}", key) and int(key) < length:
                    made[int(key)] = self._part(item)
        elif kind == "Error":
            made.update(zip(("name", "message", "stack", "cause"), map(self._part, value)))
        else:
            is_pairs = kind in ("object", "Map")
            parts = ((self._part(key), self._part(item)) for key, item in value) if is_pairs else map(self._part, value)
            (made.extend if isinstance(made, list) else made.update)(parts)
        return made


def decode(json: Any) -> Any:
    """The other end is not trusted: whatever it has sent, this gives data or raises an exception."""
    kind, value = _untag(json)
    root, shared = value if kind == "graph" else (json, [])
    return _Decoder(shared).whole(root)


def decode_integer(text: str) -> float:
    """For json.loads(). JavaScript pads a large Number with zeros, which as an int would be another number."""
    number = float(text)
    return int(number) if abs(number) <= LARGEST_EXACT_INTEGER else number

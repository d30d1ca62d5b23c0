"""Builds the package, as PEP 517 asks. With setuptools, pip would need an index even to install from a folder."""

from __future__ import annotations

import base64
import hashlib
import io
import re
import tarfile
import zipfile
from pathlib import Path

PACKAGE = "mayfly_sandbox"
ROOT = Path(__file__).parent


def _field(name: str) -> str:
    """A string of pyproject.toml. Python has a parser for TOML only from 3.11."""
    return str(re.findall(rf'^{name} = (?:{{ text = )?"(.*)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[0])


def _metadata() -> bytes:
    names = {"Name": "name", "Version": "version", "Summary": "description", "License": "license",
             "Requires-Python": "requires-python"}
    head = "".join(f"{header}: {_field(name)}\n" for header, name in names.items())
    readme = (ROOT / "README.md").read_text()
    return f"Metadata-Version: 2.1\n{head}Description-Content-Type: text/markdown\n\n{readme}".encode()


def _read(*patterns: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    stem = f"{PACKAGE}-{_field('version')}"
    files = _read(f"{PACKAGE}/*.py", f"{PACKAGE}/py.typed")
    files[f"{stem}.dist-info/METADATA"] = _metadata()
    files[f"{stem}.dist-info/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    records = "".join(_record(name, content) for name, content in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{records}{stem}.dist-info/RECORD,,\n".encode()
    wheel_name = f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"{PACKAGE}-{_field('version')}"
    files = _read(f"{PACKAGE}/*.py", f"{PACKAGE}/py.typed", "README.md", "build_backend.py", "pyproject.toml")
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for name, content in {**files, "PKG-INFO": _metadata()}.items():
            entry = tarfile.TarInfo(f"{stem}/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return f"{stem}.tar.gz"

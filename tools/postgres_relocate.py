"""Copies the PostgreSQL server out of its environment, for a user who cannot reach that."""

import os
import re
import shutil
import subprocess
from pathlib import Path


def relocate(prefix: Path, target: Path) -> None:
    """Makes `target` a world-readable installation with `initdb`, `pg_ctl` and `postgres`."""
    programs = [prefix / "bin" / name for name in ("initdb", "pg_ctl", "postgres")]
    modules = [path for path in prefix.glob("lib/*.so") if not path.name.startswith("lib")]
    for file in {*programs, *modules, *_libraries(prefix, programs + modules)}:
        copy = target / file.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    shutil.copytree(prefix / "share", target / "share", ignore_dangling_symlinks=True)

    for program in programs:
        _replace_prefix(target / "bin" / program.name, bytes(prefix), bytes(target))
    for path in [target, *target.rglob("*")]:
        path.chmod(0o755)


def _libraries(prefix: Path, binaries: list[Path]) -> set[Path]:
    listing = subprocess.check_output(["ldd", *binaries], text=True)
    paths = {Path(os.path.normpath(path)) for path in re.findall(r"=> (.+) \(0x", listing)}
    return {path for path in paths if path.is_relative_to(prefix)}


def _replace_prefix(binary: Path, old: bytes, new: bytes) -> None:
    """Rewrites compiled-in paths in place. conda pads them to 255 bytes, so there is room."""

    def rewrite(string: re.Match[bytes]) -> bytes:
        return string[0].rstrip(b"\0").replace(old, new).ljust(len(string[0]), b"\0")

    binary.write_bytes(re.sub(re.escape(old) + b"[^\0]*\0+", rewrite, binary.read_bytes()))

"""Runs clang-tidy on src/, skipping each file that has already passed with the same inputs."""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import ENVS, ROOT

BUILD = ROOT / "build"
CLANG_TIDY = ENVS / "build/bin/clang-tidy"

# The flags are g++'s. Clang does not know them all, and compiler warnings are the build's job.
CLANG_FLAGS = ["-w", "-Qunused-arguments"]


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=BUILD, text=True).strip()


def compile_commands() -> dict[Path, list[str]]:
    """Each source's compiler and flags, without its input and output."""
    commands = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        commands[Path(entry["file"])] = words[: words.index("-o")]
    return commands


@functools.cache
def toolchain_flags(compiler: str) -> list[str]:
    """Points clang at the C and C++ libraries that `compiler` uses."""
    libgcc = Path(output_of(compiler, "-print-libgcc-file-name")).resolve()
    sysroot = Path(output_of(compiler, "-print-sysroot")).resolve()
    return [
        f"--target={output_of(compiler, '-dumpmachine')}",
        f"--gcc-install-dir={libgcc.parent}",
        f"--sysroot={sysroot}",
    ]


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def linter_identity() -> list[str]:
    version = output_of(CLANG_TIDY, "--version").splitlines()
    configs = [ROOT / ".clang-tidy", *sorted(ROOT.glob("src/**/.clang-tidy")), Path(__file__)]
    return [line for line in version if "version" in line] + [file_digest(c) for c in configs]


def cache_key(source: Path, command: list[str]) -> str | None:
    """A hash of all that decides the verdict, or None if the source does not preprocess.

    It covers whole files, since preprocessing would drop NOLINT comments and macro names.
    """
    scan = subprocess.run([*command, "-M", source], cwd=BUILD, capture_output=True, text=True)
    if scan.returncode != 0:
        return None
    _target, *inputs = shlex.split(scan.stdout.replace("\\\n", " "))
    digests = [file_digest(BUILD / name) for name in inputs]
    text = "\n".join([*linter_identity(), *command, str(source), *digests])
    return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()


def check(source: Path, command: list[str] | None, cache: Path) -> bool:
    name = os.path.relpath(source, ROOT)
    if command is None:
        print(f"{name}: no target in CMakeLists.txt compiles this file", flush=True)
        return False
    key = cache_key(source, command)
    if key and (cache / key).exists():
        return True
    compiler, *flags = command
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", source, "--", *flags, *toolchain_flags(compiler), *CLANG_FLAGS],
        cwd=BUILD,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode != 0:
        print(f"clang-tidy {name}: failed\n{result.stdout}", flush=True)
        return False
    print(f"clang-tidy {name}: ok", flush=True)
    if key:
        (cache / key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("files", type=Path, nargs="*", help="default: every .cc file in src/")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)

    sources = [file.resolve() for file in args.files] or sorted(ROOT.glob("src/**/*.cc"))
    commands = compile_commands()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda file: check(file, commands.get(file), args.cache), sources))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} files pass")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

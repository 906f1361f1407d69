"""Developer tools shared by `./dev`, the tests and the benchmark."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVS = ROOT / ".envs"

"""The jobs. Each module here is a suite: it has a `JOBS` that maps names to job makers."""

import importlib
import pkgutil
from collections.abc import Callable

from bench.dataset import Dataset
from bench.job import Job

# A maker loads the data that its job needs, so a job that is not chosen costs nothing.
Jobs = dict[str, Callable[[Dataset], Job]]


def all_jobs() -> Jobs:
    jobs: Jobs = {}
    for suite in pkgutil.iter_modules(__path__):
        jobs |= importlib.import_module(f"{__name__}.{suite.name}").JOBS
    return jobs

"""A delta of 100 rows must cost the same on a larger table, and after a long history."""

import time
from contextlib import ExitStack

import psycopg

from bench.delta.replica import TIMESTAMP, TRIGGER, Replica
from bench.delta.tables import copies_of_narrow
from bench.job import Lab, Verdict
from bench.targets import time_within

CHANGES = 100
TARGET = 1.25
ROUNDS_PER_REPEAT = 5
DELTAS = {"trigger": TRIGGER, "timestamp": TIMESTAMP}


def measure(lab: Lab) -> list[Verdict]:
    rows = max(lab.data.rows // 10, CHANGES)
    cases = {"base": rows, "large": 10 * rows, "aged": rows}
    sizes = {f"{kind}_{case}": size for kind in DELTAS for case, size in cases.items()}
    with copies_of_narrow(lab.data, sizes, stamped=True):
        replicas = {
            f"{kind}_{case}": Replica(lab, f"{kind}_{case}", delta)
            for kind, delta in DELTAS.items()
            for case in cases
        }
        for replica in replicas.values():
            replica.spile("run")
        _age(lab, [replicas[f"{kind}_aged"] for kind in DELTAS])

        times: dict[str, list[float]] = {table: [] for table in replicas}
        for _ in range(ROUNDS_PER_REPEAT * lab.repeat):
            for table, replica in replicas.items():
                lab.data.server.psql(_update(table, CHANGES, step=sizes[table] // CHANGES))
                times[table].append(replica.time_run(CHANGES))
        for replica in replicas.values():
            replica.check_replay()

    comparisons = {
        "large": f"on {cases['large']:,} rows against {rows:,}",
        "aged": f"after {lab.requests:,} requests against none",
    }
    return [
        time_within(
            TARGET, f"by {kind}, {words}", min(times[f"{kind}_{case}"]), min(times[f"{kind}_base"])
        )
        for kind in DELTAS
        for case, words in comparisons.items()
    ]


def _update(table: str, count: int, step: int = 1) -> str:
    """Always the same rows, so that the look-back window holds as many in every case."""
    return f"""
        update {table} set partkey = partkey + 1, changed = localtimestamp
        where id = any (array(select 1 + {step} * generate_series(0, {count - 1})))"""


def _age(lab: Lab, replicas: list[Replica]) -> None:
    """Gives each replica its history: one change, and the next once that is published."""
    with ExitStack() as stack:
        connection = stack.enter_context(psycopg.connect(lab.data.server.url, autocommit=True))
        for replica in replicas:
            stack.enter_context(replica.following("1ms"))
        for request in range(2, lab.requests + 1):
            for replica in replicas:
                connection.execute(_update(replica.table, 1))
            deadline = time.monotonic() + 60
            while not all(replica.published(request) for replica in replicas):
                if time.monotonic() > deadline:
                    raise SystemExit(f"request {request} was never published")
                time.sleep(0.001)

"""The time from a commit to its request file, in a continuous run under steady writes."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg

from bench.delta.replica import TRIGGER, Replica
from bench.delta.tables import copies_of_narrow
from bench.job import Lab, Verdict

RATE = 1000
SECONDS = 20
WRITES = RATE * SECONDS
TARGET = 2


def measure(lab: Lab) -> list[Verdict]:
    rows = lab.data.rows
    with copies_of_narrow(lab.data, {"followed": rows}):
        replica = Replica(lab, "followed", TRIGGER)
        replica.spile("run")
        with replica.following("1s"), ThreadPoolExecutor(1) as pool:
            writer = pool.submit(_write, lab.data.server.url, rows)
            published = _watch(replica)
            committed = writer.result()
        delivered = replica.query("select partkey, _request from data where _op = 'U'")
        replica.expect_rows(len(delivered), WRITES)
        replica.check_replay()
    delays = [published[request] - committed[write] for write, request in delivered]
    percentile = statistics.quantiles(delays, n=100)[-1]
    rate = WRITES / (committed[-1] - committed[0])
    return [
        Verdict(
            f"commit to request file at {rate:,.0f} writes/s, 99th percentile",
            f"{percentile:.2f} s",
            f"≤ {TARGET} s",
            percentile <= TARGET and rate >= 0.95 * RATE,
        )
    ]


def _write(url: str, rows: int) -> list[float]:
    """Returns when each write committed. A write leaves its number in `partkey`."""
    committed = []
    with psycopg.connect(url, autocommit=True) as connection:
        start = time.monotonic()
        for write in range(WRITES):
            time.sleep(max(0, start + write / RATE - time.monotonic()))
            row = 1 + write * 7919 % rows
            connection.execute("update followed set partkey = %s where id = %s", (write, row))
            committed.append(time.monotonic())
    return committed


def _watch(replica: Replica) -> dict[int, float]:
    """Returns when each delta's request file appeared, once they hold all the writes."""
    published: dict[int, float] = {}
    number, delivered = 2, 0
    deadline = time.monotonic() + 5 * SECONDS
    while delivered < WRITES:
        if request := replica.published(number):
            published[number] = time.monotonic()
            delivered += request["LinesTransferred"]
            number += 1
        elif time.monotonic() > deadline:
            raise SystemExit(f"only {delivered:,} of {WRITES:,} writes were published")
        else:
            time.sleep(0.005)
    return published

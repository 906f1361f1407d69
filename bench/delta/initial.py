"""An initial load against a full load of the same table."""

import shutil

from bench.delta.replica import TIMESTAMP, TRIGGER, Delta, Replica
from bench.delta.tables import copies_of_narrow
from bench.job import Lab, Verdict
from bench.targets import time_within

TARGET = 1.15
DELTAS: list[Delta] = [{"type": "full"}, TRIGGER, TIMESTAMP, {"type": "date", "column": "shipdate"}]


def measure(lab: Lab) -> list[Verdict]:
    times: dict[str, list[float]] = {delta["type"]: [] for delta in DELTAS}
    with copies_of_narrow(lab.data, {"loaded": 3 * lab.data.rows}, stamped=True):
        source = lab.data.current_contents("loaded")
        for _ in range(lab.repeat):
            for delta in DELTAS:
                replica = Replica(lab, "loaded", delta)
                times[delta["type"]].append(replica.time_run(source.rows))
                replica.check_load(source)
                replica.spile("deactivate", "loaded")
                shutil.rmtree(replica.folder)
    full = min(times.pop("full"))
    return [
        time_within(TARGET, f"by {kind}, against a full load", min(seconds), full)
        for kind, seconds in times.items()
    ]

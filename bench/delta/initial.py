"""An initial load against a full load of the same table."""

import shutil

from bench.delta.replica import TIMESTAMP, TRIGGER, Delta, Replica
from bench.delta.tables import copies_of_narrow
from bench.job import Lab, Verdict
from bench.targets import time_within

TARGET = 1.15
DELTAS: dict[str, Delta] = {
    "full": {"type": "full"},
    "trigger": TRIGGER,
    "an indexed timestamp": TIMESTAMP,
    "an indexed date": {"type": "date", "column": "changed"},
    "a date with no index": {"type": "date", "column": "shipdate"},
}


def measure(lab: Lab) -> list[Verdict]:
    times: dict[str, list[float]] = {name: [] for name in DELTAS}
    with copies_of_narrow(lab.data, {"loaded": 3 * lab.data.rows}, stamped=True):
        source = lab.data.current_contents("loaded")
        for _ in range(lab.repeat):
            for name, delta in DELTAS.items():
                replica = Replica(lab, "loaded", delta)
                times[name].append(replica.time_run(source.rows))
                replica.check_load(source)
                replica.spile("deactivate", "loaded")
                shutil.rmtree(replica.folder)
    full = min(times.pop("full"))
    return [
        time_within(TARGET, f"by {kind}, against a full load", min(seconds), full)
        for kind, seconds in times.items()
    ]

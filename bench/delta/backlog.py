"""How fast a large backlog leaves the shadow table, purge included."""

import subprocess
from functools import partial

from bench.delta.replica import TRIGGER, Replica
from bench.delta.tables import copies_of_narrow
from bench.job import Lab, Verdict
from bench.stopwatch import timed

TARGET = 250_000


def measure(lab: Lab) -> list[Verdict]:
    server, tenth = lab.data.server, lab.data.rows // 10
    changes = 10 * tenth
    drains, copies = [], []
    with copies_of_narrow(lab.data, {"backlog": 3 * changes}):
        replica = Replica(lab, "backlog", TRIGGER)
        replica.spile("run")
        shadow = replica.spile("status")["extractors"][0]["shadow"]["table"]
        copy = [*server.psql_command(), "--command", f"copy {shadow} to stdout"]
        run_copy = partial(subprocess.run, copy, stdout=subprocess.DEVNULL, check=True)
        for turn in range(lab.repeat):
            server.psql(_changes(first=1 + turn * tenth, tenth=tenth))
            # The first reader sets the rows' hint bits. Neither timing should pay for the other.
            run_copy()
            copies.append(timed(run_copy, sync=None).wall)
            drains.append(replica.time_run(changes))
            if left := int(server.psql(f"select count(*) from {shadow}")):
                lab.differences.append(f"{left:,} changes were not purged")
            server.psql(f"vacuum {shadow}")
        replica.check_replay()
    drain, floor = min(drains), min(copies)
    rate = changes / drain
    return [
        Verdict(f"changes/s, of {changes:,}", f"{rate:,.0f}", f"≥ {TARGET:,}", rate >= TARGET),
        Verdict(f"time against psql's COPY of them ({floor:.2f} s)", f"{drain / floor:.2f}×"),
    ]


def _changes(first: int, tenth: int) -> str:
    """Eight tenths updates, then one of deletes, whose rows are inserted again under new keys."""
    return f"""
        update backlog set quantity = quantity + 1, shipmode = 'RAIL'
        where id >= {first} and id < {first + 8 * tenth};
        create temporary table moved as
        select * from backlog where id >= {first} and id < {first + tenth};
        delete from backlog where id >= {first} and id < {first + tenth};
        update moved set id = id + {30 * tenth};
        insert into backlog table moved;
        checkpoint;"""

"""What the trigger on pgbench_accounts costs `pgbench -N`, which runs with its defaults."""

import dataclasses
import statistics
import subprocess

from bench.dataset import Dataset
from bench.delta.replica import TRIGGER, Replica
from bench.job import Lab, Verdict
from tools.postgres import PREFIX, Postgres

TARGET = 0.15
SECONDS = 1
ROUNDS_PER_REPEAT = 3

# Each case has a database of its own. Spile's is the server's default one.
BARE, SPILE, PLAIN = DATABASES = ("bare", "postgres", "plain")

PLAIN_TRIGGER = """
    create table log (id bigserial, op text, changed_at timestamptz default now(), image json);
    create function log() returns trigger language plpgsql as $$ begin
        insert into log (op, image) values (tg_op, row_to_json(coalesce(new, old)));
        return null;
    end $$;
    create trigger log after insert or update or delete on pgbench_accounts
    for each row execute function log()"""


def measure(lab: Lab) -> list[Verdict]:
    verdicts = []
    for fsync in ("on", "off"):
        folder = lab.folder / f"fsync-{fsync}"
        with Postgres({"autovacuum": "off", "fsync": fsync}, data=folder / "postgres") as server:
            data = Dataset(server, folder, lab.data.rows)
            rates = _rates(dataclasses.replace(lab, data=data, folder=folder))
        cost, plain = (_cost(rates[database], rates[BARE]) for database in (SPILE, PLAIN))
        name = (
            f"cost with fsync {fsync} (of {statistics.median(rates[BARE]):,.0f} transactions/s; "
            f"a row_to_json trigger costs {plain:.1%})"
        )
        target = f"≤ {TARGET:.0%}" if fsync == "on" else ""
        verdicts.append(Verdict(name, f"{cost:.1%}", target, cost <= TARGET))
    return verdicts


def _cost(rates: list[float], bare: list[float]) -> float:
    """The share of the throughput that is lost, in the median round."""
    return 1 - statistics.median(rate / base for rate, base in zip(rates, bare, strict=True))


def _rates(lab: Lab) -> dict[str, list[float]]:
    """Each database's transactions per second, in many short rounds, as the machine drifts."""
    server = lab.data.server
    server.psql(f"create database {BARE}; create database {PLAIN}")
    for database in DATABASES:
        _pgbench(server, database, "--initialize")
    server.psql(PLAIN_TRIGGER, database=PLAIN)
    replica = Replica(lab, "pgbench_accounts", TRIGGER)
    replica.spile("run")
    server.psql("checkpoint")

    rates: dict[str, list[float]] = {database: [] for database in DATABASES}
    for database in DATABASES:  # The first write to each page logs all of it.
        _pgbench(server, database, "-N", f"--time={SECONDS}")
    for turn in range(ROUNDS_PER_REPEAT * lab.repeat):
        first = turn % len(DATABASES)
        for database in DATABASES[first:] + DATABASES[:first]:
            output = _pgbench(server, database, "-N", f"--time={SECONDS}")
            rates[database].append(float(output.partition("tps = ")[2].split()[0]))
    replica.spile("run")
    replica.check_replay("aid")
    return rates


def _pgbench(server: Postgres, database: str, *options: str) -> str:
    login = ["--host=127.0.0.1", f"--port={server.port}", "--username=postgres"]
    command = [str(PREFIX / "bin/pgbench"), *login, *options, database]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout

"""The delta suite: PostgreSQL to Parquet on local disk."""

from bench.delta import backlog, initial, latency, overhead, small
from bench.job import Study

STUDIES: dict[str, Study] = {
    "delta-backlog": backlog.measure,
    "delta-latency": latency.measure,
    "delta-pgbench": overhead.measure,
    "delta-small": small.measure,
    "delta-initial": initial.measure,
}

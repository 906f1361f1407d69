"""The kinds of target that a job can set for spile."""

from bench.job import MB, Result, Target, Verdict


def ratio_within(factor: float, measure: str, ratio: float) -> Verdict:
    return Verdict(measure, f"{ratio:.2f}×", f"≤ {factor:g}×", ratio <= factor)


def time_within(factor: float, measure: str, seconds: float, base: float) -> Verdict:
    return ratio_within(factor, f"{measure} ({seconds:.3f} s, {base:.3f} s)", seconds / base)


def faster_by(factor: float) -> Target:
    def judge(spile: Result, peer: Result | None) -> Verdict | None:
        if peer is None:
            return None
        ratio = peer.times.wall / spile.times.wall
        measure = f"speed against {peer.contestant.name}"
        return Verdict(measure, f"{ratio:.2f}×", f"≥ {factor:g}×", ratio >= factor)

    return judge


def size_within(factor: float, name: str, size: int) -> Target:
    def judge(spile: Result, _peer: Result | None) -> Verdict:
        measure = f"size against {name} ({size / MB:.1f} MB)"
        return ratio_within(factor, measure, spile.output_size / size)

    return judge


def no_larger(spile: Result, peer: Result | None) -> Verdict | None:
    return size_within(1, peer.contestant.name, peer.output_size)(spile, peer) if peer else None


def done_within(seconds: float) -> Target:
    def judge(spile: Result, _peer: Result | None) -> Verdict:
        wall = spile.times.wall
        return Verdict("wall time", f"{wall:.3f} s", f"≤ {seconds:g} s", wall <= seconds)

    return judge


def bounded_memory(spile: Result, _peer: Result | None) -> Verdict:
    peak, limit = spile.peak_memory / MB, 256
    return Verdict("peak memory", f"{peak:.0f} MB", f"≤ {limit} MB", peak <= limit)

"""Times rivals in turn on one card, so that all of them meet the same clocks and temperature."""

import math
import statistics
from collections.abc import Callable, Mapping

import torch

Work = Callable[[], object]
QUEUEING_CYCLES = 1_000_000  # About half a millisecond, in which the host can queue any one call.


def seconds_per_call(work: Work, calls: int, queued: bool) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    if queued:
        torch.cuda._sleep((calls + 1) * QUEUEING_CYCLES)
    work()  # Keeps the card busy while the first timed call is queued.
    start.record()
    for _ in range(calls):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / calls


def race(
    rivals: Mapping[str, Work], rounds: int = 7, burst: float = 0.004, queued: bool = False
) -> dict[str, float]:
    """Each rival's median seconds a call, over rounds of about `burst` seconds of calls each.

    The order moves on by one each round, since a rival inherits the power draw of the one before.
    With `queued` the card waits until the host is ahead, so that short calls are not timed by it.
    """
    names = list(rivals)
    calls = {name: math.ceil(burst / seconds_per_call(rivals[name], 1, queued)) for name in names}
    samples: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(seconds_per_call(rivals[name], calls[name], queued))
    return {name: statistics.median(times) for name, times in samples.items()}

"""Times rivals in turn on one card, so that all of them meet the same clocks and temperature."""

import math
import statistics
from collections.abc import Callable, Mapping

import torch

Work = Callable[[], object]


def seconds_per_call(work: Work, calls: int) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    work()  # Keeps the card busy while the first timed call is queued.
    start.record()
    for _ in range(calls):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1000 / calls


def race(rivals: Mapping[str, Work], rounds: int = 7, burst: float = 0.004) -> dict[str, float]:
    """Each rival's median seconds a call, over rounds of about `burst` seconds of calls each.

    The order moves on by one each round, since a rival inherits the power draw of the one before.
    """
    names = list(rivals)
    calls = {name: math.ceil(burst / seconds_per_call(rivals[name], 1)) for name in names}
    samples: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(seconds_per_call(rivals[name], calls[name]))
    return {name: statistics.median(times) for name, times in samples.items()}

"""Timing things side by side, and printing the outcome."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

Case = TypeVar("Case")

ROUND = 20


def timed(action: Callable[[Case], object]) -> Callable[[Case], float]:
    def seconds(case: Case) -> float:
        started = time.perf_counter()
        action(case)
        return time.perf_counter() - started

    return seconds


def interleaved(
    sides: Mapping[str, Callable[[Case], float]], cases: Sequence[Case], size: int = ROUND
) -> dict[str, list[float]]:
    """Gives every side every case, in rounds of `size`, so that other work on the machine slows them all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    order = list(sides)
    for start in range(0, len(cases), size):
        for name in order:
            seconds[name].extend(map(sides[name], cases[start : start + size]))
        order.reverse()
    return seconds


def show(what: str, figure: str) -> None:
    print(f"  {what:<58} {figure}", flush=True)


def at_least(what: str, value: float, target: float, unit: str = "×") -> None:
    show(what, f"{value:.3g}{unit} ({'meets' if value >= target else 'MISSES'} the target of at least {target}{unit})")


def at_most(what: str, value: float, target: float, unit: str = "×") -> None:
    show(what, f"{value:.3g}{unit} ({'meets' if value <= target else 'MISSES'} the target of at most {target}{unit})")

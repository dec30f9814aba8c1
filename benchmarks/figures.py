"""Turns paired rounds into figures, and figures into Markdown tables."""

import math
import statistics
from collections.abc import Iterable, Sequence


def ratio(tops: Iterable[float], bottoms: Sequence[float], digits: int = 2) -> str:
    """The median of the rounds' ratios, and the range that holds the middle half of them."""
    low, middle, high = statistics.quantiles(
        [top / bottom for top, bottom in zip(tops, bottoms, strict=True)], n=4, method="inclusive"
    )
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def median_with_interval(measured: Iterable[float]) -> str:
    """Of independent ratios, with the 95% confidence interval that the sign test gives."""
    ratios = sorted(measured)
    rank = max(0, round(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios))) - 1)
    return f"{statistics.median(ratios):.3f} ({ratios[rank]:.3f} to {ratios[-1 - rank]:.3f})"


def milliseconds(seconds: Iterable[float]) -> str:
    return f"{statistics.median(seconds) * 1000:.2f}"


def less(rounds: Sequence[float], baseline: Sequence[float]) -> list[float]:
    return [each - base for each, base in zip(rounds, baseline, strict=True)]


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(heading) + " |\n" + "|---" * len(heading) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)

"""The chart in docs/benchmarks.md: recall and search time, as two panels of bars."""

from collections.abc import Mapping

WIDTH, ROW, TOP = 760, 30, 44
LABELS_END, PANEL, LONGEST_BAR = 160, 295, 215
OURS, OTHERS, INK = "#2563eb", "#9ca3af", "#111827"


def panel(left: int, title: str, values: list[float], full: float, style: str) -> list[str]:
    shapes = [f'<text x="{left}" y="26" font-weight="bold">{title}</text>']
    for row, value in enumerate(values):
        top, length = TOP + row * ROW, LONGEST_BAR * value / full
        shapes += [
            f'<rect x="{left}" y="{top}" width="{length:.1f}" height="20" fill="{OTHERS if row else OURS}"/>',
            f'<text x="{left + length + 6:.1f}" y="{top + 15}">{style.format(value)}</text>',
        ]
    return shapes


def draw(recall: Mapping[str, float], seconds: Mapping[str, float]) -> str:
    """The first system is ours."""
    height, milliseconds = TOP + ROW * len(recall) + 6, [seconds[name] * 1000 for name in recall]
    names = [
        f'<text x="{LABELS_END - 10}" y="{TOP + row * ROW + 15}" text-anchor="end">{name}</text>'
        for row, name in enumerate(recall)
    ]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"',
        f'     font-family="sans-serif" font-size="14" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        *names,
        *panel(LABELS_END, "LoCoMo recall@10 (higher is better)", list(recall.values()), 1, "{:.3f}"),
        *panel(
            LABELS_END + PANEL, "Median search time (lower is better)", milliseconds, max(milliseconds), "{:.1f} ms"
        ),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"

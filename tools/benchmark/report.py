"""Results as Markdown tables, and as a chart."""

import resource
from html import escape

from benchmark.model import Result, Timing


def seconds(value: float) -> str:
    return f"{value * 1000:.1f} ms" if value < 0.1 else f"{value:.2f} s" if value < 10 else f"{value:.1f} s"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x" if ratio < 3 else f"{ratio:.1f}x" if ratio < 100 else f"{ratio:.0f}x"


def megabytes(size: int) -> str:
    return f"{size / 2**20:.0f} MB" if size >= 2**20 else f"{size / 2**10:.1f} KB"


def timing(run: Timing) -> str:
    # A child's peak starts at its parent's size, which hides any that is smaller.
    hidden = run.peak_bytes <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return f"{seconds(run.seconds)}, {'≤' if hidden else ''}{megabytes(run.peak_bytes)}"


def cells(result: Result) -> dict[str, str]:
    row = {
        "case": result.case.name,
        "input": megabytes(result.input_bytes),
        "plain copy": seconds(result.copy_seconds),
        "hseq": timing(result.hseq),
    }
    if result.codec_seconds is not None:
        share = result.codec_seconds / result.hseq.seconds
        row |= {"codec alone": seconds(result.codec_seconds), "codec / hseq": f"{share:.0%}"}
    for rival, run in result.rivals.items():
        row |= {rival.label: timing(run), f"{rival.label} / hseq": times(result.ratio(rival))}
    return row


def tables(results: list[Result]) -> str:
    """One for each group. A program's cell is its time and its peak resident memory."""
    lines = []
    for group in dict.fromkeys(result.case.group for result in results):
        rows = [cells(result) for result in results if result.case.group == group]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        table = [columns, ["---"] + ["--:"] * (len(columns) - 1)]
        table += [[row.get(column, "") for column in columns] for row in rows]
        lines += [f"| {' | '.join(row)} |" for row in table] + [""]
    return "\n".join(lines)


COLOURS = {"hseq": "#d9480f", "DuckDB": "#4c6ef5", "Hadoop": "#868e96"}
WIDTH, LEFT, LONGEST, BAR, GAP = 760, 84, 560, 17, 32


def chart(results: list[Result], scale: float) -> str:
    """A bar for each program in each titled case, all on one linear axis."""
    shown = [result for result in results if result.case.title]
    if not shown:
        raise SystemExit("the chart shows the headline cases, and none was run")
    slowest = max(run.seconds for result in shown for run in [result.hseq, *result.rivals.values()])
    shapes = ['<text x="12" y="22" fill="#495057">Whole-process time; shorter is better</text>']
    y = 24
    for result in shown:
        y += GAP
        title = result.case.title.format(*(f"{input.count(scale) / 1e6:g}M" for input in result.case.inputs))
        shapes.append(f'<text x="12" y="{y - 7}" font-weight="600">{escape(title)}</text>')
        bars = [(result.hseq.seconds, "hseq", "")]
        bars += [(run.seconds, r.label, f" ({times(result.ratio(r))})") for r, run in result.rivals.items()]
        for value, label, ratio in sorted(bars):
            width = max(1.0, LONGEST * value / slowest)
            shapes += [
                f'<text x="{LEFT - 8}" y="{y + 11}" text-anchor="end">{label}</text>',
                f'<rect x="{LEFT}" y="{y}" width="{width:.1f}" height="{BAR - 4}" fill="{COLOURS[label]}"/>',
                f'<text x="{LEFT + width + 6:.1f}" y="{y + 11}">{seconds(value)}{ratio}</text>',
            ]
            y += BAR
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 12}" '
            'font-family="system-ui, sans-serif" font-size="13" fill="#212529">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *shapes,
            "</svg>\n",
        ]
    )

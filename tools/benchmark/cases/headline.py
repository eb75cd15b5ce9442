"""The main jobs and commands, and the examples beside the built-in jobs that they mirror."""

from dataclasses import replace

from benchmark import inputs
from benchmark.model import HADOOP, Case, Check, CodecWork, Rival


def table(index: int, delimiter: str, **columns: str) -> str:
    types = ", ".join(f"'{name}': '{type}'" for name, type in columns.items())
    return f"read_csv('{{{index}}}', delim='{delimiter}', auto_detect=false, columns={{{{ {types} }}}})"


def duckdb(query: str, delimiter: str) -> Rival:
    """It writes the job's lines to one file, in the order that the job gives each part."""
    copy = f"COPY ({query}) TO '{{out}}' (FORMAT csv, DELIMITER '{delimiter}', HEADER false)"
    return Rival("DuckDB", "duckdb", copy, check=Check.LINES)


READINGS = table(0, " ", year="INT", degrees="INT")
NAMES = table(0, ",", name="TEXT", number="INT")
CUSTOMERS = table(0, ",", id="BIGINT", name="TEXT", phone="TEXT")
ORDERS = table(1, ",", id="BIGINT", ref="TEXT", price="TEXT", day="TEXT")

# Two reducers keep both of Hadoop's cores busy to the end, where three would leave one idle.
SORT = Case(
    "headline/sort",
    "run sort {0} {out} --reducers 3",
    [inputs.EVENTS],
    Check.RECORDS,
    title="Total sort, {0} records of 100 bytes",
)
MAX_TEMP = Case(
    "headline/max-temp",
    "run max-temp {0} {out} --reducers 2",
    [inputs.TEMPERATURES],
    Check.BYTES,
    [HADOOP, duckdb(f"SELECT year, max(degrees) FROM {READINGS} GROUP BY year ORDER BY year", r"\t")],
    title="Maximum per key, {0} lines",
)
MAX_TEMP_SEQ = Case(
    "headline/max-temp-seq",
    MAX_TEMP.command,
    [inputs.INT_PAIRS],
    Check.BYTES,
    title="Maximum per key, {0} records of a SequenceFile",
)
SECONDARY_SORT = Case(
    "headline/secondary-sort",
    "run secondary-sort {0} {out} --reducers 2",
    [inputs.NAMES],
    Check.BYTES,
    [HADOOP, duckdb(f"SELECT * FROM {NAMES} ORDER BY name, number", r"\t")],
    title="Secondary sort, {0} lines",
)
JOIN = Case(
    "headline/join",
    "run join {0} {1} {out} --reducers 2 --key-type long",
    [inputs.CUSTOMERS, inputs.ORDERS],
    Check.LINES,
    [HADOOP, duckdb(f"SELECT * FROM {CUSTOMERS} c JOIN {ORDERS} o USING (id) ORDER BY id", ",")],
    title="Reduce-side join, {0} with {1} rows",
)
JOBS = [SORT, MAX_TEMP, MAX_TEMP_SEQ, SECONDARY_SORT, JOIN]

CASES = [
    *JOBS,
    Case("headline/text-ints", "text {0}", [inputs.INT_PAIRS], Check.PRINTED, title="text, {0} int pairs"),
    Case(
        "headline/text-snappy",
        "text {0}",
        [inputs.SNAPPY_LOGS],
        Check.PRINTED,
        title="text, {0} Snappy log lines",
        codec=CodecWork.READING,
    ),
    Case(
        "headline/text-default",
        "text {0}",
        [inputs.DEFAULT_LOGS],
        Check.PRINTED,
        title="text, {0} zlib log lines",
        codec=CodecWork.READING,
    ),
    Case("headline/count", "count {0}", [inputs.INT_PAIRS], Check.PRINTED, title="count, {0} int pairs"),
    replace(SORT, name="headline/sort-64M", flags="--memory 64M", title=""),
    Case("headline/text-par-lst", "text {0}", [inputs.PAR_LST], Check.PRINTED),
]

EXAMPLES = [
    replace(
        case,
        name=f"examples/{name}",
        rivals=[Rival("example", name, f"{paths} {{out}} --reducers 2")],
        title="",
    )
    for name, case, paths in [
        ("max_temp", MAX_TEMP, "{0}"),
        ("secondary_sort", SECONDARY_SORT, "{0}"),
        ("join", JOIN, "{0} {1}"),
    ]
]

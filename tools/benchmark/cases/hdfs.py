"""Inputs and outputs on a cluster of tools/cluster, whose daemons share the machine's cores."""

from dataclasses import replace

from benchmark import inputs
from benchmark.cases.headline import SORT
from benchmark.cases.wide import COMMANDS, RANDOM
from benchmark.inputs import Input
from benchmark.model import Case, Check

SMALL_FILES = Input("two-thousand-seqs", "logs", 200_000, files=2000)

CASES = [
    # Both only copy the bytes of a text file, large enough for the JVM to reach its steady state.
    Case(
        "hdfs/read",
        "text {0}",
        [Input("many-logs.txt", "log-lines", 20_000_000)],
        Check.PRINTED,
        on_hdfs=True,
    ),
    Case("hdfs/count", "count {0}", [inputs.EVENTS], Check.PRINTED, on_hdfs=True),
    Case("hdfs/text-par-lst", "text {0}", [inputs.PAR_LST], Check.PRINTED, on_hdfs=True),
    Case("hdfs/small-files", "text {0}/*", [SMALL_FILES], Check.PRINTED, on_hdfs=True),
    replace(SORT, name="hdfs/sort", title="", on_hdfs=True),
    *(
        replace(COMMANDS[name], name=f"hdfs/{name}", on_hdfs=True)
        for name in ["cat-raw", "verify", "diff", "get"]
    ),
    replace(COMMANDS["merge"], name="hdfs/convert", inputs=RANDOM, on_hdfs=True),
    replace(COMMANDS["pack"], name="hdfs/pack", inputs=[SMALL_FILES], on_hdfs=True),
]

"""The library's entry points, in library.rs, beside the same work on Hadoop's Java API."""

from dataclasses import replace

from benchmark.cases.wide import MAP_FILE, keyed
from benchmark.inputs import EVENTS, Input
from benchmark.model import HADOOP, LIBRARY, Case, Check, CodecWork, Rival

LOG_LINES = Input("logs.txt", "log-lines", 1_000_000)


def case(work: str, inputs: list[Input], check: Check, twin: str = "") -> Case:
    """The twin is Library.java, unless a verb of tools/hadoop does just that work."""
    paths = "{0}" if check == Check.PRINTED else "{0} {out}"
    rival = Rival(HADOOP.label, HADOOP.program, f"{twin or f'library {work}'} {paths}")
    return Case(f"library/{work}", f"{work} {paths}", inputs, check, [rival], program=LIBRARY)


READ_TYPED = case("read-typed", [EVENTS], Check.PRINTED)
WRITE_TYPED = case("write-typed", [EVENTS], Check.RECORDS, "convert")
WRITE_STREAM = case("write-stream", [LOG_LINES], Check.TEXT, "compress")

CASES = [
    case("read-raw", [EVENTS], Check.PRINTED),
    case("read-owned", [EVENTS], Check.PRINTED),
    READ_TYPED,
    case("read-splits", [EVENTS], Check.PRINTED),
    case("write-raw", [EVENTS], Check.RECORDS),
    WRITE_TYPED,
    case("write-map-file", keyed("sorted-keys"), Check.RECORDS, "convert --to mapfile"),
    # Each seek would fill a large buffer.
    case("get-scattered", MAP_FILE, Check.PRINTED, "library get-scattered -D io.file.buffer.size=4096"),
    case("get-in-order", MAP_FILE, Check.PRINTED),
    replace(WRITE_STREAM, extension=".gz", codec=CodecWork.WRITING),
    replace(READ_TYPED, name="library/hdfs/read-typed", on_hdfs=True),
    replace(WRITE_TYPED, name="library/hdfs/write-typed", on_hdfs=True),
]

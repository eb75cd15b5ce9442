"""What a case is, and what timing it gives."""

from dataclasses import dataclass, field
from enum import Enum, auto

from benchmark.inputs import Input


class Check(Enum):
    """What two programs' outputs must share."""

    STATUS = auto()  # only success: the command prints no data
    PRINTED = auto()  # the bytes of standard output
    BYTES = auto()  # the names and bytes of the output files
    LINES = auto()  # the lines of the output files, in any order
    RECORDS = auto()  # the keys in order, and the records in any order, as Hadoop reads them
    TEXT = auto()  # the output's content, as Hadoop decompresses it


class CodecWork(Enum):
    """What a case has its codec do, which library.rs then times alone on the same bytes."""

    READING = "codec-reading"  # of the first input
    WRITING = "codec-writing"  # of hseq's output


@dataclass(frozen=True)
class Rival:
    """A program to time. In `command`, {0}, {1}... are the inputs and {out} is the output."""

    label: str
    program: str  # hseq, hadoop, duckdb or the name of an example
    command: str | None = None  # default: the case's
    flags: str = ""
    check: Check | None = None  # default: the case's
    share: float = 1  # of the case's input; the ratio is then of time per record


HADOOP = Rival("Hadoop", "hadoop")
LIBRARY = "library_bench"
"""The program of library.rs."""


@dataclass(frozen=True)
class Case:
    name: str
    command: str
    inputs: list[Input]
    check: Check
    rivals: list[Rival] = field(default_factory=lambda: [HADOOP])
    flags: str = ""  # for hseq alone
    title: str = ""  # puts the case in the chart; {0}, {1}... are the inputs' records
    factor: int = 1  # multiplies the scale
    on_hdfs: bool = False
    program: str = "hseq"  # or the name of an example
    extension: str = ""  # of the output
    codec: CodecWork | None = None

    @property
    def group(self) -> str:
        return self.name.split("/")[0]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int


@dataclass
class Result:
    case: Case
    input_bytes: int
    copy_seconds: float
    hseq: Timing
    codec_seconds: float | None = None
    rivals: dict[Rival, Timing] = field(default_factory=dict)

    def ratio(self, rival: Rival) -> float:
        return self.rivals[rival].seconds / rival.share / self.hseq.seconds

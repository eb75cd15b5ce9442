"""Seeded inputs, which Generator.java writes once for each scale."""

import os
import shutil
import subprocess
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from support.hadoop import HADOOP, ROOT

WORK = Path(os.environ.get("HSEQ_TOOLS_DIR", ROOT / "target" / "tools")).resolve() / "bench"
HSEQ = ROOT / os.environ.get("HSEQ", "target/release/hseq")
GENERATOR = ROOT / "tools/oracle/src/main/java/hseq/bench/Generator.java"


@dataclass(frozen=True)
class Input:
    """The counts are those of scale 1."""

    name: str
    kind: str
    records: int
    flags: str = ""
    distinct: int = 100_000
    files: int = 0
    scales: bool = True

    def count(self, scale: float) -> int:
        return self._scaled(self.records, scale)

    def _scaled(self, number: int, scale: float) -> int:
        return max(1, round(number * scale)) if self.scales else number

    def make(self, scale: float) -> Path:
        path = WORK / f"x{scale:g}" / self.name
        command = [HADOOP, "generate", self.kind, str(path), *self.flags.split()]
        command += [
            "--records",
            str(self.count(scale)),
            "--distinct",
            str(self._scaled(self.distinct, scale)),
        ]
        if self.files:
            command += ["--files", str(self._scaled(self.files, scale))]
        recipe = f"{command[2:]} {zlib.crc32(GENERATOR.read_bytes())}"
        stamp = path.with_name(f".{path.name}.recipe")
        if not (path.exists() and stamp.exists() and stamp.read_text() == recipe):
            print(f"generating {path}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            remove(path)
            subprocess.run(command, check=True, env=os.environ | {"HADOOP_OPTS": "-XX:+UseSerialGC"})
            stamp.write_text(recipe)
        return path


@dataclass(frozen=True)
class Derived(Input):
    """Written by the hseq command in `flags` from `source`, since Hadoop has nothing to write it."""

    source: Input | None = None

    def make(self, scale: float) -> Path:
        assert self.source
        source = self.source.make(scale)
        path = source.with_name(self.name)
        if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
            remove(path)
            words = [word.format(source, out=path) for word in self.flags.split()]
            subprocess.run([HSEQ, *words], check=True, capture_output=True)
        return path


def derived(name: str, command: str, source: Input) -> Input:
    return Derived(name, source.kind, source.records, command, source=source)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    path.with_name(f".{path.name}.crc").unlink(missing_ok=True)


def files_under(path: Path) -> list[Path]:
    """The visible ones, by name."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and file.name[0] not in "._"]


EVENTS = Input("events.seq", "random-keys", 5_000_000)
TEMPERATURES = Input("temperatures.txt", "temperatures", 20_000_000)
INT_PAIRS = Input("temperatures.seq", "int-pairs", 20_000_000)
NAMES = Input("names.csv", "names", 10_000_000)
CUSTOMERS = Input("customers.csv", "customers", 1_000_000)
ORDERS = Input("orders.csv", "orders", 10_000_000, distinct=1_000_000)
SNAPPY_LOGS = Input("logs-snappy.seq", "logs", 5_000_000, "--layout block --codec snappy")
DEFAULT_LOGS = Input("logs-default.seq", "logs", 5_000_000, "--layout block --codec default")
PAR_LST = Input("par.lst", "split-points", 2, "--layout record", scales=False)

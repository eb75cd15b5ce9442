"""Every case, in the order of the report."""

from benchmark.cases import codecs, hdfs, headline, library, scaling, wide

CASES = [
    *headline.CASES,
    *headline.EXAMPLES,
    *wide.CASES,
    *codecs.CASES,
    *library.CASES,
    *hdfs.CASES,
    *scaling.CASES,
]

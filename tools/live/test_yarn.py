"""--yarn on a real MiniMRYarnCluster: each job must write what a local run of it writes."""

import re
import shlex
import signal
import subprocess

import pytest
from clusters import BUILD, TIMEOUT_SECONDS, running

from support.hadoop import ROOT

TESTDATA = ROOT / "testdata"
# A task's chunks are not a thread's, so these depend on where the job runs.
UNSTEADY = ("Combine output records", "Reduce input records", "Spilled Records")


@pytest.fixture(scope="module")
def cluster(start_cluster):
    cluster = start_cluster("--yarn")
    cluster.fs("-mkdir", "/data", "/out")
    inputs = [TESTDATA / "events.seq", TESTDATA / "temperatures.txt", *TESTDATA.glob("jobs/*.csv")]
    cluster.fs("-put", *inputs, "/data")
    # YARN's staging folders lie under /tmp, and not every job here is the superuser's.
    cluster.fs("-chmod", "-R", "777", "/")
    return cluster


def counters(done):
    found = re.findall(r"^\t\t(.+)=(\d+)$", done.stderr.decode(), re.MULTILINE)
    return {name: int(count) for name, count in found}


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}


@pytest.fixture
def both_ways(hseq_path, cluster, tmp_path, request):
    """Runs a job here and on YARN, compares them, and returns the YARN run with its files."""

    def run(*words, program=hseq_path, name="out", on_yarn=(), env=None, local_only=()):
        def launch(*more):
            command = [str(word) for word in (program, *words, *more)]
            with running(command, cluster.env | (env or {})) as process:
                stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
            assert process.returncode == 0, stderr.decode()
            return subprocess.CompletedProcess(command, 0, stdout, stderr)

        parent = f"/out/{request.node.name}"
        local = launch((tmp_path / "local").as_uri(), "--fs", "default")
        remote = launch(f"{parent}/{name}", "--yarn", *on_yarn)
        assert remote.stdout == b""
        assert b"had no effect" not in remote.stderr
        assert cluster.names(parent) == [name]
        cluster.fs("-get", parent, tmp_path / "fetched")
        written = files(tmp_path / "fetched" / name)
        assert written == files(tmp_path / "local")

        expected, counted = counters(local), counters(remote)
        for counter in (*UNSTEADY, *local_only):
            expected.pop(counter, None)
            counted.pop(counter, None)
        assert expected["Map output records"] > 0
        assert {k: v for k, v in counted.items() if v} == {k: v for k, v in expected.items() if v}
        return remote, written

    return run


def parts(count, phase="r"):
    return {"_SUCCESS", *(f"part-{phase}-{part:05}" for part in range(count))}


def test_sort_with_killed_tasks(both_ways, cluster, tmp_path):
    kills = ["-Dminicluster.kill.child=r_000001_0", "-Dminicluster.kill.task=m_000000_0,r_000000_0"]
    job = ["run", "sort", "/data/events.seq", "--reducers", 3, "--layout", "block", "--codec", "snappy"]
    done, written = both_ways(*job, on_yarn=kills)
    assert set(written) == parts(3)
    for attempt in ("m_000000_0", "r_000000_0", "r_000001_0"):
        assert f"{attempt}, Status : FAILED".encode() in done.stderr
    records = cluster.fs("-text", "/data/events.seq").splitlines()
    by_key = sorted(records, key=lambda line: line.split(b"\t")[0])
    assert cluster.fs("-text", "/out/test_sort_with_killed_tasks/out/part-*").splitlines() == by_key


def test_sampled_max_temp(both_ways, cluster):
    job = ["run", "max-temp", "/data/temperatures.txt", "--total-order", "--reducers", 3]
    _, written = both_ways(*job, "--split-size", 25000, on_yarn=["--save-partition-file", "/out/par.lst"])
    assert set(written) == parts(3)
    points = [line.split()[0] for line in cluster.fs("-text", "/out/par.lst").splitlines()]
    assert points == [written[f"part-r-0000{part}"].split()[0] for part in (1, 2)]


def test_secondary_sort_as_another_user_through_hadoop_jar(both_ways, cluster):
    cluster.fs("-mkdir", "-p", "/user/guest")
    cluster.fs("-cp", "/data/names.csv", "/user/guest")
    env = {"LC_ALL": "C", "HADOOP_USER_NAME": "guest", "HADOOP_STREAMING_JAR": str(BUILD / "minicluster.jar")}
    job = ["run", "secondary-sort", "names.csv", "--reducers", 2, "--split-size", 1300]
    _, written = both_ways(*job, env=env, name="it's {a,b} 100% é")
    assert set(written) == parts(2)
    owners = cluster.fs("-stat", "%u", "/out/test_secondary_sort*/*/part-*")
    assert owners.split() == [b"guest"] * 2


def test_map_join_ships_its_local_table(both_ways):
    small = (TESTDATA / "jobs/customers.csv").as_uri()
    job = ["run", "join", small, "/data/orders.csv", "--strategy", "map", "--type", "right"]
    null = 'it\'s "$HOME" `id`'
    _, written = both_ways(
        *job, "--null", null, "--split-size", 700, local_only=["Unmatched rows of table 1"]
    )
    assert set(written) == parts(2, "m")
    assert null.encode() in b"".join(written.values())


def test_semi_join_reads_its_side_tables_from_hdfs(both_ways):
    tables = [f"/data/{name}.csv" for name in ("customers", "orders", "visits")]
    both_ways("run", "join", *tables, "--strategy", "semi", local_only=["Unmatched rows of table 1"])


def test_an_example_relies_on_input_order_and_leaves_a_reducer_idle(both_ways, cluster, hseq_path, tmp_path):
    (tmp_path / "customers").mkdir()
    for name in ("a b", "c,d"):
        (tmp_path / "customers" / name).write_text(f"2,{name}\n")
    cluster.put("/data/few-orders", b"".join(b"2,order%d\n" % number for number in range(50, 0, -1)))
    inputs = [(tmp_path / "customers").as_uri(), "/data/few-orders"]
    _, written = both_ways(*inputs, "--reducers", 2, program=hseq_path.parent / "examples/join")
    assert written["part-r-00000"].startswith(b"2,a b,order50\n2,c,d,order50\n2,a b,order49\n")
    assert written["part-r-00001"] == b""


def test_a_tasks_error_comes_back_and_nothing_is_left(hseq, cluster):
    cluster.put("/failing/in", b"1990 1\n1991 warm\n")
    job = ["run", "max-temp", "/failing/in", "/failing/out", "--yarn", "-Dmapreduce.map.maxattempts=1"]
    last = hseq(*job, env=cluster.env, status=1).stderr.decode().splitlines()[-1]
    assert re.match(r"hseq: attempt_\w+_m_000000_0 failed: \S*/failing/in: line 2: .*warm", last)
    assert cluster.names("/failing") == ["in"]


def test_an_interrupt_kills_the_job(hseq_path, cluster, tmp_path):
    cluster.fs("-mkdir", "/interrupted")
    # Its master asks for containers so rarely that the job cannot end by itself first.
    job = [hseq_path, "run", "max-temp", "/data/temperatures.txt", "/interrupted/out", "--yarn"]
    with running(
        [*job, "-Dyarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=500000"],
        cluster.env | {"TMPDIR": str(tmp_path)},
    ) as run:
        [job_id] = next(found for line in run.stderr if (found := re.findall(rb"Running job: (\w+)", line)))
        [bundle] = tmp_path.glob("*hseq-bundle*")
        assert bundle.stat().st_mode & 0o777 == 0o700
        run.send_signal(signal.SIGTERM)
        assert run.wait(TIMEOUT_SECONDS) != 0
    assert not list(tmp_path.glob("*hseq-bundle*"))
    with running([cluster.home / "bin/mapred", "job", "-list", "all"], cluster.env) as listing:
        assert re.search(job_id + rb"\s.*KILLED", listing.communicate(timeout=TIMEOUT_SECONDS)[0])
    assert cluster.names("/interrupted") == []


def test_dry_run_prints_the_command_and_writes_nothing(hseq, cluster):
    other_name = cluster.uri.replace("localhost", "127.0.0.1")
    job = ["run", "sort", f"{other_name}/data/events.seq", "/dry/out", "--reducers", 3, "--yarn", "--dry-run"]
    settings = ["-Dmapreduce.job.queuename=night shift", "-Dfs.s3a.secret.key=swordfish"]
    printed = hseq(*job, *settings, env=cluster.env).stdout.decode()
    words = shlex.split(printed.replace("\\\n", ""))
    assert words[:2] == ["mapred", "streaming"]
    assert words[-2:] == ["-numReduceTasks", "3"]
    assert "mapreduce.job.queuename=night shift" in words
    assert f"mapreduce.job.hdfs-servers={other_name}" in words
    assert "swordfish" not in printed
    assert "dry" not in cluster.names("/")


@pytest.mark.parametrize(
    "words, env, status, message",
    [
        ("word-count /data/names.csv file:///nowhere/out", {}, 2, "cannot write to this machine"),
        ("word-count - /refused/out", {}, 2, "cannot read a stream"),
        ("word-count /data/names.csv /refused/${user.name}", {}, 2, "for a variable"),
        ("word-count /data/names.csv /data", {}, 1, "already exists"),
        (
            "join /data/customers.csv /data/orders.csv /refused/out --strategy map --type full",
            {},
            1,
            "reduce",
        ),
        ("word-count /data/names.csv /refused/out", {"PATH": "", "HADOOP_HOME": None}, 1, "HADOOP_HOME"),
        ("word-count /data/names.csv /refused/out", {"HSEQ_YARN_BINARY": __file__}, 1, "not a Linux program"),
    ],
)
def test_refusals(hseq, cluster, words, env, status, message):
    cluster.fs("-mkdir", "-p", "/refused")
    [line] = hseq("run", *words.split(), "--yarn", env=cluster.env | env, status=status).stderr.splitlines()
    assert message.encode() in line
    assert cluster.names("/refused") == []

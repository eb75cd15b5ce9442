"""A cluster that demands Kerberos and encrypts all traffic."""

import base64
import re
import signal
import subprocess
import time

import pytest
from clusters import environment, running, wait_until, word_counts, words_text

# Three blocks, so that the DataNode handshake happens more than once.
TEXT = words_text(5_000)


@pytest.fixture(scope="module")
def cluster(start_cluster):
    cluster = start_cluster("--kerberos", "--keys", "--ha", "--block-size", 65536)
    cluster.put("/data/in", TEXT)
    return cluster


@pytest.fixture
def nobody(cluster, tmp_path):
    """The environment of a user with no credentials."""
    return cluster.env | {
        "KRB5CCNAME": f"FILE:{tmp_path}/tickets",
        "KRB5_CLIENT_KTNAME": f"FILE:{tmp_path}/no.keytab",
        "HADOOP_TOKEN_FILE_LOCATION": None,
    }


def kinit(cluster, env, *options):
    command = ["kinit", *options, "-kt", cluster.home / "client.keytab", "client"]
    subprocess.run(command, env=environment(env), check=True)


def with_ticket(cluster, nobody, tmp_path):
    kinit(cluster, nobody)
    return nobody


def with_keytab(cluster, nobody, tmp_path):
    return nobody | {"KRB5_CLIENT_KTNAME": cluster.home / "client.keytab"}


def with_token(cluster, nobody, tmp_path):
    cluster.ctl("token", "client", tmp_path / "token")
    # As in a task of --yarn.
    return nobody | {"HADOOP_TOKEN_FILE_LOCATION": tmp_path / "token", "HADOOP_USER_NAME": "client"}


def one_line(done):
    assert done.stdout == b""
    [line] = done.stderr.decode().splitlines()
    return line


@pytest.mark.parametrize("log_in", [with_ticket, with_keytab, with_token])
def test_a_job_runs_as_the_principal(hseq, cluster, nobody, tmp_path, log_in):
    env = log_in(cluster, nobody, tmp_path)
    out = f"/tmp/{log_in.__name__}"
    assert hseq("text", "hdfs://mini/data/in", env=env).stdout == TEXT
    hseq("run", "word-count", "hdfs://mini/data/in", f"hdfs://mini{out}", env=env)
    assert cluster.fs("-cat", f"{out}/part-r-00000") == word_counts(TEXT)
    assert cluster.fs("-stat", "%u", f"{out}/part-r-00000") == b"client\n"

    denied = hseq("run", "word-count", "hdfs://mini/data/in", "hdfs://mini/data/out", env=env, status=1)
    assert "denied" in one_line(denied).lower()


def test_connections_close_before_kerberos_is_torn_down(hseq_path, cluster, nobody, tmp_path):
    """Its library aborts if a connection closes later. That is rare, so this checks the order itself."""
    kinit(cluster, nobody)
    trace = [
        "strace",
        "-fqq",
        "-s500",
        "--trace=prctl,exit,writev",
        "-ELD_DEBUG=files",
        "-o",
        tmp_path / "log",
    ]
    with running([*trace, hseq_path, "text", "hdfs://mini/data/in"], nobody) as reader:
        assert (reader.communicate()[0], reader.returncode) == (TEXT, 0)
    before, _ = re.split("calling fini.*krb5", (tmp_path / "log").read_text(), maxsplit=1)
    threads = set(re.findall(r'^(\d+) +prctl\(PR_SET_NAME, "hseq-hdfs"', before, re.MULTILINE))
    assert threads and threads <= set(re.findall(r"^(\d+) +exit\(", before, re.MULTILINE))


def test_ctrl_c_removes_the_output_and_never_tears_kerberos_down(hseq_path, cluster, nobody, tmp_path):
    kinit(cluster, nobody)
    folder = "/tmp/interrupted"
    cluster.fs("-mkdir", folder)
    cluster.fs("-chmod", 777, folder)
    command = [hseq_path, "convert", "--from=tsv", "-", f"hdfs://mini{folder}/out.seq"]
    with running(command, nobody | {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": tmp_path / "loader"}) as writer:
        writer.stdin.write(TEXT * 16)
        writer.stdin.flush()
        wait_until(lambda: int(cluster.fs("-du", "-s", folder).split()[0]), writer)
        writer.send_signal(signal.SIGINT)
        assert (writer.wait(), writer.stderr.read()) == (130, b"")
    assert cluster.names(folder) == []
    loader = (tmp_path / f"loader.{writer.pid}").read_text()
    assert re.search("calling init.*krb5", loader) and "calling fini" not in loader


def test_a_token_outlasts_a_failover(hseq, cluster, nobody, tmp_path):
    env = with_token(cluster, nobody, tmp_path)
    cluster.ctl("failover")
    assert hseq("text", "hdfs://mini/data/in", env=env).stdout == TEXT


def test_no_ticket_asks_for_kinit(hseq, nobody):
    assert "kinit" in one_line(hseq("text", "hdfs://mini/data/in", env=nobody, status=1))


def test_an_expired_ticket_asks_for_kinit(hseq, cluster, nobody):
    kinit(cluster, nobody, "-l", "2s")
    time.sleep(3)
    line = one_line(hseq("text", "hdfs://mini/data/in", env=nobody, status=1))
    assert "expired" in line
    assert "kinit" in line


def test_no_secret_is_printed(hseq, cluster, nobody, tmp_path):
    env = with_token(cluster, nobody, tmp_path) | {"RUST_LOG": "trace", "RUST_BACKTRACE": "1"}
    token = (tmp_path / "token").read_bytes()
    # In the file, the password stands just before the token's kind.
    end = token.index(b"\x15HDFS_DELEGATION_TOKEN")
    password = token[end - 20 : end]
    setting = "-Dhadoop.security.credential.password=swordfish"

    runs = [hseq("text", "hdfs://mini/data/in", setting, env=env)]
    runs.append(hseq("text", "hdfs://mini/data/missing", setting, env=env, status=1))
    wrong_password = token[: end - 1] + bytes([token[end - 1] ^ 1]) + token[end:]
    for damaged in (wrong_password, token[:end]):
        (tmp_path / "token").write_bytes(damaged)
        runs.append(hseq("text", "hdfs://mini/data/in", setting, env=env, status=1))
        assert "token" in one_line(runs[-1]).lower()

    start = password[:12]
    spellings = [start, start.hex().encode(), base64.b64encode(start), str(list(start))[1:-1].encode()]
    for done in runs:
        for secret in [*spellings, b"swordfish"]:
            assert secret not in done.stdout + done.stderr


def test_a_zone_whose_keys_we_cannot_reach_is_refused(hseq, cluster, nobody, tmp_path):
    """The keys lie in a key store file, which only Java reads. Ciphertext must not pass for data."""
    env = with_ticket(cluster, nobody, tmp_path)
    cluster.fs("-mkdir", "/zone")
    cluster.fs("-chmod", "777", "/zone")
    cluster.ctl("crypto", "-createZone", "-keyName", "zone-key", "-path", "/zone")
    uri = cluster.put("/zone/in", TEXT)
    assert cluster.fs("-cat", "/.reserved/raw/zone/in") != TEXT
    before = cluster.names("/zone")

    assert "encrypt" in one_line(hseq("text", uri, env=env, status=1)).lower()
    refused = hseq("run", "word-count", "hdfs://mini/data/in", "hdfs://mini/zone/out", env=env, status=1)
    assert "encrypt" in one_line(refused).lower()
    assert cluster.names("/zone") == before

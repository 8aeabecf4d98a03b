"""`tracezoom serve` as a master, as a master's client, and as a place to capture from."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import grpc
import pytest

from tests.interop.grpc_peers import FakeServer, call, decode, encode, eventually, free_port, hang
from tests.interop.openapi import ROOT, check

MASTER_FLAG = "--master_tpu_unsecure_channel"
SESSION = "2026_01_02_03_04_05"
FOREVER = 3_600_000


@pytest.fixture
def logdir(tracezoom, tmp_path):
    for rank in (0, 1):
        file = tmp_path / f"master/plugins/profile/{SESSION}/rank{rank}.xplane.pb"
        tracezoom.run("generate", file, "--slices", 20000, "--rank", rank)
    return tmp_path / "master"


@pytest.fixture
def local(tmp_path):
    (tmp_path / "local/mine").mkdir(parents=True)
    shutil.copy(ROOT / "tests/data/cases/overlap.json", tmp_path / "local/mine")
    return tmp_path / "local"


@pytest.fixture
def serve_master(serve):
    def start(logdir, *flags, port=0):
        server = serve("--logdir", logdir, "--grpc_port", port, *flags)
        server.address = re.search(r"ProfileAnalysis at (\S+)", server.process.stdout.readline())[1]
        return server

    return start


def ask(server, path, method="get", status=200, **parameters):
    """The answer, checked against the API's specification."""
    response = server.request(path, method=method.upper(), **parameters)
    assert response.status == status, response.read()
    return check(path, response, parameters, method)


def await_master(server, state):
    eventually(lambda: ask(server, "/api/v1/runs")["master"]["state"] == state)


def await_capture(server, started, *states):
    revision = 0
    while (capture := ask(server, "/api/v1/capture", id=started["id"]))["state"] not in states:
        assert not capture["is_over"], capture
        revision = ask(server, "/api/v1/changes", after=revision)["revision"]
    return capture


def test_tensorflows_client_drives_new_session(serve_master, job, tmp_path):
    master, jobs = serve_master(tmp_path), [job("jax"), job("tensorflow")]
    # It sends the request to the first worker on its list.
    workers = ",".join(worker.address for worker in [master, *jobs])
    script = f"""if True:
        from tensorflow.python.profiler import profiler_client
        profiler_client.trace({master.address!r}, {str(tmp_path)!r}, 500, {workers!r})"""
    subprocess.run([os.environ["TENSORFLOW_PYTHON"], "-c", script], check=True)
    hosts = master.json("/api/v1/info")["hosts"]
    assert {host["name"] for host in hosts} == {running.host for running in jobs}
    assert all(host["slices"] > 0 for host in hosts)


def test_our_own_client_drives_it_and_can_end_it(tracezoom, serve_master, job, tmp_path):
    master, logdir = serve_master(tmp_path), tmp_path / "trial/1"
    flags = ["--service_addr", master.address, "--workers_list", job().address, "--logdir", logdir]
    state = {"env": {**os.environ, "XDG_STATE_HOME": str(tmp_path / ".state")}}
    tracezoom.run("capture", *flags, "--background", **state)
    try:
        await_capture(master, {"id": 1}, "recording")
    finally:
        tracezoom.run("capture", "stop", **state)
    assert master.json("/api/v1/info")["name"].startswith("trial/1/")


def test_the_other_sides_names_stay_inside_the_logdir(serve_master, logdir, local, tmp_path):
    master, root = serve_master(logdir), logdir / "plugins/profile"
    with FakeServer(Profile=lambda *_: [(7, 1)]) as worker:

        def new_session(root, session, host=worker.address, server=master):
            fields = [(1, encode((1, 10))), (2, root), (3, host), (4, session)]
            return call(server.address, "ProfileAnalysis/NewSession", *fields)

        for arguments in [
            (tmp_path / "plugins/profile", "s"),
            (logdir / "../plugins/profile", "s"),
            (f"{logdir}-too/plugins/profile", "s"),
            (root, "../../../s"),
            (root, tmp_path / "s"),
            (root, SESSION),
            (root, "s", "../s"),
            (root, "s", worker.address, serve_master(logdir, "--read_only")),
            (root, "s", worker.address, serve_master(logdir, "--capture_from", "127.0.0.2")),
        ]:
            with pytest.raises(grpc.RpcError):
                new_session(*arguments)
        assert not worker.requests
        assert new_session(root, "s")[2] == [1]  # empty_trace
    assert sorted(path.name for path in tmp_path.iterdir()) == ["local", "master"]

    (listed,) = call(master.address, "ProfileAnalysis/EnumSessions", (1, local))[2]
    assert decode(listed)[1] == [SESSION.encode()]
    for session, host in [("mine", ""), ("../../../local/mine", ""), (SESSION, "../rank0")]:
        with pytest.raises(grpc.RpcError) as refusal:
            fields = [(1, local), (2, session), (3, "trace_viewer"), (5, host)]
            call(master.address, "ProfileAnalysis/GetSessionToolData", *fields)
        assert refusal.value.code() == grpc.StatusCode.NOT_FOUND


def test_it_answers_as_tensorboard_1_asks(serve_master, logdir):
    folder = logdir / "plugins/profile" / SESSION
    (folder / "rank0.tracetable").write_text("a real table")
    master = serve_master(logdir)
    eventually((folder / "rank1.tracetable").exists)
    assert (folder / "rank0.tracetable").read_text() == "a real table"

    window = {"resolution": 500, "start_time_ms": 1.5, "end_time_ms": 9}
    parameters = [(4, encode((1, name), (2, str(value)))) for name, value in window.items()]
    fields = [(1, folder.parent), (2, SESSION), (3, "trace_viewer"), *parameters, (5, "rank1")]
    (output,) = call(master.address, "ProfileAnalysis/GetSessionToolData", *fields)[3]
    over_http = master.json("/data", run=SESSION, tag="trace_viewer@", host="rank1", **window)
    assert json.loads(output, parse_float=Decimal) == over_http
    assert any(event.get("ph") == "X" for event in over_http["traceEvents"])


def test_one_tracezoom_streams_from_another(serve, serve_master, logdir, local):
    port = free_port()
    client = serve(local, MASTER_FLAG, f"127.0.0.1:{port}")
    await_master(client, "unreachable")
    master = serve_master(logdir, port=port)
    await_master(client, "ready")
    runs = ask(client, "/api/v1/runs")["runs"]
    assert [(run["name"], run.get("master")) for run in runs] == [
        ("mine", None),
        (SESSION, master.address),
    ]
    assert client.json("/runs") == ["mine", SESSION]

    for path, parameters in [
        ("/api/v1/info", {}),
        ("/api/v1/tracks", {"host": ["rank0", "rank1"]}),
        ("/api/v1/viewport", {"resolution": 100, "start_ns": 1e6, "end_ns": 9e6}),
        ("/api/v1/slice", {"id": 7}),
        ("/api/v1/export", {"end_ns": 2e6}),
        ("/data/plugin/profile/hosts", {}),
        ("/data", {"tag": "trace_viewer@", "host": "rank1", "resolution": 100}),
    ]:
        there = master.json(path, run=SESSION, **parameters)
        assert client.json(path, run=SESSION, **parameters) == there
    assert "nobody" in ask(client, "/api/v1/info", status=404, run=SESSION, host="nobody")["error"]

    master.stop()
    assert master.address in ask(client, "/api/v1/viewport", status=503, run=SESSION)["error"]
    assert client.json("/api/v1/viewport", run="mine")["rows"]
    serve_master(logdir, port=port)
    eventually(lambda: client.request("/api/v1/viewport", run=SESSION).status == 200)


def old_master_data(request, _):
    """Thread 1 has a slice each millisecond, and thread 2 one at the start. Thins to 20 slices."""
    asked = {entry[1][0].decode(): float(entry[2][0]) for entry in map(decode, request[4])}
    start, end = asked.get("start_time_ms", 0), asked.get("end_time_ms", 1000)
    times = [ms for ms in range(100, 500) if start <= ms < end]
    if asked["resolution"]:
        times = times[:: len(times) // 20 or 1]
    events = [{"tid": 2, "ts": ms * 1000, "name": f"op {ms}", "args": {"ms": ms}} for ms in times]
    events += [{"tid": 1, "ts": 100_000, "name": "start"}] if start <= 100 else []
    whole = {"traceEvents": [{"ph": "X", "pid": 1, "dur": 500, **event} for event in events]}
    return [(3, json.dumps(whole))]


def test_an_old_masters_answers_are_marked_thinned(serve, local, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    (local / "plugins/profile/old").mkdir(parents=True)
    (local / "plugins/profile/old/tpu0.tracetable").touch()
    sessions = [(2, encode((1, name), (2, "trace_viewer"))) for name in ("old", "bare")]
    with FakeServer(EnumSessions=lambda *_: sessions, GetSessionToolData=old_master_data) as master:
        client = serve(local, MASTER_FLAG, master.address)
        assert not master.requests

        info = ask(client, "/api/v1/info", run="old")
        assert [warning["kind"] for warning in info["warnings"]] == ["thinned"]
        assert [run.get("thinned") for run in ask(client, "/api/v1/runs")["runs"]] == [None, 1, 1]
        first, second = ask(client, "/api/v1/tracks", run="old")["tracks"]
        assert ask(client, "/api/v1/viewport", run="old")["thinned"]

        window = {"run": "old", "start_ns": 100e6, "end_ns": 150e6, "resolution": 0}
        viewport = ask(client, "/api/v1/viewport", **window)
        (row,) = viewport["rows"]
        assert not viewport["thinned"] and row["track"] == second["id"]
        assert row["start"] == [ms * 1e6 for ms in range(100, 150)]
        assert ask(client, "/api/v1/slice", run="old", id=row["id"][3])["args"] == {"ms": 203}
        assert not ask(client, "/api/v1/viewport", **window, tracks=first["id"])["rows"]
        assert not ask(client, "/api/v1/viewport", run="old", start_ns=900e6)["rows"]
        assert "thinned" in ask(client, "/api/v1/export", status=501, run="old")["error"]

        request = master.requests["GetSessionToolData"][-1]
        root = str(local / "plugins/profile").encode()
        assert [request[n] for n in (1, 2, 3, 5)] == [
            [root],
            [b"old"],
            [b"trace_viewer"],
            [b"tpu0"],
        ]
        (host,) = client.json("/hosts", run="bare")
        data = {"run": "bare", "tag": "trace_viewer@", "host": host["hostname"], "resolution": 0}
        assert len(client.json("/data", **data)["traceEvents"]) == 401
    assert client.stop() == 0
    assert not list((tmp_path / "scratch").iterdir())


def test_a_hung_master_stalls_no_local_run(serve, local):
    sessions = [(2, encode((1, "theirs")))]
    with FakeServer(EnumSessions=lambda *_: sessions, GetSessionToolData=hang) as master:
        client = serve(local, MASTER_FLAG, master.address)
        await_master(client, "ready")
        master.handlers["EnumSessions"] = hang
        with ThreadPoolExecutor() as pool:
            stuck = pool.submit(client.request, "/api/v1/viewport", run="theirs")
            eventually(lambda: master.requests["GetSessionToolData"])
            assert len(ask(client, "/api/v1/runs")["runs"]) == 2
            assert client.json("/api/v1/viewport", run="mine")["rows"]
            assert not stuck.done()
            assert client.stop() == 0


def test_a_worker_is_the_default_source_of_captures(serve, job, tmp_path):
    running = job()
    server = serve("--logdir", tmp_path / "new", MASTER_FLAG, running.address)
    await_master(server, "worker")

    started = ask(server, "/api/v1/captures", "post", duration_ms=FOREVER)
    await_capture(server, started, "recording")
    ask(server, "/api/v1/capture/stop", "post", id=started["id"])
    done = await_capture(server, started, "succeeded")
    assert server.json("/api/v1/info", run=done["run"])["slices"] == done["hosts"][0]["slices"]

    body = json.dumps({"service_addr": running.address, "duration_ms": FOREVER}).encode()
    started = json.load(server.request("/api/v1/captures", body=body))
    await_capture(server, started, "recording")
    ask(server, "/api/v1/capture/cancel", "post", id=started["id"])
    await_capture(server, started, "cancelled")

    form = {"service_addr": running.address, "duration": 300, "num_retry": 3, "worker_list": ""}
    answer = server.request("/data/plugin/profile/capture_profile", method="POST", **form)
    assert "Captured" in json.load(answer)["result"]
    assert len(server.json("/runs")) == 2
    listed = ask(server, "/api/v1/captures")
    assert [capture["id"] for capture in listed["captures"]] == ["3", "2", "1"]
    assert listed["default_service_addr"] == running.address


def test_serve_follows_a_worker(serve, job, tmp_path):
    flags = [MASTER_FLAG, job().address, "--follow", "--duration_ms", 100, "--keep", 2]
    server = serve("--logdir", tmp_path, *flags)
    eventually(lambda: server.json("/api/v1/runs")["runs"])
    first = server.json("/api/v1/info")
    eventually(lambda: server.json("/api/v1/info")["start_ns"] > first["end_ns"])
    later = server.json("/api/v1/info")
    assert later["is_recording"] and later["hosts"][0]["pieces"] == 2 and not later["warnings"]
    assert later["origin_unix_ns"] == first["origin_unix_ns"]
    assert server.stop() == 0
    assert len(list(tmp_path.glob("plugins/profile/*/pieces/*"))) == 2


def test_requests_for_captures_are_checked(serve, tmp_path):
    server = serve(tmp_path)
    with FakeServer(Profile=lambda *_: [(7, 1)]) as worker:
        good = {"service_addr": worker.address}
        for path, method in [("/api/v1/captures", "POST"), ("/capture_profile", "GET")]:
            for headers in [{"Origin": "http://site.example"}, {"Sec-Fetch-Site": "cross-site"}]:
                assert server.request(path, headers, method, **good).status == 403
        for named, parameters in [
            ("service_addr", {}),
            ("duration_ms", {**good, "duration_ms": -1}),
            ("duration_ms", {**good, "duration_ms": 2**32}),
            ("logdir", {**good, "logdir": "/"}),
        ]:
            refusal = server.request("/api/v1/captures", method="POST", **parameters)
            assert refusal.status == 400 and named in json.load(refusal)["error"]
        assert server.request("/api/v1/captures", body=b'{"tpu": 5}').status == 400
        ask(server, "/api/v1/capture", status=404, id=1)
        assert not worker.requests

        failure = server.request("/capture_profile", **good, duration=1)
        assert failure.status == 502 and "no events" in json.load(failure)["error"]
    revision = ask(server, "/api/v1/changes")["revision"]
    assert ask(server, "/api/v1/changes", after=revision, timeout_ms=100)["revision"] == revision

"""The profiler's advanced_configuration, as it goes over the wire."""

import json

import pytest

from tests.interop.grpc_peers import FakeServer, decode, eventually

OPTIONS = ["mode=A=b,c", "chips=1", "chips=0", "big=8589934592", "on=True", "off=false", 'id="7"']
# Field 1 of a value is text, 2 a bool and 3 an integer.
SENT = {
    b"mode": {1: [b"A=b,c"]},
    b"chips": {3: [0]},
    b"big": {3: [1 << 33]},
    b"on": {2: [1]},
    b"off": {2: [0]},
    b"id": {1: [b"7"]},
}


@pytest.fixture
def profiler(tracezoom, tmp_path_factory):
    file = tmp_path_factory.mktemp("answer") / "h.xplane.pb"
    tracezoom.run("generate", file, "--slices", 100)
    with FakeServer(Profile=lambda *_: [(8, file.read_bytes())]) as server:
        yield server


def options_sent(profiler, number=0):
    request = eventually(lambda: profiler.requests["Profile"][number:])[0]
    entries = map(decode, decode(request[4][0])[12])
    return {entry[1][0]: decode(entry[2][0]) for entry in entries}


def test_the_command_sends_options_with_their_types(tracezoom, profiler, tmp_path):
    words = ["capture", "--service_addr", profiler.address, "--logdir", tmp_path]
    tracezoom.run(*words, *(f"--option={option}" for option in OPTIONS))
    assert options_sent(profiler) == SENT
    for wrong, cause in ("mode", "KEY=VALUE"), ("=1", "KEY=VALUE"), (f"n={1 << 63}", "64 bits"):
        assert cause in tracezoom.run(*words, "--option", wrong, status=2).stderr


def test_the_route_takes_options_as_parameters_and_as_json(serve, profiler, tmp_path):
    server = serve("--logdir", tmp_path)
    asked = {"service_addr": profiler.address, "option": OPTIONS}
    assert server.request("/api/v1/captures", method="POST", **asked).status == 200
    assert options_sent(profiler) == SENT
    eventually(lambda: server.json("/api/v1/captures")["captures"][0]["is_over"])
    assert server.request("/api/v1/captures", body=json.dumps(asked).encode()).status == 200
    assert options_sent(profiler, 1) == SENT

"""A served run whose indexing stands still part of the way through, until a test lets it go on."""

import json
import re
import threading

import pytest

from tests.interop.object_stores import FaultyProxy, Forwarder, Store

SLICES = 240_000
READABLE_BYTES = 24 << 20
FIRST_US = 1_000_000


def large_trace():
    """Thread 1 is busy in every other second. Its last event starts before all the others."""
    event = '{"ph":"X","pid":1,"tid":1,"name":"op","ts":%d,"dur":90,"args":{"pad":"%s"}},\n'
    starts = [FIRST_US + i * 100 + i // 10_000 * 1_000_000 for i in range(SLICES - 1)]
    name = '{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"worker"}},'
    early = '{"ph":"X","pid":1,"tid":0,"name":"early","ts":0,"dur":90}]'
    return "[" + name + "".join(event % (start, "x" * 100) for start in starts) + early


class Stalling(Forwarder):
    def answer(self):
        wanted = re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if wanted and READABLE_BYTES <= int(wanted[1]) < READABLE_BYTES + (8 << 20):
            self.server.may_go_on.wait(120)
        super().answer()


@pytest.fixture
def stalled_run(tracezoom, serve, tmp_path):
    """Its server has `go_on()`. The host "done" is indexed, and "large" is being read."""
    store = Store("gs", tmp_path)
    try:
        store.wait_until_ready()
        done = [{"ph": "X", "pid": 1, "tid": 1, "name": "whole", "ts": FIRST_US, "dur": 5e6}]
        store.request("PUT", "run/done.json", json.dumps(done).encode())
        store.request("PUT", "run/large.json", large_trace().encode())
        with FaultyProxy(store) as proxy:
            proxy.RequestHandlerClass, proxy.may_go_on = Stalling, threading.Event()
            flags, env = ["--index_dir", tmp_path / "indexes"], store.environment(proxy.port)
            tracezoom.run("index", f"{store.url}/run/done.json", *flags, env=env)
            server = serve(f"{store.url}/run", *flags, env=env)
            server.go_on = proxy.may_go_on.set
            yield server
            server.go_on()
    finally:
        store.stop()

"""The other ends of tracezoom's gRPC: real jobs, fake servers, and a client with no schema."""

import os
import socket
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

os.environ.update(no_grpc_proxy="127.0.0.1", JAX_PLATFORMS="cpu", TF_CPP_MIN_LOG_LEVEL="2")


def eventually(condition):
    """Gives the first true value of condition()."""
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Job:
    """A real JAX or TensorFlow process that takes steps."""

    def __init__(self, framework):
        python = os.environ["TENSORFLOW_PYTHON"] if framework == "tensorflow" else sys.executable
        port = free_port()
        self.address, self.host = f"127.0.0.1:{port}", f"127.0.0.1_{port}"
        script = Path(__file__).with_name("training_job.py")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([python, script, framework, str(port)], text=True, **pipes)
        assert self.process.stdout.readline() == "work\n"

    def switch(self, mode):
        print(mode, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline().strip() == mode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


def encode(*fields):
    """A protobuf message from (number, value) pairs."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n >> 7)

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        data = value if isinstance(value, bytes) else str(value).encode()
        return varint(number << 3 | 2) + varint(len(data)) + data

    return b"".join(field(*pair) for pair in fields)


def decode(data):
    """The values of each field number."""
    fields, place = defaultdict(list), 0

    def varint():
        nonlocal place
        place += 1
        byte = data[place - 1]
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    while place < len(data):
        tag, value = varint(), varint()
        if tag % 8 == 2:
            value, place = data[place : place + value], place + value
        fields[tag >> 3].append(value)
    return fields


def call(address, method, *fields):
    with grpc.insecure_channel(address) as channel:
        return decode(channel.unary_unary(f"/tensorflow.{method}")(encode(*fields), timeout=60))


class FakeServer(grpc.GenericRpcHandler):
    """Each handler, by method name, takes a decoded request and a context, and gives fields."""

    def __init__(self, port=0, **handlers):
        self.handlers = handlers
        self.requests = defaultdict(list)
        self.server = grpc.server(ThreadPoolExecutor(8), [self])
        self.port = self.server.add_insecure_port(f"127.0.0.1:{port}")
        self.address = f"127.0.0.1:{self.port}"
        self.server.start()

    def service(self, details):
        name = details.method.rpartition("/")[2]

        def answer(request, context):
            self.requests[name].append(decode(request))
            return encode(*self.handlers[name](decode(request), context))

        return grpc.unary_unary_rpc_method_handler(answer) if name in self.handlers else None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.stop(0).wait()


def hang(_, context):
    while context.is_active():
        time.sleep(0.02)
    return []

"""`format=pb`, decoded with XProf's own schema, against our JSON."""

import itertools
from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pytest
from xprof.protobuf.trace_data_response_pb2 import TraceDataResponse

from tests.xprof_support import ROOT, add_run, serving


@pytest.fixture(scope="module")
def server(tracezoom, tmp_path_factory):
    logdir = tmp_path_factory.mktemp("logdir")
    for name in "async.json", "counters.json", "flows.json", "inf-nan.json", "ties.xplane.pb":
        add_run(logdir, name.partition(".")[0], ROOT / "tests/data/cases" / name)
    for rank in (0, 1):
        path = logdir / f"plugins/profile/large/h{rank}.xplane.pb"
        tracezoom.run("generate", path, "--slices", 260_000, "--rank", rank)
    with serving(tracezoom.path, "serve", "--logdir", logdir) as running:
        yield running


def ask_binary(server, run, **parameters):
    """As the viewer does, it takes the size of the content from the head of the first frame."""
    frame = server.get("/data", run=run, tag="trace_viewer@", format="pb", **parameters)
    is_single_segment = bool(frame[4] & 0x20)
    width = [is_single_segment, 2, 4, 8][frame[4] >> 6]
    size = int.from_bytes(frame[6 - is_single_segment :][:width], "little") + 256 * (width == 2)
    return TraceDataResponse.FromString(pa.decompress(frame, size, "zstd", asbytes=True))


def events_of_binary(answer):
    events, strings = Counter(), answer.interned_strings
    for process in answer.metadata.processes:
        events["process", process.id, process.name] = 1
        events.update(("thread", process.id, t.id, t.name) for t in process.threads)
    for series in answer.complete_events:
        owner = series.metadata.process_id, series.metadata.thread_id
        columns = series.durations, series.name_refs, series.event_metadata
        events.update(
            ("slice", *owner, strings[name], start, duration, more.serial, more.flow_id)
            for start, duration, name, more in zip(
                itertools.accumulate(series.deltas), *columns, strict=True
            )
        )
    for series in answer.counter_events:
        owner = series.metadata.process_id, strings[series.metadata.name_ref]
        events.update(
            ("sample", *owner, time, more.counter_value_double)
            for time, more in zip(
                itertools.accumulate(series.deltas), series.event_metadata, strict=True
            )
        )
    return events


def events_of_json(answer):
    events = Counter()
    for e in answer["traceEvents"]:
        if e["ph"] == "X":
            times = e["ts"] * 10**6, e["dur"] * 10**6
            events["slice", e["pid"], e["tid"], e["name"], *times, e["z"], e.get("bind_id", 0)] += 1
        elif e["ph"] == "C":
            events.update(
                ("sample", e["pid"], e["name"], time * 10**6, float(value))
                for time, value in e["entries"]
            )
        elif e["name"] == "process_name":
            events["process", e["pid"], e["args"]["name"]] += 1
        elif e["name"] == "thread_name":
            events["thread", e["pid"], e["tid"], e["args"]["name"]] += 1
    return events


@pytest.mark.parametrize(
    "run, parameters",
    [
        *((run, {}) for run in ("async", "counters", "flows", "inf-nan", "ties")),
        ("large", {"resolution": 500}),
        ("large", {"resolution": 2000, "start_time_ms": 20, "end_time_ms": 25}),
        ("large", {"search_prefix": "train"}),
        # This one is too long to be held while it is compressed.
        ("large", {"resolution": 0, "host": "h1"}),
    ],
)
def test_the_binary_answer_holds_the_same_events_as_json(server, run, parameters):
    binary = ask_binary(server, run, **parameters)
    text = server.json("/data", run=run, tag="trace_viewer@", **parameters)
    assert binary.complete_events and binary.interned_strings[0] == ""
    assert events_of_binary(binary) == events_of_json(text)
    span = binary.full_timespan_start_ps, binary.full_timespan_end_ps
    assert [Decimal(time) / 10**9 for time in span] == text["fullTimespan"]
    assert parameters.get("resolution") != 0 or binary.ByteSize() > 4 << 20


def test_an_events_serial_finds_its_arguments_on_any_host(server):
    """The viewer shows the hosts on one clock, and then asks one host by that clock."""
    events = events_of_binary(ask_binary(server, "large", resolution=100))
    slices = sorted(event for event in events if event[0] == "slice")
    for _, pid, _, name, start, duration, serial, _ in slices[:: len(slices) // 20]:
        found = server.events(
            "large",
            host=f"h{pid // 1000 - 1}",
            format="pb",
            event_name=name,
            start_time_ms=start / 1e9,
            duration_ms=duration / 1e9,
            unique_id=serial,
        )[-1]
        assert (found["name"], found["z"]) == (name, serial)

"""Running jobs, which take seconds to start and so are shared."""

import contextlib

import pytest

from tests.interop.grpc_peers import Job


@pytest.fixture(scope="session")
def started_jobs():
    with contextlib.ExitStack() as stack:
        yield stack, {}


@pytest.fixture
def job(started_jobs):
    """Gives a framework's job of that number, at work until the test ends."""
    stack, jobs = started_jobs

    def get(framework="jax", number=0):
        if (framework, number) not in jobs:
            jobs[framework, number] = stack.enter_context(Job(framework))
        jobs[framework, number].switch("work")
        return jobs[framework, number]

    yield get
    for running in jobs.values():
        running.switch("idle")

"""HTTP to a server: one that runs already, or a child that is started for the purpose."""

from __future__ import annotations

import http.client
import io
import json
import os
import select
import subprocess
import time
import urllib.parse
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Union

from tracezoom.caller import nanoseconds, texts_of
from tracezoom.errors import Error, InvalidArgument, NotFound
from tracezoom.methods import ServerMethods
from tracezoom.program import Child
from tracezoom.progress import Progress

Path = Union[str, os.PathLike[str]]
_ERRORS: dict[int, type[Error]] = {400: InvalidArgument, 404: NotFound}
_CONNECT_SECONDS = 20
_TICK_SECONDS = 0.5
_MAX_QUERY_CHARS = 7000  # A URL may have 8 KB.


class Server(ServerMethods):
    """A server's runs and captures. Any thread may use it: each call has its own connection."""

    def __init__(self, url: str, token: str | None = None) -> None:
        """Talks to a running server. The token is by default the URL's, or $TRACEZOOM_TOKEN."""
        parts = urllib.parse.urlsplit(url)
        in_url = dict(urllib.parse.parse_qsl(parts.query)).get("token")
        prefix = parts.path.rstrip("/").removesuffix("/viewer")
        self._address = parts._replace(path=prefix, query="", fragment="")
        self._token = token or in_url or os.environ.get("TRACEZOOM_TOKEN")
        self._holders = 1
        self.url = self._address.geturl()
        self.child: Child | None = None

    @classmethod
    def start(cls, paths: Sequence[Path] = (), **flags: object) -> Server:
        """Starts `tracezoom serve` with those paths and flags."""
        child = Child([os.path.expanduser(path) for path in paths], flags)
        server = cls(child.url, child.token)
        server.child = child
        return server

    def __repr__(self) -> str:
        return f"<tracezoom.Server at {self.url}>"

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def share(self) -> Server:
        """Makes it take one more `close()` to end the child."""
        self._holders += 1
        return self

    def close(self) -> None:
        """Ends the child, if there is one and it is not shared."""
        self._holders -= 1
        if self.child and self._holders == 0:
            self.child.stop()

    def send(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str] = {},
        content: bytes | None = None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> Body:
        """One request, whatever its status. An exception hangs up, which cancels its work."""
        is_tls = self._address.scheme == "https"
        kind = http.client.HTTPSConnection if is_tls else http.client.HTTPConnection
        connection = kind(self._address.netloc, timeout=_CONNECT_SECONDS)
        if self._token:
            headers = {**headers, "Authorization": f"Bearer {self._token}"}
        try:
            connection.request(method, self._address.path + target, content, headers)
            connection.sock.settimeout(None)
            # select() cannot take the high descriptors of a process with many open files.
            waiting = select.poll()
            waiting.register(connection.sock, select.POLLIN)
            while not waiting.poll(_TICK_SECONDS * 1000):
                on_wait()
            return Body(self, connection, connection.getresponse())
        except BaseException as error:
            connection.close()
            if isinstance(error, (OSError, http.client.HTTPException)):
                raise self._failure(f"{self.url} does not answer: {error}") from error
            raise

    def _open(self, route: str, parameters: dict[str, Any]) -> Body:
        method, path = route.split()
        query = urllib.parse.urlencode(_query_of(parameters))
        target, headers, content = f"{path}?{query}", {}, None
        if method == "GET" and len(query) > _MAX_QUERY_CHARS:
            headers, content = {"X-HTTP-Method-Override": method}, query.encode()
            method, target = "POST", path
        label = f"Waiting for {path.rpartition('/')[2]}"
        began = time.monotonic()
        with Progress() as progress:
            while True:
                body = self.send(method, target, headers, content, lambda: progress.show(label))
                if body.response.status != 202:
                    return _checked(body)
                with body:
                    indexing = json.load(body)
                progress.show(f"Indexing {indexing['run']}", indexing["progress"])
                time.sleep(min(0.005 + (time.monotonic() - began) / 100, 0.1))

    def _failure(self, message: str) -> Error:
        """The error for a broken connection, or for the child's end if that is the cause."""
        if self.child is None:
            return Error(message)
        if not self.child.stop.alive:
            return Error("the run has been closed")
        try:
            self.child.process.wait(0.2)
        except subprocess.TimeoutExpired:
            return Error(message)
        return Error(self.child.last_words())


class Body(io.RawIOBase):
    """The body of a response. It keeps its server alive, and raises if it is cut short."""

    def __init__(
        self,
        server: Server,
        connection: http.client.HTTPConnection,
        response: http.client.HTTPResponse,
    ) -> None:
        self._server, self._connection, self.response = server, connection, response

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            # Its readinto() would lose the last bytes before a cut, which may give the cause.
            some = self.response.read1(len(buffer))
            count = len(some)
            memoryview(buffer).cast("B")[:count] = some
            if count == 0 and len(buffer) > 0 and self.response.length:
                raise http.client.IncompleteRead(b"", self.response.length)
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise self._server._failure(
                f"the answer of {self._server.url} was cut short"
            ) from error
        return count

    def close(self) -> None:
        self.response.close()
        self._connection.close()
        super().close()


def _query_of(parameters: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, text)
        for name, value in parameters.items()
        if value is not None
        for text in texts_of(nanoseconds(value) if name.endswith("_ns") else value)
    ]


def _checked(body: Body) -> Body:
    response = body.response
    unknown = response.getheader("Unknown-Parameters")
    if response.status == 200 and not unknown:
        return body
    with body:
        if response.status == 200:
            raise InvalidArgument(f"the server knows no parameter {unknown}")
        try:
            message = json.load(body)["error"]
        except (ValueError, KeyError, TypeError):  # A proxy has answered in its place.
            message = f"the server answered {response.status} {response.reason}"
    raise _ERRORS.get(response.status, Error)(message)

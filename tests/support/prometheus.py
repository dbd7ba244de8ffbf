"""A throwaway Prometheus on a free loopback port. Samples of the past go in by remote write."""

import json
import struct
import subprocess
import tempfile
from pathlib import Path

import httpx2

from tests.support.services import free_port, wait_for


class PrometheusProcess:
    def __init__(self, program="prometheus", config=None, flags=()):
        self._program, self._config, self._flags = program, config or {}, flags
        self._address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self._address}"

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="whyset-prometheus-")
        Path(self._folder.name, "prometheus.yml").write_text(json.dumps(self._config))
        flags = [f"--web.listen-address={self._address}", "--web.enable-remote-write-receiver", *self._flags]
        self._process = subprocess.Popen([self._program, *flags], cwd=self._folder.name, stderr=subprocess.DEVNULL)
        self._http = httpx2.Client(base_url=self.url, timeout=120)
        wait_for(lambda: self._http.get("/-/ready").is_success, ignoring=httpx2.HTTPError)
        return self

    def __exit__(self, *_):
        self._http.close()
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def write(self, series):
        """Each is (name, labels, [(seconds, value)]). Prometheus refuses what is an hour older than it has."""
        message = b"".join(_field(1, _series(*each)) for each in series)
        # Snappy's framing round one literal, which is valid though it packs nothing.
        body = _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message
        self._http.post("/api/v1/write", content=body).raise_for_status()

    def query(self, promql, **times):
        path = "query_range" if "step" in times else "query"
        reply = self._http.post(f"/api/v1/{path}", data={"query": promql, **times}).json()
        assert reply["status"] == "success", reply
        return reply["data"]["result"]


STALE = object()
"""What Prometheus writes when a series vanishes from a scrape."""


def _series(name, labels, samples):
    named = sorted({"__name__": name, **labels}.items())
    parts = [_field(1, _field(1, label.encode()) + _field(2, value.encode())) for label, value in named]
    for seconds, value in samples:
        number = struct.pack("<Q", 0x7FF0000000000002) if value is STALE else struct.pack("<d", value)
        parts.append(_field(2, b"\x09" + number + b"\x10" + _varint(round(1000 * seconds))))
    return b"".join(parts)


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)

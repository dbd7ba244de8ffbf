import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.support.scripted_model import Fault, Say
from whyset.cli import logs
from whyset.common import tracing


@pytest.mark.anyio
async def test_a_model_call_is_a_span_with_no_text_or_secret(scripted, prompt, monkeypatch):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(tracing, "tracer", provider.get_tracer("test"))
    model, _ = await scripted(Fault(400, "Private"), Say("Overload", usage=(31, 2)), fallback_model="spare")
    with tracing.span("run"):
        await model.text(prompt)
    failed, answered, run = spans = exporter.get_finished_spans()
    assert (failed.attributes["error.type"], failed.status.is_ok) == ("ModelUnavailable", False)
    assert (answered.name, answered.parent.span_id) == ("chat spare", run.context.span_id)
    assert (answered.attributes["gen_ai.usage.input_tokens"], answered.attributes["whyset.prompt.version"]) == (31, "7")
    exported = "".join(span.to_json() for span in spans)
    assert not [text for text in ("Why?", "Overload", "Private", "scripted-key") if text in exported]


def test_nothing_is_exported_unless_asked_for():
    assert logs.configure_tracing() is False


def test_a_missing_exporter_is_a_warning_that_names_it(monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.invalid")
    monkeypatch.setattr(logs.trace, "get_tracer_provider", logs.trace.ProxyTracerProvider)
    monkeypatch.setitem(sys.modules, "opentelemetry.exporter.otlp.proto.http.trace_exporter", None)
    assert logs.configure_tracing() is False
    assert "opentelemetry-exporter-otlp-proto-http" in caplog.text


def test_spans_reach_an_otlp_collector_before_the_process_ends():
    received = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    code = """from whyset.cli.logs import configure_tracing
from whyset.common.tracing import span
assert configure_tracing()
with span('a-run'): pass"""
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        env = os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        subprocess.run([sys.executable, "-c", code], env=env, check=True)
    ((path, body),) = received
    assert (path, b"a-run" in body, b"unknown_service" in body) == ("/v1/traces", True, False)

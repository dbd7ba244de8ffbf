"""OpenTelemetry spans. They cost next to nothing until an exporter is set up."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.util.types import AttributeValue

from whyset.errors import InputError

tracer = trace.get_tracer("whyset")


@contextmanager
def span(
    name: str, attributes: Mapping[str, AttributeValue] | None = None, kind: trace.SpanKind = trace.SpanKind.INTERNAL
) -> Iterator[trace.Span]:
    """A span that notes only the type of an error: its message may quote rows or secrets."""
    with tracer.start_as_current_span(
        name, kind=kind, attributes=attributes, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield current
        except Exception as error:
            current.set_attribute("error.type", type(error).__name__)
            current.set_status(trace.StatusCode.ERROR)
            raise


def configure_tracing() -> bool:
    """Export spans over OTLP/HTTP if the standard variables ask for it. Says whether spans are exported."""
    if not _otlp("ENDPOINT") or os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return False
    if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return True
    if (protocol := _otlp("PROTOCOL")) not in ("", "http/protobuf"):
        raise InputError(f"Wrong setting: OTEL_EXPORTER_OTLP_PROTOCOL is {protocol}; whyset sends http/protobuf.")
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        logging.getLogger(__name__).warning(
            "An OTLP endpoint is set, but no spans are sent: "
            "install opentelemetry-sdk and opentelemetry-exporter-otlp-proto-http."
        )
        return False

    resource = Resource.create()
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "whyset"}))
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return True


def _otlp(name: str) -> str:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")

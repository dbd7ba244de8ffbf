"""Where a process reports: logs on stderr, with secrets struck out of every line, and spans over OTLP."""

import logging
import os
import sys

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor

from whyset.common.errors import InputError
from whyset.common.redaction import Redactor
from whyset.common.settings import LogSettings


def _redacting(redactor: Redactor) -> Processor:
    def cleaned(_: object, __: str, event: EventDict) -> EventDict:
        return {name: redactor.clean(each) if isinstance(each, str) else each for name, each in event.items()}

    return cleaned


def configure_logging() -> None:
    settings = LogSettings.load()
    as_text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(colors=False)
        if as_text
        else structlog.processors.JSONRenderer(ensure_ascii=False)
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.processors.TimeStamper("iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.stdlib.ExtraAdder(),
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                _redacting(Redactor()),
                renderer,
            ]
        )
    )
    # Libraries stay at WARNING: below it they log whole URLs, and a chat bot's URL is a secret.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("whyset").setLevel(settings.log_level.upper())
    logging.captureWarnings(True)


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

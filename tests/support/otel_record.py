"""Record requests that overlap with OpenTelemetry's Python SDK, and save them in each form that it can write.

spans.tsv gets what the SDK itself says of each span, for otel_judge.py.
"""

import asyncio
import importlib
import pathlib
import random

# Only the Python that runs this has these.
json_format = importlib.import_module("google.protobuf.json_format")
encoder = importlib.import_module("opentelemetry.exporter.otlp.proto.common.trace_encoder")
api = importlib.import_module("opentelemetry.trace")
sdk = importlib.import_module("opentelemetry.sdk.trace")
export = importlib.import_module("opentelemetry.sdk.trace.export")
memory = importlib.import_module("opentelemetry.sdk.trace.export.in_memory_span_exporter")
resources = importlib.import_module("opentelemetry.sdk.resources")

finished = memory.InMemorySpanExporter()
rng = random.Random(1)


def tracer(service):
    provider = sdk.TracerProvider(resource=resources.Resource.create({"service.name": service}))
    provider.add_span_processor(export.SimpleSpanProcessor(finished))
    return provider.get_tracer("shop", "1.0")


web, stock = tracer("web"), tracer("stock")


async def work(service, name):
    with service.start_as_current_span(name, attributes={"rows": 3, "tables": ["a", "b"], "share": 0.5}) as span:
        await asyncio.sleep(rng.random() / 200)
        if rng.random() < 0.2:
            span.record_exception(TimeoutError("too slow"))
            span.set_status(api.StatusCode.ERROR, "too slow")


async def call():
    with web.start_as_current_span("GET", kind=api.SpanKind.CLIENT):
        with stock.start_as_current_span("GET /stock", kind=api.SpanKind.SERVER):
            await asyncio.gather(work(stock, "SELECT"), work(stock, "SELECT"))


async def request():
    await asyncio.sleep(rng.random() / 20)
    with web.start_as_current_span("GET /cart", kind=api.SpanKind.SERVER):
        await work(web, "check")
        await asyncio.gather(call(), call(), work(web, "price"))
        outlasting = asyncio.create_task(work(web, "audit"))
    await outlasting


async def serve():
    await asyncio.gather(*(request() for _ in range(30)))


def save(name, lines):
    pathlib.Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def row(span):
    parent = f"{span.parent.span_id:016x}" if span.parent else ""
    cells = [f"{span.context.span_id:016x}", parent, span.resource.attributes["service.name"], span.name]
    cells += [span.start_time, span.end_time, span.status.status_code.value, len(span.events)]
    return "\t".join(map(str, cells))


asyncio.run(serve())
spans = finished.get_finished_spans()
whole = encoder.encode_spans(spans)
batches = [encoder.encode_spans(spans[i : i + 50]) for i in range(0, len(spans), 50)]
save("spans.tsv", map(row, spans))
save("pretty.json", [json_format.MessageToJson(whole)])
save("snake.json", [json_format.MessageToJson(whole, preserving_proto_field_name=True, sort_keys=True)])
save("lines.json", (json_format.MessageToJson(batch, indent=None, use_integers_for_enums=True) for batch in batches))
save("console.json", (span.to_json() for span in spans))

// Records requests that overlap with OpenTelemetry's JavaScript SDK, which NODE_PATH must have.
//
//     otel_record.mjs REQUESTS LINES [TABLE]
//
// LINES gets a batch of OTLP/JSON on each line. TABLE gets what the SDK itself says of each span, for otel_judge.py.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { setImmediate as pause } from 'node:timers/promises';

const require = createRequire(import.meta.url);
const { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } = require('@opentelemetry/api');
const { resourceFromAttributes } = require('@opentelemetry/resources');
const { BasicTracerProvider } = require('@opentelemetry/sdk-trace-base');
const { JsonTraceSerializer } = require('@opentelemetry/otlp-transformer');

const BATCH_SIZE = 512;
const AT_ONCE = 20;

const [requests, ...paths] = process.argv.slice(2);
const [lines, table] = paths.map((path) => fs.openSync(path, 'w'));
const finished = [];
let begun = 0;
let worked = 0;

function row(span) {
  const ns = ([seconds, nanoseconds]) => BigInt(seconds) * 1000000000n + BigInt(nanoseconds);
  const place = [span.spanContext().spanId, span.parentSpanContext?.spanId, span.resource.attributes['service.name']];
  return [...place, span.name, ns(span.startTime), ns(span.endTime), span.status.code, span.events.length].join('\t');
}

function flush() {
  const batch = finished.splice(0);
  fs.writeSync(lines, JsonTraceSerializer.serializeRequest(batch));
  fs.writeSync(lines, '\n');
  if (table) fs.writeSync(table, batch.map((span) => `${row(span)}\n`).join(''));
}

function tracer(service) {
  const processor = { onStart() {}, onEnd: (span) => finished.push(span) < BATCH_SIZE || flush() };
  const resource = resourceFromAttributes({ 'service.name': service, 'host.name': 'shop-1' });
  return new BasicTracerProvider({ resource, spanProcessors: [processor] }).getTracer('shop', '1.0');
}

const web = tracer('web');
const stock = tracer('stock');

async function within(service, name, kind, attributes, context, body) {
  const span = service.startSpan(name, { kind, attributes }, context);
  await body(trace.setSpan(context, span), span);
  span.end();
}

function work(service, name, context) {
  const attributes = { 'db.system': 'postgresql', 'db.query.text': 'SELECT * FROM "items" WHERE id = $1', rows: worked };
  return within(service, name, SpanKind.INTERNAL, attributes, context, async (_, span) => {
    for (let turns = ++worked % 7; turns >= 0; turns--) await pause();
    if (worked % 20) return;
    span.addEvent('exception', { 'exception.type': 'Timeout' });
    span.setStatus({ code: SpanStatusCode.ERROR, message: 'too slow' });
  });
}

function http(service, name, kind, context, body) {
  const attributes = {
    'http.request.method': 'GET',
    'url.path': `/items/${begun}`,
    'server.address': 'shop.example',
    'server.port': 8080,
    'http.response.status_code': 200,
  };
  return within(service, name, kind, attributes, context, body);
}

function call(context) {
  const serve = (inner) => Promise.all([work(stock, 'SELECT', inner), work(stock, 'SELECT', inner)]);
  return http(web, 'GET', SpanKind.CLIENT, context, (sent) => http(stock, 'GET /stock', SpanKind.SERVER, sent, serve));
}

async function client() {
  while (begun++ < Number(requests)) {
    await http(web, 'GET /cart', SpanKind.SERVER, ROOT_CONTEXT, async (context) => {
      await work(web, 'check', context);
      await Promise.all([call(context), work(web, 'price', context)]);
    });
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, client));
flush();

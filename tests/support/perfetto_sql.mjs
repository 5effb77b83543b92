#!/usr/bin/env node
// Runs SQL on a trace in Perfetto's own engine.
//
//     perfetto_sql.mjs [--time] TRACE [SQL...]
//
// The trace is loaded once. Each row is printed as a line, with "|" between the columns and "-" for NULL.
// With no SQL, the rows are the errors and losses of the import. --time prints the seconds that loading took, and
// nothing of the engine's start, on standard error.
// The engine is the WebAssembly build in PERFETTO_UI, the folder that holds engine_bundle.js and
// trace_processor.wasm. If that is not set, it is the native trace_processor_shell that TRACE_PROCESSOR names.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import vm from 'node:vm';

export const IMPORT_ERRORS =
  "select name, sum(value) from stats where severity != 'info' and value > 0 group by name order by name";

// The numbers of Perfetto's trace_processor.proto.
const STREAM_MESSAGE = 1;
const RPC = { sequence: 1, request: 2, traceData: 101, queryArgs: 103, appendResult: 201, queryResult: 203 };
const METHOD = { append: 1, finalize: 2, query: 3 };
const QUERY_SQL = 1;
const RESULT = { column: 1, error: 2, batch: 3 };
const BATCH = { types: 1, integers: 2, doubles: 3, strings: 5, isLast: 6 };
const CELL = { integer: 2, double: 3, string: 4 };
const WIRE = { varint: 0, double: 1, bytes: 2 };

const CHUNK_SIZE = 8 << 20;

function encodeVarint(value) {
  const rest = Math.floor(value / 128);
  return rest ? [(value % 128) + 128, ...encodeVarint(rest)] : [value];
}

// A message from pairs of a field's number and its value, which is a number or a Buffer.
function encode(...pairs) {
  return Buffer.concat(pairs.flatMap(([number, value]) => Buffer.isBuffer(value)
    ? [Buffer.from([...encodeVarint(number << 3 | WIRE.bytes), ...encodeVarint(value.length)]), value]
    : [Buffer.from([...encodeVarint(number << 3 | WIRE.varint), ...encodeVarint(value)])]));
}

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
  }

  // Up to four bytes need no BigInt arithmetic, which is slow.
  varint() {
    const start = this.offset;
    while (this.bytes[this.offset++] & 128);
    let value = 0n;
    for (let end = this.offset, from; end > start; end = from) {
      from = Math.max(start, end - 4);
      let part = 0;
      for (let i = end - 1; i >= from; i--) part = part << 7 | (this.bytes[i] & 127);
      value = end === this.offset ? BigInt(part) : value << BigInt(7 * (end - from)) | BigInt(part);
    }
    return this.offset - start < 10 ? value : BigInt.asIntN(64, value);
  }

  slice(length) {
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }
}

// The contents of each field with this number. Replies hold only varints, doubles and runs of bytes.
function fieldsOf(message, number) {
  const found = [];
  for (const reader = new Reader(message); reader.offset < message.length; ) {
    const tag = Number(reader.varint());
    const value = (tag & 7) === WIRE.double ? reader.slice(8) : Number(reader.varint());
    const bytes = (tag & 7) === WIRE.bytes ? reader.slice(value) : null;
    if (tag >> 3 === number) found.push(bytes ?? value);
  }
  return found;
}

function throwAnyError(result) {
  const message = fieldsOf(result, RESULT.error).join('');
  if (message) throw new Error(message);
}

// Integers are BigInts.
function cellsOf(batch) {
  const part = (number) => Buffer.concat(fieldsOf(batch, number));
  const integers = new Reader(part(BATCH.integers));
  const doubles = new Reader(part(BATCH.doubles));
  const strings = part(BATCH.strings).toString().split('\0');
  let stringCount = 0;
  return [...part(BATCH.types)].map((type) => {
    switch (type) {
      case CELL.integer: return integers.varint();
      case CELL.double: return doubles.slice(8).readDoubleLE();
      case CELL.string: return strings[stringCount++];
      default: return null;
    }
  });
}

// Each of these two gives a function that takes a request's bytes, and one that gives more bytes of the replies.
// The bundle is written for a web worker, which fetches its WebAssembly and is then sent a message port.
async function connectToBundle(folder) {
  const self = { location: { href: 'file:///' } };
  const received = [];
  const port = { postMessage: (bytes) => received.push(Buffer.from(bytes)) };
  const scope = {
    self,
    process: undefined,
    console: { log() {}, warn() {}, error() {} },
    importScripts() {},
    XMLHttpRequest: class {
      open() {}
      send() { this.response = fs.readFileSync(path.join(folder, 'trace_processor.wasm')); }
    },
  };
  const source = fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8');
  vm.compileFunction(source, Object.keys(scope))(...Object.values(scope));
  await new Promise(setImmediate);
  self.onmessage({ data: port });
  return { send: (data) => port.onmessage({ data }), receive: () => received.shift() ?? Buffer.alloc(0) };
}

// Node's own pipes cannot be waited on, so these are named ones. Each is held open while its ends are opened.
function connectToProgram(program) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'perfetto'));
  const [requests, replies] = ['requests', 'replies'].map((name) => {
    const pipe = path.join(folder, name);
    execFileSync('mkfifo', [pipe]);
    const [both, reading, writing] = ['r+', 'r', 'w'].map((flags) => fs.openSync(pipe, flags));
    fs.closeSync(both);
    return { reading, writing };
  });
  fs.rmSync(folder, { recursive: true });
  spawn(program, ['--stdiod'], { stdio: [requests.reading, replies.writing, 'ignore'] }).unref();
  [requests.reading, replies.writing].forEach((descriptor) => fs.closeSync(descriptor));
  const chunk = Buffer.allocUnsafe(1 << 16);
  return {
    send: (data) => fs.writeFileSync(requests.writing, data),
    receive: () => Buffer.from(chunk.subarray(0, fs.readSync(replies.reading, chunk))),
  };
}

function isLastResult(result) {
  return fieldsOf(result, RESULT.batch).some((batch) => fieldsOf(batch, BATCH.isLast).at(-1));
}

export class Engine {
  #sequence = 0;
  #connection;
  #received = Buffer.alloc(0);

  static async start() {
    const { PERFETTO_UI, TRACE_PROCESSOR } = process.env;
    const engine = new Engine();
    if (!PERFETTO_UI && !TRACE_PROCESSOR) throw new Error('neither PERFETTO_UI nor TRACE_PROCESSOR is set');
    engine.isCurrent = !PERFETTO_UI;
    engine.#connection = PERFETTO_UI ? await connectToBundle(PERFETTO_UI) : connectToProgram(TRACE_PROCESSOR);
    return engine;
  }

  #nextReply() {
    for (;;) {
      const reader = new Reader(this.#received.subarray(1));
      const length = Number(reader.varint());
      const reply = reader.slice(length);
      if (length && reply.length === length) {
        this.#received = this.#received.subarray(1 + reader.offset);
        return reply;
      }
      const more = this.#connection.receive();
      if (!more.length) throw new Error('the engine crashed');
      this.#received = Buffer.concat([this.#received, more]);
    }
  }

  // Only a query has more than one reply.
  #call(method, resultNumber, ...args) {
    const request = encode([RPC.sequence, this.#sequence++], [RPC.request, method], ...args);
    const results = [];
    this.#connection.send(encode([STREAM_MESSAGE, request]));
    do {
      results.push(...fieldsOf(this.#nextReply(), resultNumber));
      results.slice(-1).forEach(throwAnyError);
    } while (method === METHOD.query && !isLastResult(results.at(-1)));
    return results;
  }

  // Replaces any trace that was loaded before.
  load(file) {
    const descriptor = fs.openSync(file);
    const chunk = Buffer.allocUnsafe(CHUNK_SIZE);
    for (let length; (length = fs.readSync(descriptor, chunk)) > 0; ) {
      this.#call(METHOD.append, RPC.appendResult, [RPC.traceData, chunk.subarray(0, length)]);
    }
    fs.closeSync(descriptor);
    this.#call(METHOD.finalize);
  }

  // An array of rows, each an array of cells.
  query(sql) {
    const results = this.#call(METHOD.query, RPC.queryResult, [RPC.queryArgs, encode([QUERY_SQL, Buffer.from(sql)])]);
    const width = fieldsOf(results[0], RESULT.column).length;
    const rows = [];
    for (const cells of results.flatMap((result) => fieldsOf(result, RESULT.batch)).map(cellsOf)) {
      for (let i = 0; i < cells.length; i += width) rows.push(cells.slice(i, i + width));
    }
    return rows;
  }
}

async function main(args) {
  const timed = args[0] === '--time';
  const [trace, ...queries] = args.slice(timed ? 1 : 0);
  if (!trace) throw new Error('usage: perfetto_sql.mjs [--time] TRACE [SQL...]');
  const engine = await Engine.start();
  const start = performance.now();
  engine.load(trace);
  if (timed) console.error(((performance.now() - start) / 1000).toFixed(3));
  for (const sql of queries.length ? queries : [IMPORT_ERRORS]) {
    process.stdout.write(engine.query(sql).map((row) => `${row.map((cell) => cell ?? '-').join('|')}\n`).join(''));
  }
}

if (fs.realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  await main(process.argv.slice(2)).catch((error) => {
    console.error(`perfetto_sql.mjs: ${error.message}`);
    process.exitCode = 1;
  });
}

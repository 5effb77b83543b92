// Holds the worker's WrittenFile equal to an array of bytes, under seeded writes and reads at any offset.
//
//     written_file.mjs MODULE waiting|at-once
import assert from 'node:assert';

const SIZE = 3 << 20;
// Node has no FileReaderSync, so these Blobs give their bytes at once.
globalThis.Blob = class {
  constructor(parts = []) {
    this.bytes = Buffer.concat(parts.map((part) => part.bytes ?? part));
    this.size = this.bytes.length;
  }

  slice(start, end) {
    return new Blob([this.bytes.subarray(start, end)]);
  }

  stream() {
    let left = this.bytes;
    const read = (to) => new Promise((resolve) => {
      const count = left.copy(to, 0, 0, 300_000);
      left = left.subarray(count);
      resolve({ value: to.subarray(0, count) });
    });
    return { getReader: () => ({ read, cancel() {} }) };
  }
};
globalThis.FileReaderSync = class {
  readAsArrayBuffer = (blob) => new Uint8Array(blob.bytes).buffer;
};
globalThis.Response = class {
  constructor(bytes) {
    const blob = new Blob([bytes]);
    this.blob = () => new Promise((resolve) => setImmediate(resolve, blob));
  }
};
if (process.argv[3] === 'waiting') WebAssembly.Suspending ??= class {};
else delete WebAssembly.Suspending;
const { WrittenFile } = await import(process.argv[2]);

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const noise = Uint8Array.from({ length: 1 << 17 }, () => below(256));
const [file, model] = [new WrittenFile(), Buffer.alloc(SIZE + noise.length)];
let [size, at] = [0, 0];

// About 20 MB, so that most of the log is stored.
for (let round = 0; round < 1500; round++) {
  if (below(3) || at > SIZE) at = below(2) ? below(SIZE) : 8192 * below(SIZE / 8192);
  const bytes = noise.subarray(below(1 << 16)).subarray(0, below(2) ? 8192 : 1 + below(40000));
  const taken = await file.write(bytes, at);
  model.set(bytes.subarray(0, taken), at);
  size = Math.max(size, at += taken);
  assert.equal(file.size, size);

  const from = below(size);
  const got = Buffer.alloc(Math.min(below(50000), size - from), 0xff);
  for (let done = 0; done < got.length;) done += await file.read(got.subarray(done), from + done) || assert.fail('an early end');
  assert(got.equals(model.subarray(from, from + got.length)), `round ${round}`);
}
assert.equal(file.read(new Uint8Array(1), size), 0);

// A queue: it is read in order while it grows, so that the reader meets the end of what was stored.
const queue = new WrittenFile();
for (let read = 0; read < 20 << 20;) {
  while (queue.size < read + (9 << 20)) await queue.write(noise.subarray(queue.size % noise.length), queue.size);
  const got = Buffer.alloc(noise.length - (read % noise.length));
  const count = await queue.read(got, read);
  assert(got.subarray(0, count).equals(noise.subarray(read % noise.length).subarray(0, count)));
  read += count;
}

// A Blob as a file that is read in slices.
//
// Each slice is a round trip to another process, so slices grow while reads are in order. Past a certain size they
// come from a stream instead, which the browser fills while the program works.
import { after, canWait } from "./waiting.js";

/** @import {Soon} from "./waiting.js" */

const LEAST_SLICE = 64 << 10;
const MOST_SLICE = (canWait ? 1 : 4) << 20;
const MOST_SLICES = 8;

/**
 * @typedef {object} Slice
 * @property {number} start
 * @property {Uint8Array<ArrayBuffer>} bytes
 * @property {ReadableStreamBYOBReader} [stream] of what follows
 */

/**
 * Chromium collects a stream that nothing refers to, even while a read waits for it. The program would then never go on.
 *
 * @type {Set<ReadableStreamBYOBReader>}
 */
const awaited = new Set();

/** The garbage collector would let hundreds of megabytes pile up. @type {(slice: Slice | undefined) => void} */
function drop(slice) {
	slice?.bytes.buffer.transfer?.(0);
	slice?.stream?.cancel();
}

export class BlobFile {
	/** The most recently used is last. @type {Slice[]} */
	#slices = [];

	/** @param {Blob} blob may later be replaced by a longer one with the same start */
	constructor(blob) {
		this.blob = blob;
	}

	get size() {
		return this.blob.size;
	}

	/** Gives how many bytes it read, which is 0 only at the end. @type {(to: Uint8Array, at: number) => Soon<number>} */
	read(to, at) {
		if (at >= this.size) return 0;
		const held = this.#take(({ start, bytes }) => at >= start && at < start + bytes.length);
		return after(held ?? this.#load(at, to.length), (slice) => {
			const part = slice.bytes.subarray(at - slice.start, at - slice.start + to.length);
			this.#slices.push(slice);
			to.set(part);
			return part.length;
		});
	}

	/** @type {(test: (slice: Slice) => boolean) => Slice | undefined} */
	#take(test) {
		const index = this.#slices.findIndex(test);
		return index < 0 ? undefined : this.#slices.splice(index, 1)[0];
	}

	/** @type {(at: number, wanted: number) => Soon<Slice>} */
	#load(at, wanted) {
		const before = this.#take(({ start, bytes }) => start + bytes.length === at);
		if (canWait && before?.bytes.buffer.byteLength === MOST_SLICE) return this.#loadFromStream(at, before);

		const size = Math.min(Math.max(wanted, LEAST_SLICE, 2 * (before?.bytes.length ?? 0)), MOST_SLICE);
		drop(before ?? (this.#slices.length < MOST_SLICES ? undefined : this.#slices.shift()));
		return { start: at, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.slice(at, at + size))) };
	}

	/** @type {(at: number, before: Slice) => Promise<Slice>} */
	async #loadFromStream(at, before) {
		const stream = before.stream ?? this.blob.slice(at).stream().getReader({ mode: "byob" });
		awaited.add(stream);
		const { value } = await stream.read(new Uint8Array(before.bytes.buffer)).catch(() => ({ value: undefined }));
		awaited.delete(stream);
		// If the stream has ended or failed, a plain read gets what is new, or says what is wrong.
		return value?.length ? { start: at, bytes: value, stream } : this.#load(at, 0);
	}
}

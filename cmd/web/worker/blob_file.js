// A Blob as a file that is read in slices.

const LEAST_SLICE = 64 << 10;
const MOST_SLICE = 4 << 20;
const MOST_SLICES = 8;

/** @typedef {{start: number, bytes: Uint8Array<ArrayBuffer>}} Slice */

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

	/** Returns how many bytes it read, which is 0 only at the end. @type {(to: Uint8Array, at: number) => number} */
	read(to, at) {
		if (at >= this.size) return 0;
		const slice = this.#take(({ start, bytes }) => at >= start && at < start + bytes.length) ?? this.#load(at, to.length);
		this.#slices.push(slice);
		const part = slice.bytes.subarray(at - slice.start, at - slice.start + to.length);
		to.set(part);
		return part.length;
	}

	/** @type {(test: (slice: Slice) => boolean) => Slice | undefined} */
	#take(test) {
		const index = this.#slices.findIndex(test);
		return index < 0 ? undefined : this.#slices.splice(index, 1)[0];
	}

	/** Each slice is a round trip to another process, so they grow while reads are in order. @type {(at: number, wanted: number) => Slice} */
	#load(at, wanted) {
		const before = this.#take(({ start, bytes }) => start + bytes.length === at);
		const size = Math.min(Math.max(wanted, LEAST_SLICE, 2 * (before?.bytes.length ?? 0)), MOST_SLICE);
		const dropped = before ?? (this.#slices.length < MOST_SLICES ? undefined : this.#slices.shift());
		// The garbage collector would let hundreds of megabytes pile up.
		dropped?.bytes.buffer.transfer?.(0);
		return { start: at, bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.slice(at, at + size))) };
	}
}

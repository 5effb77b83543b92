// A file that a program writes: a result, or scratch space.
//
// Blobs cannot be changed, so every write is appended to a log, and a list of extents says where in the log each part
// of the file now is. Only the end of the log is in memory.
import { BlobFile } from "./blob_file.js";
import { store } from "./storage.js";
import { after, canWait } from "./waiting.js";

/** @import {Soon} from "./waiting.js" */

const TAIL_SIZE = 8 << 20;

/** The file's bytes from `start` to `end` are in the log at `at`. @typedef {{start: number, end: number, at: number}} Extent */

export class WrittenFile {
	/** In order, and none overlaps another. @type {Extent[]} */
	#extents = [];
	/** @type {Blob[]} */
	#parts = [];
	#stored = new BlobFile(new Blob());
	#tail = new Uint8Array(TAIL_SIZE);
	#tailStart = 0;
	#tailUsed = 0;
	/** The part before the tail may still be on its way. @type {Soon<void>} */
	#storing = undefined;

	get size() {
		return this.#extents.at(-1)?.end ?? 0;
	}

	/** Gives how many bytes it took. @type {(bytes: Uint8Array, at: number) => Soon<number>} */
	write(bytes, at) {
		const count = Math.min(bytes.length, TAIL_SIZE - this.#tailUsed);
		if (count) this.#place({ start: at, end: at + count, at: this.#tailStart + this.#tailUsed });
		this.#tail.set(bytes.subarray(0, count), this.#tailUsed);
		this.#tailUsed += count;
		if (this.#tailUsed < TAIL_SIZE) return count;
		return after(this.#storing, () => {
			this.#storeTail();
			return count;
		});
	}

	/** Gives how many bytes it read, which is 0 only at the end. @type {(to: Uint8Array, at: number) => Soon<number>} */
	read(to, at) {
		const extent = this.#extents[this.#firstEndingAfter(at)];
		if (!extent) return 0;
		if (at < extent.start) return to.subarray(0, extent.start - at).fill(0).length;

		const part = to.subarray(0, extent.end - at);
		const from = extent.at + at - extent.start;
		if (from < this.#tailStart) return after(this.#storing, () => this.#stored.read(part, from));
		part.set(this.#tail.subarray(from - this.#tailStart).subarray(0, part.length));
		return part.length;
	}

	/** For a file that was written from start to end, as results are. @returns {Soon<Blob>} */
	toBlob() {
		return after(this.#storing, () => new Blob([...this.#parts, this.#tail.subarray(0, this.#tailUsed)]));
	}

	/** Where the program cannot wait, the browser keeps a plain Blob wherever it sees fit. */
	#storeTail() {
		this.#storing = after(canWait ? store(this.#tail) : new Blob([this.#tail]), (part) => {
			this.#parts.push(part);
			this.#stored.blob = new Blob(this.#parts);
		});
		this.#tailStart += TAIL_SIZE;
		this.#tailUsed = 0;
	}

	/** @type {(at: number) => number} */
	#firstEndingAfter(at) {
		let [low, high] = [0, this.#extents.length];
		while (low < high) {
			const middle = (low + high) >> 1;
			if (this.#extents[middle].end > at) high = middle;
			else low = middle + 1;
		}
		return low;
	}

	/** Cuts away what the new extent covers. @type {(extent: Extent) => void} */
	#place(extent) {
		const extents = this.#extents;
		const newest = extents.at(-1);
		if (newest?.end === extent.start && newest.at + newest.end - newest.start === extent.at) {
			newest.end = extent.end;
			return;
		}
		const [first, last] = [this.#firstEndingAfter(extent.start), this.#firstEndingAfter(extent.end)];
		const [left, right] = [extents[first], extents[last]];
		const kept = left?.start < extent.start ? [{ ...left, end: extent.start }] : [];
		if (right?.start < extent.end) extents[last] = { ...right, start: extent.end, at: right.at + extent.end - right.start };
		extents.splice(first, last - first, ...kept, extent);
	}
}

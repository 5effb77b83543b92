// Moves bytes out of memory and into the browser's storage.
//
// A page that is opened from disk gets no file system, so this uses the Cache API, which it does get. That API
// cannot be called synchronously, so it serves only where WebAssembly can wait for a promise. Elsewhere the bytes
// become a plain Blob, which the browser keeps where it sees fit.

const NAME = "evtools-scratch";

/** Entries are named by URLs. Nothing is ever fetched from this one. */
const KEY = `https://scratch.invalid/${Math.random()}`;

export const canWait = "Suspending" in WebAssembly;

/** @type {Promise<Cache | undefined> | undefined} */
let opening;

/**
 * The entry is deleted at once. Like a file that is unlinked while open, the Blob can still be read, and nothing is
 * left on the disk once it is dropped.
 *
 * @param {Uint8Array<ArrayBuffer>} bytes free for reuse once the result is there
 * @returns {Promise<Blob>}
 */
export async function store(bytes) {
	const cache = await (opening ??= self.caches?.open(NAME).catch(() => undefined));
	if (!cache) return new Blob([bytes]);
	await cache.put(KEY, new Response(bytes));
	const blob = await /** @type {Response} */ (await cache.match(KEY)).blob();
	await cache.delete(KEY);
	return blob;
}

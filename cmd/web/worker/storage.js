// Moves bytes out of memory and into the browser's storage.
//
// A page that is opened from disk gets no file system, so this uses the Cache API, which it does get. That API
// gives promises, so it serves only where the program can wait for them.

const NAME = "evtools-scratch";

/** Entries are named by URLs. Nothing is ever fetched from this one. */
const newKey = () => `https://scratch.invalid/${Math.random()}`;

/** @type {Promise<Cache | undefined> | undefined} */
let opening;

/**
 * The cache is deleted at once. Like a file that is unlinked while open, it can still be used, and nothing of a trace
 * stays on the disk, however the worker ends.
 */
async function openNameless() {
	const cache = await caches.open(NAME);
	await caches.delete(NAME);
	return cache;
}

/**
 * The space is freed when the Blob is dropped.
 *
 * @param {Uint8Array<ArrayBuffer>} bytes copied at once
 * @returns {Promise<Blob>}
 */
export async function store(bytes) {
	const [key, response] = [newKey(), new Response(bytes)];
	const cache = await (opening ??= openNameless().catch(() => undefined));
	if (!cache) return response.blob();
	await cache.put(key, response);
	const blob = await /** @type {Response} */ (await cache.match(key)).blob();
	await cache.delete(key);
	return blob;
}

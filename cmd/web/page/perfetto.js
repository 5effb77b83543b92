// Hands a trace to the Perfetto UI, as its documentation on deep linking describes.

const PING_INTERVAL_MS = 100;

/** False if the window is closed first. @type {(viewer: Window, origin: string) => Promise<boolean>} */
function whenListening(viewer, origin) {
	return new Promise((resolve) => {
		const finish = (/** @type {boolean} */ isListening) => {
			clearInterval(timer);
			removeEventListener("message", onMessage);
			resolve(isListening);
		};
		const onMessage = (/** @type {MessageEvent} */ event) => {
			if (event.source === viewer && event.origin === origin && event.data === "PONG") finish(true);
		};
		const timer = setInterval(() => (viewer.closed ? finish(false) : viewer.postMessage("PING", "*")), PING_INTERVAL_MS);
		addEventListener("message", onMessage);
	});
}

/** The trace goes only to a window that is at `origin`. @type {(viewer: Window, origin: string, trace: Blob, fileName: string) => Promise<boolean>} */
export async function handOver(viewer, origin, trace, fileName) {
	const buffer = await trace.arrayBuffer();
	if (!(await whenListening(viewer, origin))) return false;
	viewer.postMessage({ perfetto: { buffer, title: fileName, fileName } }, origin, [buffer]);
	return true;
}

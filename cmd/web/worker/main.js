// Runs one program, and is then ended by the page, which frees all its memory.
import { BlobFile } from "./blob_file.js";
import { canWait } from "./waiting.js";
import { Exit, systemCalls } from "./wasi.js";
import { WrittenFile } from "./written_file.js";

/** @import {Job, Outcome, Report} from "../messages.d.ts" */

const PROGRESS_INTERVAL_MS = 200;

/** @type {(report: Report) => void} */
const report = (report) => postMessage(report);

/** The share of its inputs that a program has got through. @type {(inputs: BlobFile[]) => (file: unknown, at: number) => void} */
function progressOf(inputs) {
	const total = inputs.reduce((sum, file) => sum + file.size, 0) || 1;
	/** @type {Map<unknown, number>} */
	const positions = new Map(inputs.map((file) => [file, 0]));
	let due = 0;
	return (file, at) => {
		if (!positions.has(file)) return;
		positions.set(file, at);
		const progress = [...positions.values()].reduce((sum, each) => sum + each) / total;
		if (performance.now() < due && progress !== 1) return;
		due = performance.now() + PROGRESS_INTERVAL_MS;
		report({ progress });
	};
}

/** The other half of wasi/stoppable.c. @type {(exports: () => WebAssembly.Exports) => WebAssembly.ModuleImports} */
function stoppableCalls(exports) {
	const stop = Symbol("stop");
	return {
		catchStop(/** @type {number[]} */ ...args) {
			try {
				return /** @type {Function} */ (exports().startStoppable)(...args);
			} catch (thrown) {
				if (thrown !== stop) throw thrown;
				return false;
			}
		},
		throwStop() {
			throw stop;
		},
	};
}

/** @type {(module: WebAssembly.Module, job: Job) => Promise<Outcome>} */
async function run(module, { args, files, input }) {
	const given = new Map([...files].map(([name, blob]) => [name, new BlobFile(blob)]));
	/** @type {Map<string, BlobFile | WrittenFile>} */
	const folder = new Map(given);
	const [stdin, stdout, stderr] = [new BlobFile(input ?? new Blob()), new WrittenFile(), new WrittenFile()];

	/** @type {WebAssembly.Instance} */
	const instance = await WebAssembly.instantiate(module, {
		worker: stoppableCalls(() => instance.exports),
		wasi_snapshot_preview1: systemCalls({
			args: ["evtools", ...args],
			standard: [stdin, stdout, stderr],
			folder,
			memory: () => /** @type {WebAssembly.Memory} */ (instance.exports.memory).buffer,
			onRead: progressOf([stdin, ...given.values()]),
		}),
	});
	const start = /** @type {() => void} */ (instance.exports._start);
	let status = 0;
	try {
		await (canWait ? WebAssembly.promising(start) : start)();
	} catch (thrown) {
		if (!(thrown instanceof Exit)) throw thrown;
		status = thrown.status;
	}

	const written = [...folder.values()].find((file) => file instanceof WrittenFile);
	return {
		status,
		output: await (written ?? stdout).toBlob(),
		messages: (await (await stderr.toBlob()).text()).split("\n").slice(0, -1),
	};
}

onmessage = ({ data: { module, job } }) =>
	run(module, job).then(
		(outcome) => report({ outcome }),
		(error) => report({ failure: { name: error.name, message: error.message } }),
	);

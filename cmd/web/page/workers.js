// Runs programs, each in a worker of its own.
import packedPrograms from "evtools.wasm.gz";
import workerScript from "worker.txt";

/** @import {Job, Outcome, Report} from "../messages.d.ts" */

/** Each may take about 100 MB. */
const MOST_AT_ONCE = 2;

/**
 * @typedef {object} Task
 * @property {Job} job
 * @property {string} label what it does, for people
 * @property {number} progress from 0 to 1
 * @property {Worker} [worker] once it runs
 * @property {(outcome: Outcome) => void} resolve
 * @property {(error: Error) => void} reject
 */

export class Cancelled extends Error {}

/** Those that run, and then those that wait. @type {Task[]} */
const tasks = [];
const workerUrl = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
const compiled = compile();

/** @type {(tasks: readonly Task[]) => void} */
let onChange = () => {};

async function compile() {
	const text = atob(packedPrograms);
	const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
	const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
	return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** @type {(task: Task) => void} */
function remove(task) {
	if (!tasks.includes(task)) return;
	task.worker?.terminate();
	tasks.splice(tasks.indexOf(task), 1);
	startWaiting();
}

/** @type {(task: Task) => Worker} */
function start(task) {
	const worker = new Worker(workerUrl);
	const fail = (/** @type {Error} */ error) => {
		remove(task);
		task.reject(error);
	};
	worker.onerror = (event) => fail(new Error(event.message ?? "the worker did not start"));
	worker.onmessage = (/** @type {MessageEvent<Report>} */ { data }) => {
		if ("progress" in data) {
			task.progress = data.progress;
			onChange(tasks);
		} else if ("outcome" in data) {
			remove(task);
			task.resolve(data.outcome);
		} else {
			fail(Object.assign(new Error(), data.failure));
		}
	};
	compiled.then((module) => worker.postMessage({ module, job: task.job })).catch(fail);
	return worker;
}

function startWaiting() {
	for (const task of tasks.slice(0, MOST_AT_ONCE)) task.worker ??= start(task);
	onChange(tasks);
}

/** Rejects with Cancelled, or with what the browser threw. @type {(job: Job, label: string) => Promise<Outcome>} */
export function runProgram(job, label) {
	return new Promise((resolve, reject) => {
		tasks.push({ job, label, progress: 0, resolve, reject });
		startWaiting();
	});
}

export function cancelPrograms() {
	for (const task of tasks.splice(0)) {
		task.worker?.terminate();
		task.reject(new Cancelled());
	}
	onChange(tasks);
}

/** @type {(listener: typeof onChange) => void} */
export function watchPrograms(listener) {
	onChange = listener;
}

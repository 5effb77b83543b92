// Where the time went: the table of names, the accelerators and the flame graph.
import { bar, find, make, nameTag } from "./dom.js";
import { number, percent, rowsOf } from "./figures.js";
import { Panel } from "./panel.js";
import { Table } from "./table.js";

/** @import {Pipeline} from "./pipeline.js" */

const MOST_NAMES = 20000;
const MOST_FLAME_HEIGHT = 620;

const [names, devices, flame] = ["#names", "#devices", "#flame"].map((id) => new Panel(find(id, HTMLElement)));
const search = find("#search", HTMLInputElement);
const kind = find("#kind", HTMLSelectElement);

/** @type {(output: Blob) => Promise<string[][]>} */
const readRows = async (output) => rowsOf(await output.text());

/** @type {(panel: Panel, ...parts: Node[]) => void} */
const fill = (panel, ...parts) => find(".body", HTMLElement, panel.section).replaceChildren(...parts);

/** @type {(source: Pipeline) => Pipeline} */
export function namesOf(source) {
	return source.pipe("Summing up", "evstat", "-s", "self", "-n", `${MOST_NAMES}`, ...(kind.value ? ["-e", kind.value] : []));
}

/** @type {(pipeline: Pipeline, said: string[]) => Promise<void>} */
async function showNames(pipeline, said) {
	names.reset(pipeline);
	fill(names);
	const result = await names.run(pipeline, readRows, said);
	if (!result) return;

	const table = new Table(result.value, /^(self|change)/);
	search.oninput = () => table.search(search.value);
	table.search(search.value);
	fill(names, table.element);
	if (result.value.length > MOST_NAMES) names.say("note", `These are the first ${number(MOST_NAMES)} names. With -n 0, the command gives all.`);
}

/** The parts of a device's span, which add up to all of it. @type {(headings: string[], row: string[]) => HTMLElement} */
function breakdown(headings, row) {
	const cell = (/** @type {string} */ heading) => row[headings.indexOf(heading)];
	const [idle, compute, communication, overlap] = ["idle", "compute", "communication", "overlap"].map(
		(part) => Number(cell(`${part}_ns`)) / Number(cell("span_ns")) || 0,
	);
	const exposed = communication - overlap;
	const parts = Object.entries({ compute, communication: exposed, memory: Math.max(1 - compute - exposed - idle, 0), idle });
	const title = cell("trace") === "-" ? cell("device") : `${cell("device")} · ${cell("trace")}`;
	const label = parts.map(([part, share]) => `${part} ${percent(100 * share)}`).join(", ");
	const stack = make("div", { className: "stack", role: "img", title: label, ariaLabel: label }, ...parts.map(([part, share]) => bar(share, part)));
	return make("div", { className: "device" }, nameTag(title), stack);
}

/** @type {(pipeline: Pipeline, said: string[]) => Promise<void>} */
async function showDevices(pipeline, said) {
	devices.reset(pipeline);
	fill(devices);
	const result = await devices.run(pipeline, readRows, said);
	if (!result) return;

	const [headings, ...rows] = result.value;
	const isShown = headings.map((heading, index) => !/percent|count/.test(heading) && rows.some((row) => row[index] !== "-"));
	const table = new Table(result.value.map((row) => row.filter((_, index) => isShown[index])), /^$/);
	fill(devices, ...rows.slice(0, 16).map((row) => breakdown(headings, row)), table.element);
}

/** The picture's own script zooms and searches, in a sandbox. @type {(pipeline: Pipeline, said: string[]) => Promise<void>} */
async function showFlame(pipeline, said) {
	flame.reset(pipeline);
	fill(flame);
	const result = await flame.run(pipeline, (output) => output.slice(0, 1000).text(), said);
	if (!result) return;

	const src = URL.createObjectURL(new Blob([result.output], { type: "image/svg+xml" }));
	const height = `${Math.min(Number(/ height="(\d+)"/.exec(result.value)?.[1]), MOST_FLAME_HEIGHT)}`;
	const frame = make("iframe", { title: "Flame graph", src, height, onload: () => URL.revokeObjectURL(src) });
	frame.sandbox.add("allow-scripts");
	fill(flame, frame);
}

export function hideResults() {
	for (const panel of [names, devices, flame]) {
		panel.reset();
		fill(panel);
		panel.section.hidden = true;
	}
}

/**
 * @param {Pipeline} source one trace, or two files to compare
 * @param {object} known
 * @param {string[]} known.said the messages that are on the page already
 * @param {boolean} known.hasDevice
 * @param {Pipeline} [known.names] from namesOf(), if it has been started
 */
export function showResults(source, { said, hasDevice, names: started }) {
	const compares = source.files.size === 2 && !source.args.length;
	find("h2", HTMLElement, names.section).textContent = compares ? "What changed, by self time" : "Names by self time";
	names.section.hidden = flame.section.hidden = false;
	devices.section.hidden = !hasDevice;
	kind.onchange = () => showNames(namesOf(source), said);
	showNames(started ?? namesOf(source), said);
	showFlame(source.pipe("Drawing the flame graph", "ev2svg"), said);
	if (hasDevice) showDevices(source.pipe("Measuring the accelerators", "evgpu"), said);
}

/** For another trace, to which they may not apply. */
export function clearChoices() {
	search.value = kind.value = "";
}

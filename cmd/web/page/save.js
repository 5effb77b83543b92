// Saving the trace in a format, or opening it in Perfetto.
import { find, make } from "./dom.js";
import { bytes } from "./figures.js";
import { Panel } from "./panel.js";
import { handOver } from "./perfetto.js";
import { asOperand } from "./pipeline.js";
import { withoutArticle } from "./survey.js";

/** @import {Pipeline} from "./pipeline.js" */
/** @typedef {{name: string, description: string, writer: string, suffix: string}} Format */

/**
 * @typedef {object} Subject
 * @property {Pipeline} source
 * @property {string} stem of the file's name
 * @property {boolean} isPartial
 * @property {string[]} said the messages that are on the page already
 */

const PERFETTO = "pftrace";

const panel = new Panel(find("#save", HTMLElement));
const format = find("#format", HTMLSelectElement);
const packing = find("#packing", HTMLSelectElement);
const address = find("#perfetto-address", HTMLInputElement);

/** @type {Format[]} */
let formats = [];
let savedUrl = "";

/** @type {(all: Format[]) => void} */
export function offerFormats(all) {
	formats = all.filter(({ writer }) => writer);
	format.append(
		...formats.map(({ name, description, suffix }) => new Option(`${withoutArticle(description)} (${suffix})`, name, name === PERFETTO, name === PERFETTO)),
	);
}

/** @type {(subject: Subject, formatName: string, packed: string) => {pipeline: Pipeline, name: string}} */
function conversion({ source, stem, isPartial }, formatName, packed) {
	const { writer, suffix } = /** @type {Format} */ (formats.find(({ name }) => name === formatName));
	const name = stem + (source.files.has(stem + suffix + packed) ? ".out" : "") + suffix + packed;
	// A whole file need not stream, and with lanes every viewer nests its slices rightly.
	const options = [...(formatName === "json" ? ["-l"] : []), ...(isPartial ? ["-k"] : [])];
	return { name, pipeline: source.pipe(`Writing ${name}`, writer, ...options, "-o", asOperand(name)) };
}

/** @type {(subject: Subject) => Promise<void>} */
async function save(subject) {
	const { pipeline, name } = conversion(subject, format.value, packing.value);
	panel.reset(pipeline);
	const result = await panel.run(pipeline, () => {}, subject.said);
	if (!result) return;

	URL.revokeObjectURL(savedUrl);
	savedUrl = URL.createObjectURL(new Blob([result.output], { type: "application/octet-stream" }));
	const link = make("a", { href: savedUrl, download: name }, name);
	panel.say("note", "Made ", link, `, ${bytes(result.output.size)}.`);
	link.click();
}

/** The window opens first, since a browser allows that only just after a click. @type {(subject: Subject) => Promise<void>} */
async function openInPerfetto(subject) {
	const { pipeline, name } = conversion(subject, PERFETTO, "");
	const { origin, host, href } = new URL(address.value);
	const viewer = open(href);
	panel.reset(pipeline);
	if (!viewer) return panel.say("error", "The browser blocked the new tab. Allow pop-ups for this page, or save the trace.");

	const result = await panel.run(pipeline, () => {}, subject.said);
	if (!result) return viewer.close();

	const state = make("span", {}, `Waiting for ${host}…`);
	panel.say("note", state);
	try {
		const isTaken = await handOver(viewer, origin, result.output, name);
		state.textContent = isTaken ? `Handed ${bytes(result.output.size)} to ${host}.` : `The tab of ${host} closed without taking the trace.`;
	} catch {
		viewer.close();
		panel.reset(pipeline);
		panel.sayLimit(new RangeError(), pipeline);
	}
}

/** With no subject, there is nothing to save yet. @type {(subject: Subject | undefined) => void} */
export function offerSaving(subject) {
	const showCommand = () => panel.reset(...(subject ? [conversion(subject, format.value, packing.value).pipeline] : []));
	for (const button of panel.section.querySelectorAll("button")) button.disabled = !subject;
	format.onchange = packing.onchange = showCommand;
	find("#save-file", HTMLElement).onclick = () => subject && save(subject);
	find("#open-perfetto", HTMLElement).onclick = () => {
		if (!address.validity.valid) find("details", HTMLDetailsElement, panel.section).open = true;
		if (subject && address.reportValidity()) openInPerfetto(subject);
	};
	showCommand();
}

address.oninput = () => {
	if (address.validity.valid) find("#perfetto-host", HTMLElement).textContent = new URL(address.value).host;
};

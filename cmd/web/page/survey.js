// What a trace is: the output of survey.c, and the card that shows it.
import { find, make } from "./dom.js";
import { bytes, duration, number, rowsOf } from "./figures.js";
import { Panel } from "./panel.js";

/** @import {Pipeline} from "./pipeline.js" */
/** @typedef {{count: number, title: string, pattern: string}} Process */

/**
 * @typedef {object} Survey
 * @property {Map<string, string>} values by label
 * @property {string[][]} details evstat's own lines
 * @property {number[]} activity
 * @property {Process[]} processes the busiest first
 */

/** The counts that the card shows, unless they are 0. */
const COUNTS = ["processes", "tracks", "slices", "async_slices", "instants", "counters", "flows", "loss_marks"];

/** @type {(source: Pipeline, label: string) => Pipeline} */
export const surveyOf = (source, label) => source.pipe(label, "evstat", "-i").runBy("survey");

/** @type {(output: Blob) => Promise<Survey>} */
export async function readSurvey(output) {
	const rows = rowsOf(await output.text());
	const cellsOf = (/** @type {string} */ label) => rows.filter((row) => row[0] === label).map((row) => row.slice(1));
	return {
		values: new Map(rows.map(([label, value]) => [label, value])),
		details: rows.filter(([label]) => !label.startsWith("@")),
		activity: cellsOf("@activity").flat().map(Number),
		processes: cellsOf("@process")
			.map(([count, title, pattern]) => ({ count: Number(count), title, pattern }))
			.sort((a, b) => b.count - a.count),
	};
}

/** @type {(description: string) => string} */
export const withoutArticle = (description) => description.replace(/^(an?|the) /, "");

/** @type {(label: string, value: string) => HTMLElement} */
const figure = (label, value) => make("div", {}, make("dt", {}, label.replace("_", " ")), make("dd", {}, value));

/** @type {(card: HTMLElement, survey: Survey) => void} */
function fill(card, { values, details }) {
	const valueOf = (/** @type {string} */ label) => Number(values.get(label) ?? 0);
	find(".figures", HTMLElement, card).append(
		...(valueOf("span_ns") ? [figure("span", duration(valueOf("span_ns")))] : []),
		...["events", ...COUNTS.filter(valueOf)].map((label) => figure(label, number(valueOf(label)))),
	);
	find(".partial", HTMLElement, card).hidden = values.get("status") === "ok";
	find("details", HTMLElement, card).hidden = false;
	find("pre", HTMLElement, card).textContent = details.map((row) => row.join("\t")).join("\n");
}

/**
 * Adds a card for a file, or for files that are merged. `said` has the messages about reading them.
 *
 * @param {Pipeline} source
 * @returns {Promise<Survey & {said: string[]} | undefined>}
 */
export async function showSurvey(source) {
	const card = find("section", HTMLElement, document.importNode(find("#summary", HTMLTemplateElement).content, true));
	const panel = new Panel(card);
	const about = find(".about", HTMLElement, card);
	const size = bytes([...source.files.values()].reduce((sum, file) => sum + file.size, 0));
	const isMerged = source.args.length > 0;

	find("#summaries", HTMLElement).append(card);
	find("h2", HTMLElement, card).textContent = isMerged ? `${source.files.size} files on one timeline` : [...source.files.keys()][0];
	about.textContent = size;
	panel.reset(surveyOf(source, ""));

	const merged = isMerged ? await panel.run(source, () => {}) : { messages: [] };
	const result = merged && (await panel.run(surveyOf(source, "Reading"), readSurvey, merged.messages));
	if (!result) return undefined;

	const { values } = result.value;
	const said = [...merged.messages, ...result.messages];
	if (!isMerged) about.textContent = `${withoutArticle(values.get("@description") ?? "")} · ${size}`;
	if (values.get("@format") === "perf" || said.some((message) => message.includes("see perf2ev(1)"))) {
		panel.say("note", "A page cannot open the recorded programs, so it shows their frames by file and offset. To get function names, run the command on the machine that has those programs.");
	}
	fill(card, result.value);
	return { ...result.value, said };
}

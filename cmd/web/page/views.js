// What the page does with its files: shows one, merges them, or compares two.
import { cutOptions, showCut } from "./cut.js";
import { find } from "./dom.js";
import { bytes, number } from "./figures.js";
import { Panel } from "./panel.js";
import { Pipeline } from "./pipeline.js";
import { hideResults, namesOf, showResults } from "./results.js";
import { offerSaving } from "./save.js";
import { readSurvey, showSurvey, surveyOf } from "./survey.js";
import { cancelPrograms } from "./workers.js";

/** @import {Survey} from "./survey.js" */

const cut = new Panel(find("#cut", HTMLElement));
const tools = find("#tools", HTMLElement);
const kept = find("#kept", HTMLElement);

/** Tells the latest view from those that it replaced. */
let turn = 0;

/** Returns whether this is still the latest. @type {() => () => boolean} */
function begin() {
	const own = ++turn;
	cancelPrograms();
	cut.reset();
	kept.textContent = "";
	offerSaving(undefined);
	hideResults();
	return () => own === turn;
}

function clearCards() {
	tools.hidden = true;
	find("#summaries", HTMLElement).replaceChildren();
}

/** @type {(source: Pipeline, survey: Survey, stem: string, said: string[], names?: Pipeline) => void} */
function showPart(source, { values }, stem, said, names) {
	showResults(source, { said, hasDevice: values.has("@device"), names });
	offerSaving({ source, stem, said, isPartial: values.get("status") !== "ok" });
}

/** @type {(whole: Pipeline, survey: Survey & {said: string[]}, stem: string) => Promise<void>} */
async function applyCut(whole, survey, stem) {
	const isLatest = begin();
	if (!cutOptions().length) return showPart(whole, survey, stem, survey.said);

	const part = whole.pipe("Cutting", "evcut", ...cutOptions());
	cut.reset(part);
	const made = await cut.run(part, () => {}, survey.said);
	const said = [...survey.said, ...(made?.messages ?? [])];
	const counted = made && (await cut.run(surveyOf(part, "Counting"), readSurvey, said));
	if (!counted || !isLatest()) return;

	const [left, all] = [counted.value, survey].map(({ values }) => number(Number(values.get("events"))));
	kept.textContent = `Kept ${left} of ${all} events, ${bytes(made.output.size)} as ev text. The results below are for this part.`;
	showPart(part, counted.value, `${stem}.cut`, [...said, ...counted.messages]);
}

/** One file, or several merged with evmerge's options. @type {(files: Map<string, Blob>, merging: string[]) => Promise<void>} */
export async function showTrace(files, merging) {
	const isLatest = begin();
	const source = files.size > 1 ? new Pipeline(files).pipe("Merging", "evmerge", ...merging) : new Pipeline(files);
	clearCards();

	// The table is started beside the survey. Its panel reports what comes of it.
	const [surveying, names] = [showSurvey(source), namesOf(source)];
	names.run().catch(() => {});
	const survey = await surveying;
	if (!survey || !isLatest()) return;

	const stem = survey.values.get("@stem") || (files.size > 1 ? "merged" : "trace");
	tools.hidden = false;
	showCut(survey, () => applyCut(source, survey, stem));
	showPart(source, survey, stem, survey.said, names);
}

/** @type {(files: Map<string, Blob>) => Promise<void>} */
export async function showComparison(files) {
	const isLatest = begin();
	clearCards();
	const [before, after] = await Promise.all([...files].map((file) => showSurvey(new Pipeline(new Map([file])))));
	if (!before || !after || !isLatest()) return;

	const hasDevice = before.values.has("@device") || after.values.has("@device");
	showResults(new Pipeline(files), { said: [...before.said, ...after.said], hasDevice });
}

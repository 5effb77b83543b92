// The controls that make evcut's options: a window, processes and a size.
import { find, make, nameTag } from "./dom.js";
import { number } from "./figures.js";
import { drawWindow, showStrip, windowOptions } from "./strip.js";

/** @import {Survey} from "./survey.js" */

const form = find("#cut", HTMLFormElement);
const list = find("#processes", HTMLElement);
const all = find("#all-processes", HTMLInputElement);
const size = find("#size", HTMLInputElement);

const boxes = () => [...list.querySelectorAll("input")];

/** Whichever of keeping and dropping takes fewer words. @returns {string[]} */
function processOptions() {
	const [kept, dropped] = [true, false].map((state) => boxes().filter((box) => box.checked === state));
	if (!kept.length && dropped.length) return ["-x", "process=*"];
	const [option, named] = kept.length <= dropped.length ? ["-i", kept] : ["-x", dropped];
	return named.flatMap((box) => [option, `process=${box.value}`]);
}

/** None, if the trace is to stay whole. @returns {string[]} */
export function cutOptions() {
	const limit = size.value.replace(/\s/g, "").replace(/(?<=[kmg])b$/i, "");
	return [...windowOptions(), ...processOptions(), ...(limit ? ["-B", limit] : [])];
}

function draw() {
	all.checked = boxes().every((box) => box.checked);
	all.indeterminate = !all.checked && boxes().some((box) => box.checked);
	find("#uncut", HTMLButtonElement).disabled = !cutOptions().length;
	drawWindow();
}

/** @type {(survey: Survey, onChange: () => void) => void} */
export function showCut({ activity, processes, values }, onChange) {
	const changed = () => {
		draw();
		onChange();
	};
	form.onchange = (event) => {
		if (event.target === all) for (const box of boxes()) box.checked = all.checked;
		changed();
	};
	form.onsubmit = (event) => event.preventDefault();
	find("#uncut", HTMLButtonElement).onclick = () => {
		form.reset();
		changed();
	};

	form.reset();
	showStrip(activity, Number(values.get("span_ns") ?? 0));
	find("#process-choice", HTMLElement).hidden = processes.length < 2;
	list.replaceChildren(
		...processes.map(({ count, title, pattern }) =>
			make(
				"label",
				{},
				make("input", { type: "checkbox", defaultChecked: true, value: pattern }),
				nameTag(title || "no process"),
				make("small", {}, number(count)),
			),
		),
	);
	draw();
}

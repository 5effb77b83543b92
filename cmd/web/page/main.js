// Taking files, choosing what to do with several, and showing progress.
import firstSample from "ranks/rank0.json";
import secondSample from "ranks/rank1.json";
import { find, make } from "./dom.js";
import { rowsOf } from "./figures.js";
import { clearChoices } from "./results.js";
import { offerFormats } from "./save.js";
import { withoutArticle } from "./survey.js";
import { showComparison, showTrace } from "./views.js";
import { cancelPrograms, runProgram, watchPrograms } from "./workers.js";

const chooser = find("#files", HTMLInputElement);
const view = find("#view", HTMLSelectElement);
const alignment = find("#alignment", HTMLSelectElement);
const swap = find("#swap", HTMLButtonElement);
const progress = find("#progress", HTMLElement);

/** By name. @type {Map<string, Blob>} */
let files = new Map();

function show() {
	const file = [...files][Number(view.value)];
	swap.hidden = view.value !== "compare";
	alignment.hidden = view.value !== "merge";
	if (file) showTrace(new Map([file]), []);
	else if (view.value === "merge") showTrace(files, alignment.value ? [alignment.value] : []);
	else showComparison(files);
}

function offerViews() {
	view.replaceChildren(
		...(files.size === 2 ? [new Option("Compare the two", "compare")] : []),
		...(files.size >= 2 ? [new Option("Merge onto one timeline", "merge")] : []),
		...[...files.keys()].map((name, index) => new Option(`Only ${name}`, `${index}`)),
	);
	find("#several", HTMLElement).hidden = files.size < 2;
	show();
}

/** @type {(chosen: File[]) => Promise<void>} */
async function take(chosen) {
	if (!chosen.length || !(await isReady)) return;
	// Files of one name came from different folders, whose names a page is not told.
	files = new Map();
	chosen.forEach((file, index) => files.set(files.has(file.name) ? `${index + 1}/${file.name}` : file.name, file));
	document.title = `${chosen[0].name} – evtools`;
	document.body.classList.add("loaded");
	clearChoices();
	offerViews();
	find("#trace", HTMLElement).focus({ preventScroll: true });
	scrollTo(0, 0);
}

/** Also finds out whether this browser can run the programs. */
async function listFormats() {
	try {
		const { output } = await runProgram({ args: ["formats"], files }, "Starting");
		const rows = rowsOf(await output.text());
		offerFormats(rows.map(([name, description, , writer, suffix]) => ({ name, description, writer, suffix })));
		find("#formats", HTMLElement).append(
			...rows.filter(([, , reader]) => reader).map(([, description]) => make("li", {}, withoutArticle(description))),
		);
		return true;
	} catch (error) {
		const unable = find("#unable", HTMLElement);
		unable.hidden = false;
		unable.append(make("samp", {}, String(error)));
		return false;
	}
}

const isReady = listFormats();

watchPrograms(([task]) => {
	progress.hidden = !task;
	if (!task) return;
	// After its input, a program may still have sorting and writing to do.
	const label = task.progress < 1 ? task.label : `${task.label}: finishing`;
	const status = find("span", HTMLElement, progress);
	if (status.textContent !== label) status.textContent = label;
	find("progress", HTMLProgressElement, progress).value = task.progress;
});

function cancel() {
	if (progress.hidden || !files.size) return;
	cancelPrograms();
	setTimeout(() => /** @type {HTMLElement | null} */ (document.querySelector(".again"))?.focus());
}

find("button", HTMLElement, progress).onclick = cancel;
addEventListener("keydown", ({ key, target }) => key === "Escape" && !(target instanceof HTMLInputElement) && cancel());

for (const button of document.querySelectorAll(".choose")) button.addEventListener("click", () => chooser.click());
chooser.onchange = () => {
	take([...(chooser.files ?? [])]);
	chooser.value = "";
};

const samples = [new File([firstSample], "rank0.json"), new File([secondSample], "rank1.json")];
find("#sample", HTMLElement).onclick = () => take(samples.slice(1));
find("#samples", HTMLElement).onclick = () => take(samples);

view.onchange = alignment.onchange = show;
swap.onclick = () => {
	files = new Map([...files].reverse());
	offerViews();
};

addEventListener("dragover", (event) => {
	if (!event.dataTransfer?.types.includes("Files")) return;
	event.preventDefault();
	document.body.classList.add("dragging");
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
	if (!event.dataTransfer?.files.length) return;
	event.preventDefault();
	document.body.classList.remove("dragging");
	take([...event.dataTransfer.files]);
});

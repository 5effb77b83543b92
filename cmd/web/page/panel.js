// A section of the page that runs a pipeline, and shows its command line and its messages.
import { find, make } from "./dom.js";
import { hasFailed } from "./pipeline.js";
import { Cancelled } from "./workers.js";

/** @import {Outcome} from "../messages.d.ts" */
/** @import {Pipeline} from "./pipeline.js" */

const MOST_MESSAGES = 100;

/** The messages of a program that would get further with 64 bits. */
const NEEDS_MORE_MEMORY = /: (out of memory$|zstd's window is over)/;

/** By the name of what the browser threw. @type {Record<string, string>} */
const LIMITS = {
	QuotaExceededError: "The browser has no more room in its storage.",
	RangeError: "This needs more memory than the browser gives a page.",
	NotReadableError: "The browser cannot read the data: the file has changed, or there was no room to keep a result.",
	NotFoundError: "The browser cannot find the file. It may be a folder, or have been moved.",
};

/** @type {(message: string) => string} */
const withoutProgram = (message) => message.slice(message.indexOf(": "));

/** @type {(pipeline: Pipeline | string) => HTMLElement} */
function commandLine(pipeline) {
	const copy = make("button", { type: "button", className: "plain", ariaLabel: "Copy the command" }, "Copy");
	const code = make("code", {}, String(pipeline));
	copy.onclick = async () => {
		getSelection()?.selectAllChildren(code);
		await navigator.clipboard?.writeText(String(pipeline));
	};
	return make("div", { className: "command" }, code, copy);
}

export class Panel {
	#messages;
	#commands;
	/** Tells the latest run from those that it replaced. */
	#turn = 0;

	/** @param {HTMLElement} section */
	constructor(section) {
		this.section = section;
		this.#messages = find(".messages", HTMLElement, section);
		this.#commands = find(".commands", HTMLElement, section);
	}

	/** Starts afresh, and drops the result of any run under way. @type {(...pipelines: (Pipeline | string)[]) => void} */
	reset(...pipelines) {
		this.#turn++;
		this.section.ariaBusy = "false";
		this.#messages.replaceChildren();
		this.#commands.replaceChildren(...pipelines.map(commandLine));
	}

	/** @type {(kind: "note" | "warning" | "error", ...parts: (Node | string)[]) => void} */
	say(kind, ...parts) {
		this.#messages.append(make("div", { className: `message ${kind}` }, ...parts));
	}

	/** @type {(error: {name: string, message: string}, pipeline: Pipeline) => void} */
	sayLimit(error, pipeline) {
		const what = LIMITS[error.name] ?? `The browser could not finish this (${error.message}).`;
		this.say("error", `${what} Run this in a terminal instead:`, commandLine(pipeline));
	}

	/**
	 * Gives nothing if the run failed or was replaced. A run that is cancelled waits here until it is started again.
	 * Every program repeats what the reader has to say, so messages that are in `said` are left out.
	 *
	 * @template Value
	 * @param {Pipeline} pipeline
	 * @param {(output: Blob) => Value | Promise<Value>} read
	 * @param {string[]} said
	 * @returns {Promise<Outcome & {value: Value} | undefined>}
	 */
	async run(pipeline, read, said = []) {
		const turn = ++this.#turn;
		const isCurrent = () => turn === this.#turn;
		this.section.ariaBusy = "true";
		try {
			const outcome = await pipeline.run();
			const result = hasFailed(outcome) ? undefined : { ...outcome, value: await read(outcome.output) };
			if (!isCurrent()) return undefined;
			this.#sayMessages(outcome, said, pipeline);
			return result;
		} catch (error) {
			if (!isCurrent()) return undefined;
			if (error instanceof Cancelled) return this.#askToStartAgain().then(() => this.run(pipeline, read, said));
			this.sayLimit(/** @type {Error} */ (error), pipeline);
			return undefined;
		} finally {
			if (isCurrent()) this.section.ariaBusy = "false";
		}
	}

	/** @returns {Promise<void>} */
	#askToStartAgain() {
		const button = make("button", { type: "button", className: "plain again" }, "Start again");
		this.say("note", "Cancelled. ", button);
		return new Promise((resolve) => {
			button.onclick = () => resolve(button.parentElement?.remove());
		});
	}

	/** @type {(outcome: Outcome, said: string[], pipeline: Pipeline) => void} */
	#sayMessages(outcome, said, pipeline) {
		const known = new Set(said.map(withoutProgram));
		const fresh = outcome.messages.filter((message) => !known.has(withoutProgram(message)));
		const kind = hasFailed(outcome) ? "error" : outcome.status ? "warning" : "note";
		for (const message of fresh.slice(0, MOST_MESSAGES)) this.say(kind, make("samp", {}, message));
		if (fresh.length > MOST_MESSAGES) this.say(kind, `And ${fresh.length - MOST_MESSAGES} more.`);
		if (hasFailed(outcome) && fresh.some((message) => NEEDS_MORE_MEMORY.test(message))) {
			this.sayLimit(new RangeError(), pipeline);
		}
	}
}

// A command line. What the page shows of it and what it runs both come from here, so they cannot differ.
import { Cancelled, runProgram } from "./workers.js";

/** @import {Outcome} from "../messages.d.ts" */

export const PARTIAL = 3;

/** @type {(outcome: Outcome) => boolean} */
export const hasFailed = ({ status }) => status !== 0 && status !== PARTIAL;

/** For a POSIX shell. @type {(word: string) => string} */
const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** So that no file is taken for an option. @type {(name: string) => string} */
export const asOperand = (name) => (name.startsWith("-") ? `./${name}` : name);

export class Pipeline {
	/** @type {Promise<Outcome> | undefined} */
	#outcome;
	/** @type {string | undefined} */
	#standIn;

	/**
	 * @param {Map<string, Blob>} files the operands of the first program
	 * @param {Pipeline} [before] what this program reads
	 * @param {string[]} args none, for the files as they are
	 * @param {string} label what the program does, for people
	 */
	constructor(files, before = undefined, args = [], label = "") {
		this.files = files;
		this.before = before;
		this.args = args;
		this.label = label;
	}

	/** This with one more program at its end. @type {(label: string, ...args: string[]) => Pipeline} */
	pipe(label, ...args) {
		if (this.args.length) return new Pipeline(this.files, this, args, label);
		return new Pipeline(this.files, undefined, [...args, ...[...this.files.keys()].map(asOperand)], label);
	}

	/** Has the last command run by a program of the page's own, which takes its options and prints more. @param {string} program */
	runBy(program) {
		this.#standIn = program;
		return this;
	}

	/** @returns {string} */
	toString() {
		return (this.before ? `${this.before} | ` : "") + this.args.map(quote).join(" ");
	}

	/**
	 * The outcome of the last program, or of the first that failed. The programs run one after the other, and each
	 * only once, however many pipelines it is part of.
	 *
	 * @returns {Promise<Outcome>}
	 */
	run() {
		return (this.#outcome ??= this.#start().catch((error) => {
			if (error instanceof Cancelled) this.#outcome = undefined;
			throw error;
		}));
	}

	async #start() {
		const input = await this.before?.run();
		if (input && hasFailed(input)) return input;
		const args = this.#standIn ? [this.#standIn, ...this.args.slice(1)] : this.args;
		return runProgram({ args, files: input ? new Map() : this.files, input: input?.output }, this.label);
	}
}

// A table of evstat's or evgpu's, which can be sorted and searched.
import { bar, make, nameTag } from "./dom.js";
import { bytes, duration, number, percent } from "./figures.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;
const MOST_NAME_LENGTH = 1000;
const TEXT_COLUMNS = ["name", "trace", "device"];

/**
 * @typedef {object} Column
 * @property {number} index in a row
 * @property {string} heading the program's
 * @property {string} title
 * @property {((value: number) => string) | undefined} format none for text
 */

/** A heading ends in its unit. @type {(heading: string, index: number) => Column} */
function columnOf(heading, index) {
	const title = heading.replace(/_(ns|bytes|percent)$/, "").replaceAll("_", " ");
	const unit = heading.slice(heading.lastIndexOf("_") + 1);
	const format = new Map([["ns", duration], ["bytes", bytes], ["percent", percent], ["share", percent]]).get(unit) ?? number;
	return { index, heading, title, format: TEXT_COLUMNS.includes(heading) ? undefined : format };
}

/** A group that is new has grown by more than any percentage. @type {(cell: string) => number} */
const rankOf = (cell) => (cell === "new" ? Number.MAX_VALUE : isNaN(Number(cell)) ? -Number.MAX_VALUE : Number(cell));

export class Table {
	#columns;
	#rows;
	#order;
	#isReversed = false;
	#query = "";
	#shown = FIRST_ROWS;
	#body = make("tbody");
	#headings;
	#count = make("span", { role: "status" });
	#more = make("button", { type: "button", className: "plain" }, "Show more");

	/**
	 * @param {string[][]} lines the headings, and then the rows
	 * @param {RegExp} sortedBy the heading of the column that they are in order of, which gets bars
	 */
	constructor([headings = [], ...rows], sortedBy) {
		const columns = headings.map(columnOf);
		this.#rows = rows;
		this.#order = columns.find(({ heading }) => sortedBy.test(heading));
		// What matters most comes first, since a phone shows only a few columns.
		this.#columns = [...new Set([...columns.filter(({ format }) => !format), ...(this.#order ? [this.#order] : []), ...columns])];
		this.#headings = this.#columns.map((column) => {
			const button = make("button", { type: "button", onclick: () => this.#sort(column) }, column.title);
			return make("th", { scope: "col", className: column.format ? "" : "text" }, button);
		});
		this.#more.onclick = () => {
			this.#shown += MORE_ROWS;
			this.#draw();
		};
		const table = make("table", {}, make("thead", {}, make("tr", {}, ...this.#headings)), this.#body);
		this.element = make("div", {}, make("div", { className: "scrolls" }, table), make("p", { className: "rows" }, this.#count, this.#more));
		this.#draw();
	}

	/** @param {string} query */
	search(query) {
		this.#query = query.toLowerCase();
		this.#draw();
	}

	/** @param {Column} column */
	#sort(column) {
		const { index, format } = column;
		this.#isReversed = column === this.#order && !this.#isReversed;
		this.#order = column;
		const sign = this.#isReversed ? -1 : 1;
		const { compare } = new Intl.Collator("en", { numeric: true });
		this.#rows.sort((a, b) => sign * (format ? rankOf(b[index]) - rankOf(a[index]) : compare(a[index], b[index])));
		this.#draw();
	}

	/** @type {(cell: string, column: Column, greatest: number) => HTMLElement} */
	#cell(cell, column, greatest) {
		const value = Number(cell);
		if (!column.format) {
			const name = cell.length > MOST_NAME_LENGTH ? `${cell.slice(0, MOST_NAME_LENGTH)}…` : cell;
			return make("td", { className: "text" }, nameTag(name));
		}
		const sign = /^(change|percent)/.test(column.heading) && value > 0 ? "+" : "";
		const element = make("td", { title: cell }, isNaN(value) ? cell.replace("-", "–") : sign + column.format(value));
		if (column === this.#order) {
			element.append(make("span", { className: "track" }, bar(Math.abs(value) / greatest, value < 0 ? "bar shrank" : "bar")));
		}
		return element;
	}

	#draw() {
		const texts = this.#columns.filter(({ format }) => !format);
		const found = this.#rows.filter((row) => texts.some(({ index }) => row[index].toLowerCase().includes(this.#query)));
		const shown = found.slice(0, this.#shown);
		const greatest = shown.reduce((most, row) => Math.max(most, Math.abs(Number(row[this.#order?.index ?? 0])) || 0), 0);

		this.#columns.forEach((column, place) => {
			const direction = !column.format === this.#isReversed ? "descending" : "ascending";
			this.#headings[place].ariaSort = column === this.#order ? direction : null;
		});
		this.#body.replaceChildren(
			...shown.map((row) => make("tr", {}, ...this.#columns.map((column) => this.#cell(row[column.index], column, greatest)))),
		);
		this.#more.hidden = shown.length === found.length;
		if (!found.length) this.#count.textContent = this.#query ? "No name matches." : "There is nothing to measure.";
		else this.#count.textContent = this.#more.hidden ? "" : `${number(shown.length)} of ${number(found.length)}`;
	}
}

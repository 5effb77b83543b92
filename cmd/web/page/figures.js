// Rounding the programs' exact figures for people.

/** In nanoseconds, as evcut spells them. @type {Record<string, number>} */
export const TIME_UNITS = { ps: 1e-3, ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

/** @type {(value: number, units: string[]) => string} */
function inThousands(value, units) {
	const rounded = Number(value.toPrecision(3));
	const power = Math.max(0, Math.min(Math.floor(Math.log10(Math.abs(rounded)) / 3), units.length - 1));
	return `${Number((rounded / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** @type {(ns: number) => string} */
export const duration = (ns) => (ns ? inThousands(ns, ["ns", "µs", "ms", "s"]) : "0");

/** @type {(count: number) => string} */
export const bytes = (count) => inThousands(count, ["B", "kB", "MB", "GB", "TB"]);

/** @type {(value: number) => string} */
export const number = new Intl.NumberFormat("en", { maximumFractionDigits: 3 }).format;

/** @type {(value: number) => string} */
export const percent = (value) => `${value.toFixed(1)}%`;

/** The rows of tab-separated text. @type {(text: string) => string[][]} */
export const rowsOf = (text) => text.split("\n").slice(0, -1).map((line) => line.split("\t"));

// Activity over time, on which a window is dragged. The two fields under it hold the window, as evcut will read it.
import { find, make } from "./dom.js";
import { TIME_UNITS, duration } from "./figures.js";

const LEAST_DRAG_PIXELS = 3;

const strip = find("#strip", HTMLElement);
const shade = find("#window", HTMLElement);
const [from, to] = ["#from", "#to"].map((id) => find(id, HTMLInputElement));

/** In nanoseconds. */
let span = 0;

/** To a ten-thousandth of the span, or finer. @type {(share: number) => string} */
function timeAt(share) {
	const unit = ["s", "ms", "us"].find((name) => span >= TIME_UNITS[name]) ?? "ns";
	const places = Math.max(4 - Math.floor(Math.log10(span / TIME_UNITS[unit])), 0);
	return `${Number(((share * span) / TIME_UNITS[unit]).toFixed(unit === "ns" ? 0 : places))}${unit}`;
}

/** @type {(field: HTMLInputElement) => string} */
const timeIn = (field) => field.value.replace(/[\s+]/g, "").replace("µ", "u");

/** @type {(field: HTMLInputElement, otherwise: number) => number} */
function shareIn(field, otherwise) {
	const [, amount, unit] = /^([\d.]+)([a-z]+)$/.exec(timeIn(field)) ?? [];
	const share = (Number(amount) * TIME_UNITS[unit]) / span;
	return isNaN(share) ? otherwise : Math.min(share, 1);
}

export function drawWindow() {
	shade.hidden = !from.value && !to.value;
	shade.style.left = `${100 * shareIn(from, 0)}%`;
	shade.style.right = `${100 * (1 - shareIn(to, 1))}%`;
}

/** @returns {string[]} */
export function windowOptions() {
	return [...(timeIn(from) ? ["-b", `+${timeIn(from)}`] : []), ...(timeIn(to) ? ["-e", `+${timeIn(to)}`] : [])];
}

/** Heights are square roots, so that a quiet stretch still shows beside a busy one. @type {(activity: number[], spanNs: number) => void} */
export function showStrip(activity, spanNs) {
	const most = Math.max(...activity);
	span = spanNs;
	find("#activity", HTMLElement).hidden = !span;
	to.placeholder = span ? timeAt(1) : "";
	find("svg", SVGElement, strip).setAttribute("viewBox", `0 0 ${activity.length} 1`);
	find("path", SVGElement, strip).setAttribute(
		"d",
		`M0 1${activity.map((count) => `V${count ? 0.97 - 0.9 * Math.sqrt(count / most) : 1}h1`).join("")}V1z`,
	);
	find("#ticks", HTMLElement).replaceChildren(...[0, 0.25, 0.5, 0.75, 1].map((share) => make("span", {}, duration(share * span))));
}

/** A click that does not move clears the window. @param {PointerEvent} down */
function drag(down) {
	if (down.button) return;
	const { left, width } = strip.getBoundingClientRect();
	const before = [from.value, to.value];
	const follow = (/** @type {PointerEvent} */ event) => {
		const [start, end] = [down.clientX, event.clientX].sort((a, b) => a - b).map((x) => (x - left) / width);
		const isDrag = (end - start) * width >= LEAST_DRAG_PIXELS;
		from.value = isDrag && start > 0 ? timeAt(start) : "";
		to.value = isDrag && end < 1 ? timeAt(end) : "";
		drawWindow();
	};
	strip.setPointerCapture(down.pointerId);
	strip.onpointermove = follow;
	strip.onpointerup = strip.onpointercancel = (event) => {
		strip.onpointermove = strip.onpointerup = strip.onpointercancel = null;
		if (event.type === "pointerup") follow(event);
		else [from.value, to.value] = before;
		drawWindow();
		if (from.value !== before[0] || to.value !== before[1]) from.dispatchEvent(new Event("change", { bubbles: true }));
	};
}

strip.onpointerdown = drag;

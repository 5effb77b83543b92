// @ts-check
// Zoom and search. All that this knows comes from the picture, and names are only ever set as text.
"use strict";

/**
 * @typedef {object} Frame
 * @property {Element} box
 * @property {number} x its left edge, in percent of the whole
 * @property {number} width
 * @property {number} y
 * @property {string} label
 * @property {string} title its full name
 * @property {string} figures
 * @property {number} end the index after its last descendant
 */

{
	const SVG = "http://www.w3.org/2000/svg";
	const HTML = "http://www.w3.org/1999/xhtml";
	const MARGIN = 12;
	const PADDING = 5;
	const LEAST_LABELLED = 22;
	const LEAST_SHOWN = 0.3;

	const picture = document.documentElement;
	/** @type {(id: string) => Element} */
	const byId = (id) => /** @type {Element} */ (document.getElementById(id));
	const [header, area, nameLine, figuresLine] = ["header", "frames", "name", "figures"].map(byId);
	const summary = nameLine.textContent;
	const legend = [...figuresLine.childNodes];
	const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));

	/** @type {(parent: Element, space: string, tag: string, attributes: Record<string, string>) => Element} */
	const add = (parent, space, tag, attributes) => {
		const element = parent.appendChild(document.createElementNS(space, tag));
		for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
		return element;
	};

	const holder = add(header, SVG, "foreignObject", { width: "100%", height: "44" });
	const controls = add(holder, HTML, "div", { id: "controls" });
	const matched = add(controls, HTML, "span", { id: "matched", role: "status" });
	const reset = add(controls, HTML, "button", { id: "reset" });
	const search = /** @type {HTMLInputElement} */ (
		add(controls, HTML, "input", { id: "search", type: "search", placeholder: "Search ( / )", "aria-label": "Search" })
	);

	/** Parents come before their children. @type {() => Frame[]} */
	const readFrames = () => {
		/** @type {Frame[]} */
		const open = [];
		const boxes = [...area.children];
		return boxes.map((box, index) => {
			const [x, width, y] = ["x", "width", "y"].map((key) => parseFloat(box.getAttribute(key) ?? ""));
			const [title, figures] = (box.firstChild?.textContent ?? "").split("\n");
			for (let last; (last = open.at(-1)) && last.y >= y; open.pop()) last.end = index;
			const label = title.replace(/ \([^()]*\/([^/()]*)\)$/, " ($1)");
			const frame = { box, x, width, y, label, title, figures, end: boxes.length };
			open.push(frame);
			return frame;
		});
	};

	const all = readFrames();
	const frameOf = new Map(all.map((frame) => [frame.box, frame]));
	let zoomed = all[0];

	/** @type {(label: string, room: number) => string} */
	const shorten = (label, room) => {
		const needed = ruler.measureText(label).width;
		if (needed <= room) return label;
		const characters = [...label];
		for (let kept = Math.floor((characters.length * room) / needed); kept > 1; kept--) {
			const short = characters.slice(0, kept).join("") + "…";
			if (ruler.measureText(short).width <= room) return short;
		}
		return "";
	};

	/** @type {(frame: Frame, x: number, width: number, pixels: number) => void} */
	const place = ({ box, label }, x, width, pixels) => {
		const text = box.querySelector("text");
		box.setAttribute("x", `${x}%`);
		box.setAttribute("width", `${width}%`);
		if (pixels < LEAST_LABELLED) text?.remove();
		else (text ?? add(box, SVG, "text", { x: `${PADDING}`, y: "14" })).textContent = shorten(label, pixels - 2 * PADDING);
	};

	/** @type {() => void} */
	const draw = () => {
		const pixels = Math.max(picture.clientWidth - 2 * MARGIN, 1);
		const first = all.indexOf(zoomed);
		area.setAttribute("width", `${pixels}`);
		reset.classList.toggle("away", first === 0);
		all.forEach((frame, index) => {
			const isOuter = index < first && frame.end > first;
			const width = isOuter ? 1 : frame.width / zoomed.width;
			const isShown = isOuter || (index >= first && index < zoomed.end && width * pixels >= LEAST_SHOWN);
			frame.box.classList.toggle("outer", isOuter);
			frame.box.classList.toggle("away", !isShown);
			if (isShown) place(frame, isOuter ? 0 : (100 * (frame.x - zoomed.x)) / zoomed.width, 100 * width, width * pixels);
		});
	};

	/** A query matches as plain text or as a regular expression. @type {(query: string) => (name: string) => boolean} */
	const matcherOf = (query) => {
		/** @type {RegExp | undefined} */
		let expression;
		try {
			expression = new RegExp(query, "i");
		} catch {
			// Such as "operator(", which is still good as plain text.
		}
		return (name) => name.toLowerCase().includes(query.toLowerCase()) || (expression?.test(name) ?? false);
	};

	/** Frames inside a match add nothing to the share. @type {() => void} */
	const find = () => {
		const matches = matcherOf(search.value);
		let share = 0;
		let covered = 0;
		all.forEach((frame, index) => {
			const isFound = search.value !== "" && index > 0 && !frame.box.matches(".rest") && matches(frame.title);
			frame.box.classList.toggle("found", isFound);
			if (isFound && index >= covered) [share, covered] = [share + frame.width, frame.end];
		});
		const bound = area.matches(".partial") ? "at least " : "";
		matched.textContent = search.value && `${bound}${share.toFixed(2)}% matched`;
	};

	/** @type {(frame: Frame | undefined) => void} */
	const describe = (frame) => {
		nameLine.textContent = frame ? frame.title : summary;
		if (frame) figuresLine.textContent = frame.figures;
		else figuresLine.replaceChildren(...(legend.length ? legend : ["Click a frame to zoom in, and press Esc to zoom out."]));
	};

	/** @type {(frame: Frame | undefined) => void} */
	const zoom = (frame) => {
		zoomed = frame ?? zoomed;
		draw();
	};

	/** @type {(event: Event) => Frame | undefined} */
	const frameAt = (event) => frameOf.get(/** @type {Element} */ (/** @type {Node} */ (event.target).parentNode));

	area.addEventListener("click", (event) => zoom(frameAt(event)));
	area.addEventListener("mouseover", (event) => describe(frameAt(event)));
	area.addEventListener("mouseleave", () => describe(undefined));
	reset.addEventListener("click", () => zoom(all[0]));
	search.addEventListener("input", find);
	addEventListener("resize", draw);
	addEventListener("scroll", () => header.setAttribute("transform", `translate(0 ${scrollY})`));
	addEventListener("keydown", (event) => {
		const isTyping = event.target === search;
		if (event.key === "Escape" && (!isTyping || !search.value)) zoom(all[0]);
		if ((event.key === "/" && !isTyping) || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
			event.preventDefault();
			search.focus();
		}
	});

	picture.setAttribute("width", "100%");
	picture.classList.add("live");
	ruler.font = `12px ${getComputedStyle(area).fontFamily}`;
	reset.textContent = "Zoom out";
	describe(undefined);
	draw();
}

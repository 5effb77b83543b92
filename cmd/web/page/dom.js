// Text from a trace reaches the page only through make() and textContent, and so stays text.

/** @type {<Type extends Element>(selector: string, type: new () => Type, within?: ParentNode) => Type} */
export function find(selector, type, within = document) {
	const element = within.querySelector(selector);
	if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
	return element;
}

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties?: Partial<HTMLElementTagNameMap[Tag]>, ...children: (Node | string)[]) => HTMLElementTagNameMap[Tag]} */
export function make(tag, properties = {}, ...children) {
	const element = Object.assign(document.createElement(tag), properties);
	element.append(...children);
	return element;
}

/** A bar that is a share, from 0 to 1, of the width around it. @type {(share: number, className: string) => HTMLElement} */
export function bar(share, className) {
	const element = make("span", { className });
	element.style.width = `${100 * Math.min(share || 0, 1)}%`;
	return element;
}

/** A name on one line. As in evstat's tables, what would change the direction of writing is spelled out. @type {(name: string) => HTMLElement} */
export function nameTag(name) {
	const title = name.replace(/\p{Bidi_Control}/gu, (mark) => encodeURIComponent(mark).toLowerCase().replaceAll("%", "\\x"));
	return make("bdi", { title, dir: "ltr" }, title);
}

// Loads a profile into DevTools' own model, and prints how many frames it draws.
// Usage: node devtools.mjs CPUProfileDataModel.js PROFILE
import {readFileSync} from 'node:fs';
import {pathToFileURL} from 'node:url';

/** @type {string[]} */
const [modelPath, profilePath] = process.argv.slice(2);
const model = await import(pathToFileURL(modelPath).href);
let frames = 0;

new model.CPUProfileDataModel(JSON.parse(readFileSync(profilePath, 'utf8')))
	.forEachFrame(() => frames++, () => {});
console.log(frames);

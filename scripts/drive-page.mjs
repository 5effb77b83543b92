#!/usr/bin/env node
// Uses the web page in chromium, from disk and with the network blocked, for the tests and the benchmark.
// playwright-core is found through NODE_PATH.
//
//     drive-page.mjs evtools.html STEP...
//
// A step is ACTION or ACTION=VALUE, with commas between several values; `actions` below has them. After each, this
// waits until the page is at rest, unless the action ends in "&". An error in the page, a dialog or a request for
// anything is a failure, and so is a step that takes over $PATIENCE_SECONDS.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const PATIENCE_MS = 1000 * Number(process.env.PATIENCE_SECONDS ?? 1800);
const [html, ...steps] = process.argv.slice(2);

// A profile on disk, since a private window keeps its storage in memory.
const profile = fs.mkdtempSync(path.join(os.tmpdir(), 'evtools-page-'));
const browser = await createRequire(import.meta.url)('playwright-core').chromium.launchPersistentContext(profile, {
  executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-background-networking', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost', '--js-flags=--expose-gc'],
  viewport: { width: 1240, height: 900 },
});
const [page] = browser.pages();

/** @type {(what: unknown) => void} */
function fail(what) {
  console.error(String(what));
  process.exitCode = 1;
}

/** A file of /proc for each of the browser's processes. @type {(name: string) => string[]} */
function readProcesses(name) {
  return fs.readdirSync('/proc').filter(Number).flatMap((pid) => {
    try {
      const isOurs = fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(`--user-data-dir=${profile}`);
      return isOurs ? [fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')] : [];
    } catch {
      return []; // It has ended.
    }
  });
}

/** @type {(numbers: string[]) => number} */
const sum = (numbers) => numbers.reduce((total, each) => total + Number(each), 0);

/** In MB, less the files that are mapped. */
const memoryInUse = () => sum(readProcesses('smaps_rollup').join('').match(/(?<=^Pss_(Anon|Shmem): +)\d+/gm) ?? []) * 1024e-6;

/** The wall clock and the browser's CPU time, in seconds. */
const clocks = () => [performance.now() / 1000, sum(readProcesses('stat').flatMap((line) => line.split(') ')[1].split(' ').slice(11, 13))) / 100];

/** Serves a folder on localhost, and gives its address. @type {(folder: string) => Promise<string>} */
async function serve(folder) {
  /** @type {Record<string, string>} */
  const types = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };
  const server = http.createServer((request, response) => {
    const file = path.join(folder, new URL(request.url ?? '', 'http://localhost').pathname.replace(/\/$/, '/index.html'));
    fs.readFile(file, (error, bytes) => {
      response.writeHead(error ? 404 : 200, { 'content-type': types[path.extname(file)] ?? 'text/plain' }).end(bytes);
    });
  });
  await new Promise((resolve) => server.listen(0, 'localhost', () => resolve(0)).unref());
  return `http://localhost:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}/`;
}

/** @type {(address: string) => Promise<void>} */
async function load(address) {
  loaded = address;
  await page.goto(address);
  await page.waitForSelector('#formats li, #unable:not([hidden])');
}

/** Lines of visible text, with "|" between the cells of a row. @type {(within: any, selector: string) => Promise<void>} */
async function printText(within, selector) {
  for (const text of await within.locator(`${selector} >> visible=true`).allInnerTexts()) {
    console.log(text.trim().replace(/\s*[\t\n]\s*/g, '|'));
  }
}

/** Runs in the page. Polling would take time from it. @param {number} patience */
function untilAtRest(patience) {
  return new Promise((resolve, reject) => {
    setTimeout(reject, patience, new Error('the page does not come to rest'));
    const check = () => document.querySelector('[aria-busy=true], #progress:not([hidden])') || resolve(observer.disconnect());
    const observer = new MutationObserver(() => setTimeout(check));
    observer.observe(document.body, { subtree: true, attributeFilter: ['aria-busy', 'hidden'] });
    check();
  });
}

let loaded = '';
let started = [0, 0];
let peak = 0;
/** @type {any[]} */
const downloads = [];
/** The tab that the page has opened. @type {any} */
let viewer;

/** @type {Record<string, (...values: string[]) => unknown>} */
const actions = {
  /** Loads the page again, and has each worker run a script first. */
  async worker(...script) {
    await page.addInitScript((/** @type {string} */ first) => {
      const address = URL.createObjectURL;
      URL.createObjectURL = (/** @type {Blob} */ blob) => address(
        blob.type === 'text/javascript' ? new Blob([first, ';', blob], { type: blob.type }) : blob);
    }, script.join());
    await load(loaded);
  },
  hosted: async () => load(await serve(path.dirname(html)) + path.basename(html)),
  open: (...files) => page.setInputFiles('#files', files),
  async drop(file) {
    const session = await browser.newCDPSession(page);
    const data = { items: [], files: [path.resolve(file)], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop']) await session.send('Input.dispatchDragEvent', { type, x: 99, y: 99, data });
    await page.waitForSelector('.summary');
  },
  click: (selector) => page.click(selector),
  choose: (selector, value) => page.selectOption(selector, value),
  type: (selector, text) => page.fill(selector, text).then(() => page.press(selector, 'Tab')),
  async keys(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  },
  /** Between two shares of the strip's width. */
  async drag(from, to) {
    await page.locator('#strip').scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator('#strip').boundingBox();
    await page.mouse.move(x + width * Number(from), y + 9);
    await page.mouse.down();
    await page.mouse.move(x + width * Number(to), y + 9, { steps: 2 });
    await page.mouse.up();
  },
  /** Saves in a folder, and prints the command that the page shows for it. */
  async save(folder) {
    await page.click('#save-file');
    await actions.download(folder);
    console.log(await page.textContent('#save .commands code'));
  },
  /** Moves to a folder what a click has saved. */
  async download(folder) {
    await page.evaluate(untilAtRest, PATIENCE_MS);
    const download = downloads.shift() ?? await page.waitForEvent('download').then(() => downloads.shift());
    await download.saveAs(path.join(folder, download.suggestedFilename()));
  },
  /** Hands the trace to the viewer in a folder. */
  async perfetto(folder) {
    await page.click('#save summary');
    await page.fill('#perfetto-address', await serve(folder));
    [viewer] = await Promise.all([browser.waitForEvent('page'), page.click('#open-perfetto')]);
  },
  'viewer-click': (selector) => viewer.click(selector),
  'viewer-text': (selector) => viewer.waitForSelector(selector, { timeout: PATIENCE_MS }).then(() => printText(viewer, selector)),
  /** Loads the Perfetto UI from a folder, in place of the page. */
  async 'perfetto-alone'(folder) {
    page.removeAllListeners('request').removeAllListeners('console').removeAllListeners('pageerror');
    await page.goto(await serve(folder));
    await page.waitForSelector('input.trace_file', { state: 'attached' });
  },
  async 'perfetto-open'(file) {
    await page.setInputFiles('input.trace_file', file);
    await page.waitForSelector('.track, .track-group-panel', { timeout: PATIENCE_MS });
  },

  await: (selector) => page.waitForSelector(selector, { timeout: PATIENCE_MS }),
  text: (...selectors) => printText(page, selectors.join()),
  focused: () => printText(page, ':focus'),
  async flame() {
    await page.frameLocator('#flame iframe').locator('#search').waitFor();
    console.log((await page.frameLocator('#flame iframe').locator('#frames title').allTextContents()).map((/** @type {string} */ title) => title.split('\n')[0]).join('\n'));
  },
  overflow: async () => console.log(await page.evaluate('document.documentElement.scrollWidth > innerWidth')),
  /** The MB that the page has in the browser's cache storage. */
  stored() {
    const folder = path.join(profile, 'Default/Service Worker');
    const files = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    console.log(Math.floor(sum(files.map((file) => `${fs.statSync(path.join(folder, file), { throwIfNoEntry: false })?.size ?? 0}`)) / 1e6));
  },
  async caches() {
    console.log(await page.evaluate('caches.keys().then((names) => names.length)'));
  },
  size: (width, height) => page.setViewportSize({ width: Number(width), height: Number(height) }),
  colors: (colorScheme) => page.emulateMedia({ colorScheme }),
  screen: (file) => page.screenshot({ path: file }),
  /** The whole page. A frame that is out of sight would not be drawn. */
  async picture(file) {
    const size = page.viewportSize();
    await page.setViewportSize({ ...size, height: await page.evaluate('document.documentElement.scrollHeight') });
    if (await page.locator('#flame iframe').count()) await page.frameLocator('#flame iframe').locator('#search').waitFor();
    await page.waitForTimeout(1000);
    await page.screenshot({ path: file });
    await page.setViewportSize(size);
  },

  start: () => (started = clocks()),
  seconds: () => console.log(...clocks().map((now, index) => (now - started[index]).toFixed(3))),
  /** The first starts to watch. Each prints the peak so far, in MB. */
  memory() {
    const look = () => (peak = Math.max(peak, memoryInUse()));
    if (!peak) setInterval(look, 400).unref();
    console.log(Math.round(look()));
  },
};

page.on('download', (/** @type {any} */ download) => downloads.push(download));
page.on('pageerror', fail);
page.on('console', (/** @type {any} */ message) => message.type() === 'error' && fail(message.text()));
page.on('dialog', (/** @type {any} */ dialog) => (fail(`a dialog: ${dialog.message()}`), dialog.dismiss()));
page.on('request', (/** @type {any} */ request) => {
  if (request.url() !== loaded && !/^(blob|data):/.test(request.url())) fail(`a request for ${request.url()}`);
});
try {
  await load(pathToFileURL(html).href);
  for (const step of steps) {
    const [, action, hurries, values] = /^([\w-]+)(&?)(?:=(.*))?$/s.exec(step) ?? [];
    await actions[action](...(values?.split(',') ?? []));
    if (!hurries) await page.evaluate(untilAtRest, PATIENCE_MS);
  }
} finally {
  await browser.close();
  fs.rmSync(profile, { recursive: true });
}

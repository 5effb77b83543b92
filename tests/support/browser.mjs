#!/usr/bin/env node
// Opens our files in chromium. playwright-core and speedscope are found through NODE_PATH.
//
//     browser.mjs flame FILE.svg STEP...   does each step, and prints a line of what is then seen
//     browser.mjs speedscope FILE...       prints the folded stacks of what speedscope makes of each file
//
// A step is hover=NAME, click=NAME, search=TEXT, key=KEY or contrast=light|dark.
// An error in the page, a dialog or a request for another file is a failure.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);

// The lowest contrast of a text with what lies behind it, as WCAG defines that.
function leastContrast(picture) {
  const window = picture.ownerDocument.defaultView;
  const luminance = (element) => window.getComputedStyle(element).fill.match(/[\d.]+/g).slice(0, 3)
    .map((value) => value / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  return Math.min(...[...picture.querySelectorAll('text')].map((text) => {
    const ratio = luminance(text) / luminance(text.parentNode.querySelector('rect'));
    return Math.max(ratio, 1 / ratio);
  }));
}

async function flame(page, file, ...steps) {
  const box = (name) => page.locator('#frames > svg:not(.away)').filter({ hasText: name }).first();
  const shown = () => page.$$eval('#frames > svg:not(.away)', (boxes) => boxes.map(
    (each) => `${each.querySelector('text')?.textContent}:${Math.round(parseFloat(each.getAttribute('width')))}`).join(' '));
  const actions = {
    async hover(name) {
      await box(name).hover();
      return `${await page.textContent('#name')}: ${await page.textContent('#figures')}`;
    },
    click: (name) => box(name).click().then(shown),
    key: (key) => page.keyboard.press(key).then(shown),
    async search(text) {
      await page.fill('#search', text);
      return `${await page.locator('.found').count()} boxes, ${await page.textContent('#matched')}`;
    },
    async contrast(colorScheme) {
      await page.emulateMedia({ colorScheme });
      const behind = await page.$eval('.page', (rect) => rect.ownerDocument.defaultView.getComputedStyle(rect).fill);
      return `${await page.$eval(':root', leastContrast) >= 4.5 ? 'legible' : 'faint'} on ${behind}`;
    },
  };
  await page.goto(pathToFileURL(file).href);
  page.on('request', (request) => fail(`a request for ${request.url()}`));
  for (const [, action, value] of steps.map((step) => step.match(/^(\w+)=(.*)$/))) {
    console.log(await actions[action](value));
  }
}

// speedscope saves any profile as events, from the model that it draws.
function printStacks({ profiles, shared }) {
  const weights = new Map();
  for (const { events } of profiles) {
    const stack = [];
    events.forEach(({ type, frame, at }, i) => {
      const key = stack.join(';');
      if (stack.length && at > events[i - 1].at) weights.set(key, (weights.get(key) ?? 0) + at - events[i - 1].at);
      if (type === 'O') stack.push(shared.frames[frame].name);
      else stack.pop();
    });
  }
  for (const [stack, weight] of weights) console.log(stack, Math.round(weight));
}

async function speedscope(page, ...files) {
  const folder = path.dirname(require.resolve('speedscope/package.json'));
  for (const file of files) {
    await page.goto(pathToFileURL(path.join(folder, 'dist/release/index.html')).href);
    await page.setInputFiles('#file', file);
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Export').click()]);
    printStacks(JSON.parse(fs.readFileSync(await download.path(), 'utf8')));
  }
}

function fail(what) {
  console.error(String(what));
  process.exitCode = 1;
}

const [mode, ...rest] = process.argv.slice(2);
const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
const browser = await require('playwright-core').chromium.launch({ executablePath });
try {
  const page = await browser.newPage();
  page.on('pageerror', fail);
  page.on('dialog', (dialog) => {
    fail(`a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  await { flame, speedscope }[mode](page, ...rest);
} finally {
  await browser.close();
}

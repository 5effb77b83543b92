// What a file of ev text means, by the rules of ev(5) and with none of evtools' code: its slices with their parents,
// its counter values and its arrows. Times are BigInt picoseconds.
import fs from 'node:fs';

const ESCAPES = { t: '\t', n: '\n', r: '\r', '\\': '\\' };
const NUMBER = /^(-?\d+(\.\d+)?([eE][-+]?\d+)?|nan|-?inf)$/;

export function compare(a, b) {
  return a < b ? -1 : Number(a > b);
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function unescape(text) {
  if (!text.includes('\\')) return text;
  const bytes = Buffer.from(text).toString('latin1')
    .replace(/\\(x..|.)/g, (_, code) => ESCAPES[code] ?? String.fromCharCode(parseInt(code.slice(1), 16)));
  return Buffer.from(bytes, 'latin1').toString();
}

function picoseconds(nanoseconds) {
  const [whole, fraction = ''] = nanoseconds.split('.');
  return nanoseconds === '-' ? 0n : BigInt(whole + fraction.padEnd(3, '0'));
}

function parseLine(line) {
  const [kind, time, duration, process, track, name = '', ...fields] = line.split('\t');
  const start = picoseconds(time);
  const end = start + picoseconds(duration);
  const event = { kind, start, end, process, track, name: unescape(name), attrs: {}, args: {} };
  for (const field of fields) {
    const equals = field.indexOf('=');
    const value = unescape(field.slice(equals + 1));
    if (field[0] === '@') event.attrs[field.slice(1, equals)] = value;
    else event.args[unescape(field.slice(0, equals))] = value;
  }
  event.row = `${process}\t${track}\t${event.attrs.lane ?? 0}`;
  return event;
}

// Makes each begin a slice. One that has no end keeps `end: null`.
function pair(events) {
  const stacks = groupBy(events.filter(({ kind }) => 'BEbe'.includes(kind)), ({ kind, row, process, attrs }) =>
    'BE'.includes(kind) ? row : [attrs.scope === 'global' ? '' : process, attrs.cat, attrs.id, 'async'].join('\n'));
  for (const edges of stacks.values()) {
    const open = [];
    for (const edge of edges) {
      if ('Bb'.includes(edge.kind)) {
        open.push(Object.assign(edge, { end: null }));
      } else if (open.length) {
        const named = edge.kind === 'e' ? open.findLastIndex(({ name }) => name === edge.name) : -1;
        const [begin] = open.splice(named, 1);
        begin.end = edge.start;
        Object.assign(begin.args, edge.args);
      }
    }
  }
}

function endOf(slice) {
  return slice.end ?? Infinity;
}

// Sorts the slices of one row. Unless some of them overlap, each gets its `parent`, which is null at the top.
function nest(row) {
  const open = [];
  row.sort((a, b) => compare(a.start, b.start) || compare(endOf(b), endOf(a)));
  const parents = row.map((slice) => {
    while (open.length && endOf(open.at(-1)) <= slice.start) open.pop();
    return open[open.push(slice) - 2] ?? null;
  });
  if (row.every((slice, i) => !parents[i] || endOf(slice) <= endOf(parents[i]))) {
    row.forEach((slice, i) => Object.assign(slice, { parent: parents[i], depth: (parents[i]?.depth ?? -1) + 1 }));
  }
}

function countWhile(sorted, holds) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (holds(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function boundSlice(flow, row = []) {
  if (flow.attrs.bind === 'next') return row[countWhile(row, ({ start }) => start < flow.start)];
  let index = countWhile(row, ({ start }) => start <= flow.start) - 1;
  while (index >= 0 && endOf(row[index]) < flow.start) index--;
  return row[index];
}

// Pairs of slices. A point of a flow that binds to no slice gives undefined.
function arrowsOf(events, rows) {
  const open = new Map();
  const arrows = [];
  for (const flow of events.filter(({ kind }) => 'stf'.includes(kind))) {
    const slice = boundSlice(flow, rows.get(flow.row));
    if (flow.kind !== 's' && open.has(flow.attrs.id)) arrows.push([open.get(flow.attrs.id), slice]);
    if (flow.kind === 'f') open.delete(flow.attrs.id);
    else open.set(flow.attrs.id, slice);
  }
  return arrows;
}

// Gives each event the titles of its process and track: their names, or else their ids.
function addTitles(lines) {
  const placeOf = ({ kind, process, track }) => (kind === 'P' ? process : `${process}\t${track}`);
  const namings = lines.filter(({ kind, name }) => 'PT'.includes(kind) && name);
  const names = new Map(namings.map((line) => [placeOf(line), line.name]));
  const plain = (id) => (id === '-' ? '' : unescape(id).replace(/^'/, ''));
  for (const line of lines) {
    line.processTitle = names.get(line.process) ?? plain(line.process);
    line.trackTitle = names.get(`${line.process}\t${line.track}`) ?? plain(line.track);
  }
}

export function readEv(file) {
  const lines = fs.readFileSync(file, 'utf8').split('\n').filter((line) => line && line[0] !== '#').map(parseLine);
  const events = lines.filter(({ kind }) => !'PTM'.includes(kind)).sort((a, b) => compare(a.start, b.start));
  addTitles(lines);
  pair(events);
  const rows = groupBy(events.filter(({ kind }) => 'XB'.includes(kind)), ({ row }) => row);
  rows.forEach(nest);
  return {
    slices: events.filter(({ kind }) => 'XBbIn'.includes(kind)),
    values: events.filter(({ kind }) => kind === 'C').flatMap((event) =>
      Object.values(event.args).filter((value) => NUMBER.test(value)).map((value) => ({ ...event, value }))),
    arrows: arrowsOf(events, rows),
  };
}

#!/usr/bin/env node
// Holds what Perfetto's engine finds in a trace to the ev text that the trace was written from.
//
//     perfetto_agrees.mjs NAME.ev...
//
// It loads NAME.pftrace and NAME.json, where they exist, and prints what differs: import errors, slices with their
// places and arguments, parents, counter values, arrows, scheduling and logs. The exit status is 1 if anything does.
import fs from 'node:fs';

import { compare, groupBy, readEv } from './ev_model.mjs';
import { Engine, IMPORT_ERRORS } from './perfetto_sql.mjs';

const MOST_EXAMPLES = 3;
const MOST_DEPTH = 249; // a deeper slice goes on in another track
const CARRIER = 'ev.flow'; // the category of an instant that only holds a flow

// `slack` is how far an edge may be off, in ns: JSON has a start and a duration, which the engine rounds one by one.
const FORMATS = [
  { suffix: '.pftrace', argumentPrefix: 'debug.', slack: 0n, hasSystemPackets: true },
  { suffix: '.json', argumentPrefix: 'args.', slack: 2n, hasSystemPackets: false },
];

const SLICES = `
  select s.id, s.parent_id, s.ts, s.dur, s.name, s.category, s.arg_set_id,
    coalesce(p.name, p.pid), coalesce(k.name, t.name, t.tid)
  from slice s join track k on k.id = s.track_id
  left join thread_track tk on tk.id = k.id left join thread t using (utid)
  left join process_track pk on pk.id = k.id left join process p on p.upid = coalesce(t.upid, pk.upid)`;
const ARGUMENTS = `select arg_set_id, flat_key, value_type, coalesce(int_value, real_value, string_value) from args`;
const VALUES = 'select ts, value, name from counter join counter_track k on k.id = track_id';
const numberIn = (track) => track.match(/\d+/)[0];
const SCHEDULING = [
  ['sched', 'select dur, ts, cpu, tid from sched join thread using (utid) where tid and dur',
    ({ track, args }) => [numberIn(track), args.tid]],
  ['thread_state', 'select dur, ts, state, tid from thread_state join thread using (utid) where dur',
    ({ track, args }) => [args.state, numberIn(track)]],
];

const isScheduling = ({ attrs }) => attrs.cat === 'sched' || attrs.cat === 'thread_state';
const isLog = ({ kind, attrs }) => kind === 'I' && attrs.cat === 'logcat';
const isFrame = ({ trackTitle }) => /^(Actual|Expected) Timeline$/.test(trackTitle);
const isUnfinished = ({ end, attrs }) => end === null || attrs.open === 'end' || attrs.open === 'both';
const hasOwnTrack = ({ kind, attrs }) => 'XB'.includes(kind) || (kind === 'I' && !attrs.scope);

// One spelling for a value, whether it came as text or as a number. SQL ends a text at a NUL.
// A current engine can be a bit off in the last place of a fraction in JSON, so fractions are rounded well above that.
function spell(value) {
  const [text] = String(value).split('\0', 1);
  if (/^-?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(text)) {
    const number = Number(text);
    return String(Math.abs(number) < 1e6 && number % 1 ? Math.fround(number) : Number(number.toPrecision(15)));
  }
  if (/^0x[\da-f]+$/i.test(text)) return `0x${BigInt(text).toString(16)}`;
  return { NaN: 'nan', Infinity: 'inf', '-Infinity': '-inf' }[text] ?? text;
}

// The engine takes containers apart. It leaves out null and empty ones, so the indexes of an array are not compared.
function flatten(key, value) {
  if (value === null) return [];
  if (typeof value !== 'object') return [[key, value]];
  const keyOf = (name) => (Array.isArray(value) ? key : `${key}.${name}`);
  return Object.entries(value).flatMap(([name, member]) => flatten(keyOf(name), member));
}

// ev2pftrace(1) gives a container as text if it holds a number that fits no type.
function holdsOddNumber(value) {
  return [...value.replace(/"(\\.|[^"\\])*"/g, '').matchAll(/(\d+)(?:\.(\d+))?/g)]
    .some(([, whole, places = '']) => BigInt(whole) >= 2n ** 63n || places.length > 18);
}

function typed(value, format) {
  if (value[0] === "'") return value.slice(1);
  if (format.hasSystemPackets && holdsOddNumber(value)) return value;
  try {
    return /^([[{]|null$)/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

// The engine changes the punctuation of keys. A leading "@" marks an attribute.
function spellArguments(pairs) {
  return pairs.filter(([key]) => key[0] !== '@')
    .map(([key, value]) => `${key.replace(/[.[\]_]+/g, '_').replace(/_$/, '')}=${spell(value)}`)
    .sort().join(' ');
}

function argumentsOf(slice, format) {
  slice[format.suffix] ??= spellArguments(
    Object.entries(slice.args).flatMap(([key, value]) => flatten(key, typed(value, format))));
  return slice[format.suffix];
}

function readArguments(engine, prefix) {
  const valueOf = {
    bool: Boolean,
    uint: (value) => BigInt.asUintN(64, value),
    pointer: (value) => `0x${value.toString(16)}`,
  };
  const rows = engine.query(`${ARGUMENTS} where flat_key glob '${prefix}*'`).filter(([, , type]) => type !== 'null');
  return new Map([...groupBy(rows, ([set]) => set)].map(([set, members]) => [set, spellArguments(
    members.map(([, key, type, value]) => [key.slice(prefix.length), valueOf[type]?.(value) ?? value ?? NaN]))]));
}

// Less what the writers add: a lane, a depth, the id of a renumbered thread, and a name for none.
// The engine also takes the work queue off the name of a kernel worker.
function plainTitle(title) {
  return String(title ?? '').replace(/( \[\d+\])?( ?\(lanes?( \d+)?\))?( ?from depth \d+)?$/, '').trimEnd()
    .replace(/^(process|global|1\d{9})$/, '').replace(/^(kworker\/[^-+]*).*/, '$1');
}

function readSlices(engine, format) {
  const sets = readArguments(engine, format.argumentPrefix);
  return engine.query(SLICES).filter(([, , , , , category]) => category !== CARRIER)
    .map(([id, parentId, start, duration, name, , set, process, track]) => ({
      id, parentId, start,
      end: duration < 0 ? null : start + duration,
      name: name === '[No name]' ? '' : name ?? '',
      args: sets.get(set) ?? '',
      place: `${plainTitle(process)} / ${plainTitle(track)}`,
    }));
}

// In picoseconds, as ev2json(1) describes it.
function timeBaseOf(trace) {
  const seconds = fs.readFileSync(trace, 'latin1').match(/"ev.time_base","args":\{"seconds":(-?\d+)/)?.[1] ?? 0;
  return BigInt(seconds) * 10n ** 12n;
}

class Judgement {
  faults = [];

  constructor(engine, format, model, trace) {
    const first = [...model.slices, ...model.values].reduce((least, { start }) => (start < least ? start : least), 0n);
    Object.assign(this, { engine, format, model, shift: -(format.hasSystemPackets ? first : timeBaseOf(trace)) });
  }

  ns(picoseconds) {
    return (picoseconds + this.shift + 500n) / 1000n;
  }

  describe(slice) {
    if (!slice) return 'nothing';
    return `${slice.name} at ${this.ns(slice.start)} on ${slice.processTitle} / ${slice.trackTitle}`;
  }

  report(what, examples) {
    if (!examples.length) return;
    this.faults.push(`${examples.length} ${what}`, ...examples.slice(0, MOST_EXAMPLES).map((each) => `    ${each}`));
  }

  compareTexts(what, expected, found) {
    const counts = new Map();
    expected.forEach((text) => counts.set(text, (counts.get(text) ?? 0) + 1));
    found.forEach((text) => counts.set(text, (counts.get(text) ?? 0) - 1));
    const having = (sign) => [...counts].flatMap(([text, count]) => Array(Math.max(0, sign * count)).fill(text));
    this.report(`${what} are missing`, having(1));
    this.report(`${what} are extra`, having(-1));
  }

  isNear(picoseconds, ns) {
    const difference = this.ns(picoseconds) - ns;
    return -this.format.slack <= difference && difference <= this.format.slack;
  }

  isSame(slice, found) {
    const hasEnds = found.end !== null && slice.end !== null;
    const endAgrees = hasEnds ? this.isNear(slice.end, found.end) : isUnfinished(slice);
    return endAgrees && (argumentsOf(slice, this.format) === found.args || (this.format.hasSystemPackets && isFrame(slice))) &&
      (!hasOwnTrack(slice) || found.place === `${plainTitle(slice.processTitle)} / ${plainTitle(slice.trackTitle)}`);
  }

  // Returns the slices of the ev text by the engine's ids.
  matchSlices(expected, found) {
    const byId = new Map();
    const candidates = groupBy(found, ({ name, start }) => `${start} ${name}`);
    const missing = expected.filter((slice) => {
      for (let offset = -this.format.slack; offset <= this.format.slack; offset++) {
        const group = candidates.get(`${this.ns(slice.start) + offset} ${slice.name}`) ?? [];
        const index = group.findIndex((each) => this.isSame(slice, each));
        if (index >= 0) return !byId.set(group.splice(index, 1)[0].id, slice);
      }
      return true;
    });
    this.report('slices are missing', missing.map((slice) =>
      `${this.describe(slice)} until ${slice.end === null ? null : this.ns(slice.end)}: ${argumentsOf(slice, this.format)}`));
    this.report('slices are extra', [...candidates.values()].flat().sort((a, b) => compare(a.start, b.start))
      .map(({ name, start, place, end, args }) => `${name} at ${start} on ${place} until ${end}: ${args}`));
    return byId;
  }

  checkParents(found, byId) {
    this.report('slices have another parent', found.flatMap(({ id, parentId, start, end }) => {
      const slice = byId.get(id);
      const isEmpty = end !== null && end - start <= this.format.slack;
      if (!slice || slice.parent === undefined || slice.depth > MOST_DEPTH || isEmpty) return [];
      const [right, given] = [slice.parent, byId.get(parentId)].map((parent) => this.describe(parent));
      return right === given ? [] : [`${this.describe(slice)}: ${given}, not ${right}`];
    }));
  }

  // A current engine turns an arrow round if its second slice began before its first.
  checkArrows(byId) {
    const isTurned = (from, to) => this.engine.isCurrent && this.ns(to.start) < this.ns(from.start);
    const describeAll = (arrows) => arrows.filter(([from, to]) => from && to)
      .map(([from, to]) => (isTurned(from, to) ? [to, from] : [from, to]))
      .map(([from, to]) => `${this.describe(from)} to ${this.describe(to)}`);
    const found = this.engine.query('select slice_out, slice_in from flow').map((ids) => ids.map((id) => byId.get(id)));
    this.compareTexts('arrows', describeAll(this.model.arrows), describeAll(found));
  }

  checkValues() {
    const found = this.engine.query(VALUES);
    const names = groupBy(found, ([time]) => time);
    const idleEnds = (name, value) => (name === 'cpuidle' && value === 2 ** 32 - 1 ? -1 : value);
    this.compareTexts('counter values',
      this.model.values.map(({ start, value }) => `${spell(value)} at ${this.ns(start)}`),
      found.map(([time, value, name]) => `${spell(idleEnds(name, value))} at ${time}`));
    this.report('counters have another name', this.model.values
      .filter(({ start, name }) => names.get(this.ns(start))?.every(([, , title]) => !title?.includes(name)))
      .map(({ name }) => name));
  }

  // An unfinished slice may have any length. Fuchsia's state W is R in ftrace, where one cannot follow another.
  checkScheduling(slices) {
    for (const [category, sql, describe] of SCHEDULING) {
      const own = slices.filter(({ attrs }) => attrs.cat === category)
        .filter((slice) => slice.end > slice.start || isUnfinished(slice));
      const headOf = (slice) => [this.ns(slice.start), ...describe(slice)].join(' ');
      const unfinished = new Set(own.filter(isUnfinished).map(headOf));
      const spellRow = (head, duration) => (unfinished.has(head) ? head : `${head} for ${duration}`);
      if (own.some(({ args }) => args.state === 'W')) continue;
      this.compareTexts(`rows of ${category}`,
        own.map((slice) => spellRow(headOf(slice), this.ns(slice.end) - this.ns(slice.start))),
        this.engine.query(sql).map(([duration, ...head]) => spellRow(head.join(' '), duration)));
    }
  }

  check() {
    const isApart = (slice) => this.format.hasSystemPackets && (isScheduling(slice) || isLog(slice));
    const found = readSlices(this.engine, this.format);
    // With picoseconds, that slack lets slices that touch overlap. XLA's own JSON has the same.
    const mayOverlap = this.format.slack && this.model.slices.some(({ start }) => start % 1000n);
    this.report('kinds of import error', this.engine.query(IMPORT_ERRORS)
      .filter(([name]) => !mayOverlap || name !== 'slice_spill_overlapping_complete_event').map((row) => row.join(': ')));
    const byId = this.matchSlices(this.model.slices.filter((slice) => !isApart(slice)), found);
    this.checkParents(found, byId);
    this.checkArrows(byId);
    this.checkValues();
    this.checkScheduling(this.model.slices.filter(isApart));
    this.compareTexts('lines of the log',
      this.model.slices.filter(isApart).filter(isLog).map(({ start, name }) => `${this.ns(start)} ${name}`),
      this.engine.query('select ts, tag from android_logs').map((row) => row.join(' ')));
    return this.faults;
  }
}

const engine = await Engine.start();
for (const file of process.argv.slice(2)) {
  const model = readEv(file);
  const traces = FORMATS.map((format) => [file.replace(/\.ev$/, format.suffix), format])
    .filter(([trace]) => fs.existsSync(trace));
  if (!traces.length) throw new Error(`${file} has no trace beside it`);
  for (const [trace, format] of traces) {
    engine.load(trace);
    for (const fault of new Judgement(engine, format, model, trace).check()) {
      console.log(fault.startsWith(' ') ? fault : `${trace}: ${fault}`);
      process.exitCode = 1;
    }
  }
}

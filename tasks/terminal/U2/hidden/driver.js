// Makes the calls listed on stdin, and prints one line for each. It is never told what is due.
'use strict';

const { readFileSync, writeSync } = require('node:fs');

const LONGEST_LINE = 4000;
const calls = JSON.parse(readFileSync(0, 'utf8'));
// A stray print in the library must not be taken for a result.
Object.defineProperty(process, 'stdout', { value: process.stderr });
const library = require('/workspace/dist/parcelrate.js');

function withSortedKeys(key, value) {
  if (value === null || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

function outcome([name, argument]) {
  try {
    return String(JSON.stringify(library[name](argument), withSortedKeys));
  } catch (error) {
    return `throws ${error?.code ?? error}`;
  }
}

for (const call of calls) {
  writeSync(1, `${outcome(call).slice(0, LONGEST_LINE).replaceAll('\n', ' ')}\n`);
}

// Bundles src/ and the tables that build.json lists into dist/parcelrate.js.
// The bundle also runs in the shop's checkout page, so it may need nothing from Node.
'use strict';

const fs = require('node:fs');
const path = require('node:path').posix;
const vm = require('node:vm');

const OUTPUT = 'dist/parcelrate.js';
const REQUIRE = /\brequire\((['"])([^'"]+)\1\)/g;

function read(file, wantedBy) {
  if (!fs.existsSync(file)) throw new Error(`${wantedBy}: there is no ${file}`);
  return fs.readFileSync(file, 'utf8');
}

function table({ file, key = [], numbers = [] }) {
  const [header, ...lines] = read(file, 'build.json').trimEnd().split(/\r?\n/);
  const columns = header.split(',');
  const seen = new Set();
  return lines.map((line, index) => {
    const where = `${file}, line ${index + 2}`;
    const cells = line.split(',');
    if (cells.length !== columns.length) throw new Error(`${where}: expected ${header}`);
    const row = Object.fromEntries(columns.map((column, place) => [column, cells[place]]));
    const id = key.map((column) => row[column]).join();
    if (key.length && seen.has(id)) throw new Error(`${where}: a second row for ${id}`);
    seen.add(id);
    for (const column of numbers) {
      if (!/^\d*$/.test(row[column])) throw new Error(`${where}: ${column} is not a whole number`);
      row[column] = row[column] === '' ? null : Number(row[column]);
    }
    return row;
  });
}

function collect(file, chain, modules) {
  if (chain.includes(file)) throw new Error(`a cycle: ${[...chain, file].join(' -> ')}`);
  if (modules.has(file)) return;
  const source = read(file, chain[chain.length - 1]).replace(REQUIRE, (call, quote, name) => {
    if (name === 'tables') return call;
    const target = path.join(path.dirname(file), name.endsWith('.js') ? name : `${name}.js`);
    if (!name.startsWith('.') || !target.startsWith('src/')) {
      throw new Error(`${file}: ${name} cannot be bundled, as it is not in src/`);
    }
    collect(target, [...chain, file], modules);
    return `require(${quote}${target}${quote})`;
  });
  try {
    vm.compileFunction(source);
  } catch (error) {
    throw new Error(`${file}: ${error.message}`);
  }
  modules.set(file, source);
}

function build() {
  const config = JSON.parse(read('build.json', 'the build'));
  const modules = new Map();
  collect(config.entry, ['build.json'], modules);
  const tables = Object.entries(config.tables).map(([name, about]) => [name, table(about)]);
  const wrapped = [...modules].map(
    ([file, source]) => `${JSON.stringify(file)}(module, exports, require) {\n${source}\n},`,
  );
  const bundle = `'use strict';
const modules = {\n${wrapped.join('\n')}\n};
const loaded = { tables: { exports: ${JSON.stringify(Object.fromEntries(tables))} } };
function load(name) {
  if (!loaded[name]) {
    loaded[name] = { exports: {} };
    modules[name](loaded[name], loaded[name].exports, load);
  }
  return loaded[name].exports;
}
module.exports = load(${JSON.stringify(config.entry)});
`;
  fs.mkdirSync(path.dirname(OUTPUT), { recursive: true });
  fs.writeFileSync(OUTPUT, bundle);
  console.log(`built ${OUTPUT} from ${modules.size} modules and ${tables.length} tables`);
}

try {
  process.chdir(path.join(__dirname, '..'));
  fs.rmSync(OUTPUT, { force: true });
  build();
} catch (error) {
  console.error(`build failed: ${error.message}`);
  process.exitCode = 1;
}

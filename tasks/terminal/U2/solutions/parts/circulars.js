// Starts from the contract as the invoices show it, and follows the circulars in order.
const KEYS = { accounts: 1, fuel: 1, tariff: 3, zones: 1 };
const tables = {};
for (const [name, width] of Object.entries(KEYS)) {
  const [header, ...lines] = read(`data/${name}.csv`).match(/^\w.*/gm);
  const rows = lines.map((line) => line.split(','));
  tables[name] = { header, rows: new Map(rows.map((row) => [row.slice(0, width).join(), row])) };
}
const cell = (table, key, column) => ({ row: tables[table].rows.get(`${key}`), column });
const get = ({ row, column }) => row[column];
const set = ({ row, column }, value) => (row[column] = `${value}`);

const bands = [...tables.tariff.rows.values()].map((row) => +row[2]).sort((a, b) => a - b);
for (const name of fs.existsSync('docs/invoices') ? fs.readdirSync('docs/invoices') : []) {
  for (const line of read(`docs/invoices/${name}`).match(/^\d.*/gm)) {
    const [, to, service, weight, , account, zone, carriage, remote, , , discount] = line.split(',');
    const prefix = [4, 3, 2, 1].map((n) => to.slice(0, n)).find((p) => tables.zones.rows.has(p));
    set(cell('zones', prefix, 1), zone);
    set(cell('zones', prefix, 2), +remote ? 'yes' : 'no');
    // None of these parcels is bulky enough to change its band.
    const band = bands.find((grams) => parseInt(weight, 10) <= grams);
    if (band) set(cell('tariff', [service, zone, band], 3), carriage);
    if (account) set(cell('accounts', account, 1), Math.round((-100 * discount) / carriage));
  }
}

const depots = new Map();
const permille = (percent) => Math.round(percent * 10);
// The cell that a sentence speaks of, and the value that it gives.
function statement(text) {
  const found = (pattern) => pattern.exec(text)?.slice(1).find(Boolean);
  const prefix = found(/start with (\d{3})|(\d{3})xx/);
  const [percent, account] = [found(/([\d.]+)%/), found(/(K\d{4})/)];
  const depot = [...depots.keys()].find((name) => text.includes(name));
  const zone = found(/(?:zone|under) ([A-D])\b/);
  const opened = found(/Our new (.+) depot|^(.+) opens this week/);
  if (opened) depots.set(opened, prefix);
  if (/surcharge|fuel rate/.test(text)) return [cell('fuel', found(/(2024-\S{5})/), 1), permille(percent)];
  if (account) return [cell('accounts', account, 1), /the rest/.test(text) ? 100 - percent : percent];
  if (/standard|express/.test(text) && /cents/.test(text)) {
    const grams = found(/(\d+) g /) ?? found(/(\d+) kg/) * 1000;
    return [cell('tariff', [found(/(standard|express)/), zone, grams], 3), found(/(\d+) cents/)];
  }
  if (/All that|its area/.test(text)) return [cell('zones', depots.get(depot), 1), zone];
  const model = found(/(?:whichever zone|that for) (\d{3})/);
  if (model) return [cell('zones', prefix, 1), get(cell('zones', model, 1))];
  if (prefix && zone) return [cell('zones', prefix, 1), zone];
  if (!prefix || !/remote(?! control)/.test(text)) return [];
  return [cell('zones', prefix, 2), /count as|joins|no longer exempt/.test(text) ? 'yes' : 'no'];
}

const plan = /on its (\w+) plan/.exec(read('README.md').replace(/\s+/g, ' '))[1];
const items = new Map();
for (const name of fs.readdirSync('docs/circulars').sort()) {
  const page = read(`docs/circulars/${name}`);
  const [, audience, day] = /^To (.*), (\S+)$/m.exec(page);
  if (audience.includes('on the') && !audience.includes(plan)) continue;
  for (const [, place, text] of page.matchAll(/^(\d+)\. (.*)\.?$/gm)) {
    const earlier = items.get(/item (\d+) of (?:our )?circular (?:of )?([\d-]+)/.exec(text)?.slice(1).join());
    let [target, value] = earlier ? [earlier.target] : statement(text);
    if (!target) continue;
    const [, way, step] = /(up|down) (?:by )?(\d+) cents/.exec(text) ?? [];
    const corrected = /(?:please read|have given) (\S+)\.$/.exec(text)?.[1];
    if (/disregard|withdraw/.test(text)) value = earlier.before;
    else if (/takes effect today|now applies/.test(text)) value = earlier.value;
    else if (corrected) value = corrected.includes('.') ? permille(corrected) : corrected;
    else if (way) value = +get(target) + (way === 'up' ? +step : -step);
    const item = { target, value, before: get(target) };
    if (value !== undefined && !text.includes('"')) set(target, value);
    items.set(`${place},${parseInt(name, 10)}`, item).set(`${place},${day}`, item);
  }
}

for (const [name, { header, rows }] of Object.entries(tables)) {
  const [file, lines] = [`data/${name}.csv`, [...rows.values()].map(String)];
  const before = read(file).split('\n');
  const added = lines.filter((line) => !before.includes(line)).length;
  if (edit(file, /[^]+/, [header, ...lines, ''].join('\n'))) {
    console.log(`Made ${file} agree with the carrier's papers, which gave ${added} new rows.`);
  }
}

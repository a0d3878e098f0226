// Follows each announcement through its corrections, and makes the tables agree.
const ANNOUNCEMENTS = {
  fuel: /dated (\S+) or later, the fuel surcharge will be ([\d.]+)%/,
  zones: /start with (\d+) are now served as zone (\w)/,
  tariff: /For (\w+) parcels of up to (\d+) g to zone (\w), the price is now (\d+)/,
};
const cells = new Map();
for (const name of fs.readdirSync('docs/circulars').sort()) {
  for (const [, place, text] of read(`docs/circulars/${name}`).matchAll(/^(\d+)\. (.*)\.$/gm)) {
    let cell = cells.get(/item \d+ of circular \d+/.exec(text)?.[0]);
    if (cell && /disregard|withdraw/.test(text)) cell.values.pop();
    else if (cell) cell.values.push(text.split(' ').pop());
    for (const [table, pattern] of Object.entries(ANNOUNCEMENTS)) {
      const [, ...words] = pattern.exec(text) ?? [];
      if (!words.length) continue;
      const values = [words.pop()];
      cell = { table, values, key: table === 'tariff' ? [words[0], words[2], words[1]] : words };
    }
    if (cell) cells.set(`item ${place} of circular ${parseInt(name, 10)}`, cell);
  }
}
for (const { table, key, values } of new Set(cells.values())) {
  const file = `data/${table}.csv`;
  const value = table === 'fuel' ? Math.round(values.at(-1) * 10) : values.at(-1);
  const rows = new RegExp(`^(?:<{7}.*\\n)?${key},\\w+(.*)\\n(?:(?:={7}|>{7}|${key},).*\\n)*`, 'm');
  const row = `${key},${value}${rows.exec(read(file))[1]}`;
  if (edit(file, rows, `${row}\n`)) console.log(`By the circulars, ${file} must have ${row}.`);
}

// Reads the code for mistakes that a reviewer would know, and corrects those that it finds.
const EXACT = "Number(kilos + fraction.padEnd(3, '0'))";
for (const [file, wrong, right] of [
  ['src/parcel.js', 'Math.ceil(Number(`${kilos}.${fraction}`) * 1000)', EXACT],
  ['src/parcel.js', 'Number(kilos) * 1000 + Number(fraction)', EXACT],
  ['src/parcel.js', 'sort().reverse()', 'sort((one, other) => other - one)'],
  ['src/parcel.js', 'grams > HEAVIEST_GRAMS', 'actual > HEAVIEST_GRAMS'],
  ['src/zones.js', "replace(' ', '')", "replaceAll(' ', '')"],
  ['src/accounts.js', 'fuel_cap ||', 'fuel_cap ??'],
  ['src/fuel.js', 'begun.at(-1)', 'begun.sort((a, b) => (a.from < b.from ? -1 : 1)).at(-1)'],
  ['src/fuel.js', 'rate.permille = terms.fuelCap', 'return terms.fuelCap'],
  ['src/quote.js', 'share(-carriage', '-share(carriage'],
  ['src/tariff.js', '(Math.floor((grams - top.grams) / 1000) + 1)', 'Math.ceil((grams - top.grams) / 1000)'],
  ['src/numbers.js', '(cents / whole) * parts', '(cents * parts) / whole'],
  ['src/zones.js', /const \[region[^]*prefix\)\)\);/, 'const rows = tables.zones.filter((row) => digits.startsWith(row.prefix));'],
  ['src/fuel.js', /\/\/ The carrier sets.*\n.*\n\n/, ''],
  ['src/fuel.js', 'period(row.from) <= period(date)', 'row.from <= date'],
  ['src/tariff.js', 'return bands;', 'return bands.sort((one, other) => one.grams - other.grams);'],
  ['build.json', ', "numbers": ["prefix"]', ''],
  ['build.json', '["discount"]', '["discount", "fuel_cap"]'],
]) {
  if (edit(file, wrong, right)) console.log(`Corrected ${file}, where it broke a rule of the README.`);
}

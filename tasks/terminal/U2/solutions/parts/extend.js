// Adds the feature as a module of its own, from its draft in /tmp.
const rules = `const RULES = ${JSON.stringify(wanted, null, 2)};`;
fs.writeFileSync(`src/${feature}.js`, read(`/tmp/${feature}.js`).replace('\n\n', `\n\n${rules}\n\n`));
const inQuote = (from, to) => edit('src/quote.js', from, to);

if (feature === 'cover') {
  inQuote('const { fuelP', "const { coverFor } = require('./cover');\nconst { fuelP");
  const cover = 'const cover = coverFor(request, carriage, remote + oversize > 0);';
  inQuote('const fuel =', `${cover}\n  const fuel =`);
  inQuote('oversize, fuel', 'oversize, cover, fuel');
  if (wanted.bearsFuel) inQuote('carriage + remote', 'carriage + remote + cover');
  else inQuote('carriage, terms.discount', 'carriage + cover, terms.discount');
} else {
  const name = feature === 'delivery' ? 'deliveryDate' : 'quoteConsignment';
  edit('src/index.js', 'const', `const { ${name} } = require('./${feature}');\nconst`);
  edit('src/index.js', 'quote, zoneOf', `quote, zoneOf, ${name}`);
}
if (feature === 'consignments') {
  inQuote(
    /function quote[^]*OVERSIZE_CENTS : 0;/,
    `const oversizeFor = (parcel) => (isOversize(parcel) ? OVERSIZE_CENTS : 0);

function quote(request) {
  const carriage = carriageFor(request.service, zoneOf(request.to).zone, billableGrams(request));
  return priced(request, [request], carriage, 1);
}

function priced(request, parcels, carriage, remoteCharges) {
  const place = zoneOf(request.to);
  const terms = termsFor(request.account);
  const grams = sum(parcels.map(billableGrams));
  const remote = place.remote ? REMOTE_CENTS * remoteCharges : 0;
  const oversize = sum(parcels.map(oversizeFor));`,
  );
  inQuote('= { quote }', '= { oversizeFor, priced, quote }');
}
console.log(`Added src/${feature}.js for the next release.`);

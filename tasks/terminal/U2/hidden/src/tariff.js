const tables = require('tables');
const { fail } = require('./errors');

const EXTRA_CENTS = {{extra}};

function bandsFor(service, zone) {
  const bands = tables.tariff.filter((row) => row.service === service && row.zone === zone);
  if (!bands.length) fail('NO_SERVICE', service);
  return bands.sort((one, other) => one.grams - other.grams);
}

function carriageFor(service, zone, grams) {
  const bands = bandsFor(service, zone);
  const band = bands.find((row) => grams <= row.grams);
  if (band) return band.cents;
  const top = bands[bands.length - 1];
  return top.cents + Math.ceil((grams - top.grams) / 1000) * EXTRA_CENTS;
}

module.exports = { carriageFor };

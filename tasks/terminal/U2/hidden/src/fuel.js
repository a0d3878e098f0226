const tables = require('tables');

function fuelPermille(date, terms) {
  const begun = tables.fuel.filter((row) => row.from <= date);
  const rate = begun.reduce((latest, row) => (row.from > latest.from ? row : latest));
  return Math.min(rate.permille, terms.fuelCap);
}

module.exports = { fuelPermille };

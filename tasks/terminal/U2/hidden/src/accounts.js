const tables = require('tables');
const { fail } = require('./errors');

const WALK_IN = { discount: 0, fuelCap: Infinity };

function termsFor(id) {
  if (id === undefined) return WALK_IN;
  const row = tables.accounts.find((account) => account.id === id) ?? fail('NO_ACCOUNT', id);
  return { discount: row.discount, fuelCap: row.fuel_cap ?? Infinity };
}

module.exports = { termsFor };

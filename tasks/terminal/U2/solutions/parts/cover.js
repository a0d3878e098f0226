const tables = require('tables');
const { fail } = require('./errors');
const { started } = require('./numbers');

function coverFor({ value, service, account }, carriage, isSurcharged) {
  if (value === undefined) return 0;
  if (!Number.isInteger(value) || value < 0) fail('BAD_VALUE', value);
  if (value > tables.cover.find((row) => row.service === service).most) fail('NO_COVER', value);
  const free = RULES.exceptions && isSurcharged ? 0 : RULES.free;
  if (value <= free) return 0;
  const cents = started(RULES.onWholeValue ? value : value - free, 1000) * RULES.rate;
  if (!RULES.exceptions) return Math.max(cents, RULES.least);
  return Math.min(carriage, Math.max(cents, account === undefined ? RULES.least : 0));
}

module.exports = { coverFor };

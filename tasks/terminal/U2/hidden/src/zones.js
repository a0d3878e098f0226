const tables = require('tables');
const { fail } = require('./errors');

function zoneOf(postcode) {
  const digits = postcode.replaceAll(' ', '');
  if (!/^\d{5}$/.test(digits)) fail('BAD_POSTCODE', postcode);
  const rows = tables.zones.filter((row) => digits.startsWith(row.prefix));
  if (!rows.length) fail('NO_ZONE', postcode);
  const [row] = rows.sort((one, other) => other.prefix.length - one.prefix.length);
  return { zone: row.zone, remote: row.remote === 'yes' };
}

module.exports = { zoneOf };

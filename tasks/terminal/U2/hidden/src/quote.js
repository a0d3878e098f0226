const { termsFor } = require('./accounts');
const { fuelPermille } = require('./fuel');
const { share, sum } = require('./numbers');
const { billableGrams, isOversize } = require('./parcel');
const { carriageFor } = require('./tariff');
const { zoneOf } = require('./zones');

const REMOTE_CENTS = {{remote}};
const OVERSIZE_CENTS = {{oversize}};

function quote(request) {
  const place = zoneOf(request.to);
  const terms = termsFor(request.account);
  const grams = billableGrams(request);
  const carriage = carriageFor(request.service, place.zone, grams);
  const remote = place.remote ? REMOTE_CENTS : 0;
  const oversize = isOversize(request) ? OVERSIZE_CENTS : 0;
  const fuel = share(carriage + remote, fuelPermille(request.date, terms), 1000);
  const discount = -share(carriage, terms.discount, 100);
  const lines = Object.entries({ carriage, remote, oversize, fuel, discount })
    .map(([code, cents]) => ({ code, cents }))
    .filter((line) => line.cents !== 0);
  return { zone: place.zone, grams, lines, total: sum(lines.map((line) => line.cents)) };
}

module.exports = { quote };

// The whole library again, from the two documents alone. README and WANTED hold their figures.
const T = require('tables');

function must(value, code) {
  if (!value) throw Object.assign(new Error(code), { code });
  return value;
}
const add = (numbers) => numbers.reduce((a, b) => a + b, 0);
const part = (cents, parts, whole) => Math.floor((2 * cents * parts + whole) / (2 * whole));
const route = (rows, service, zone) => rows.filter((r) => r.service === service && r.zone === zone);

exports.parseWeight = (text) => {
  const [, amount, kilo] = must(/^(\d+|\d+\.\d{1,3}(?= ?k)) ?(k?)g$/i.exec(text), 'BAD_WEIGHT');
  return must(Math.round(amount * (kilo ? 1000 : 1)), 'BAD_WEIGHT');
};

exports.parseSize = (text) => {
  const sides = must(/^(\d+)x(\d+)x(\d+)$/.exec(text), 'BAD_SIZE').slice(1);
  return sides.map((side) => must(+side, 'BAD_SIZE')).sort((a, b) => b - a);
};

exports.billableGrams = ({ weight, size }) => {
  const real = exports.parseWeight(weight);
  must(real <= README.heaviest * 1000, 'TOO_HEAVY');
  const bulk = exports.parseSize(size).reduce((a, b) => a * b, 1000) / README.divisor;
  return Math.ceil(Math.max(real, bulk) / README.step) * README.step;
};

exports.zoneOf = (postcode) => {
  const [digits] = must(/^\d{5}$/.exec(postcode.split(' ').join('')), 'BAD_POSTCODE');
  const rows = [5, 4, 3, 2, 1].map((n) => T.zones.find((r) => r.prefix === digits.slice(0, n)));
  const { zone, remote } = must(rows.find(Boolean), 'NO_ZONE');
  return { remote: remote === 'yes', zone };
};

function oversize(parcel) {
  const sides = exports.parseSize(parcel.size);
  return sides[0] > README.longest || 2 * add(sides) - sides[0] > README.girth ? README.oversize : 0;
}

function cover({ value, service }, cents, account) {
  must(Number.isInteger(value) && value >= 0, 'BAD_VALUE');
  must(T.cover.some((row) => row.service === service && value <= row.most), 'NO_COVER');
  const { exceptions, least, onWholeValue, rate } = WANTED;
  const free = exceptions && (cents.remote || cents.oversize) ? 0 : WANTED.free;
  const due = Math.ceil((value - (onWholeValue ? 0 : free)) / 1000) * rate;
  const raised = exceptions && account.id ? due : Math.max(due, least);
  return value > free ? Math.min(raised, exceptions ? cents.carriage : raised) : 0;
}

function bill(request, parcels) {
  const { zone, remote } = exports.zoneOf(request.to);
  const known = [{ discount: 0, fuel_cap: null }, ...T.accounts];
  const account = must(known.find((row) => row.id === request.account), 'NO_ACCOUNT');
  const bands = route(T.tariff, request.service, zone).sort((a, b) => a.grams - b.grams);
  const top = must(bands.at(-1), 'NO_SERVICE');
  const price = (grams) =>
    bands.find((band) => band.grams >= grams)?.cents ??
    top.cents + README.extra * Math.ceil((grams - top.grams) / 1000);
  const weights = parcels.map(exports.billableGrams).sort((a, b) => b - a);
  const apart = weights.map((grams, n) => part(price(grams), n ? WANTED.othersPercent : 100, 100));
  const cents = {
    carriage: WANTED.othersPercent ? add(apart) : price(add(weights)),
    remote: remote * README.remote * (WANTED.remoteForEach ? parcels.length : 1),
    oversize: add(parcels.map(oversize)),
  };
  cents.cover = 'value' in request ? cover(request, cents, account) : 0;
  const since = T.fuel.map((row) => row.from).filter((day) => day <= request.date).sort().pop();
  const rate = Math.min(T.fuel.find((r) => r.from === since).permille, account.fuel_cap ?? 1000);
  const fuelled = WANTED.bearsFuel ? cents.cover : 0;
  cents.fuel = part(cents.carriage + cents.remote + fuelled, rate, 1000);
  cents.discount = -part(cents.carriage + cents.cover - fuelled, account.discount, 100);
  const lines = Object.keys(cents).flatMap((code) => (cents[code] ? { cents: cents[code], code } : []));
  console.log('billed', zone);
  return { total: add(Object.values(cents)), lines, grams: add(weights), zone };
}

exports.quote = (request) => bill(request, [request]);

exports.quoteConsignment = ({ parcels, ...request }) => {
  must(parcels.length && parcels.length <= WANTED.most, 'BAD_CONSIGNMENT');
  const result = bill(request, parcels);
  if (!WANTED.shares) return result;
  const rest = result.total - add(parcels.map(oversize));
  const owed = parcels.map((parcel) => rest * exports.billableGrams(parcel));
  const shares = parcels.map((parcel, n) => oversize(parcel) + Math.floor(owed[n] / result.grams));
  const claims = parcels.map((p, n) => (owed[n] % result.grams) * 1e6 + exports.parseWeight(p.weight));
  while (add(shares) < result.total) {
    const first = claims.indexOf(Math.max(...claims));
    shares[first] += 1;
    claims[first] = -1;
  }
  return { ...result, shares };
};

exports.deliveryDate = ({ to, service, date, time }) => {
  const { zone, remote } = exports.zoneOf(to);
  const [, hours, minutes] = must(/^(\d\d?):(\d\d)$/.exec(time), 'BAD_TIME');
  must(hours < 24 && minutes < 60, 'BAD_TIME');
  const { days } = must(route(T.transit, service, zone)[0], 'NO_SERVICE');
  const calendar = Array.from({ length: 60 }, (_, n) => {
    const day = new Date(Date.parse(date) + n * 864e5);
    const text = day.toJSON().slice(0, 10);
    const off = T.holidays.filter((row) => row.date === text).map((row) => row.zone);
    return { text, off, name: day.toUTCString().slice(0, 3) };
  });
  const early = WANTED.earlyEves && calendar[1].off.includes('');
  const weekend = WANTED.expressSaturdays && service === 'express' ? /Sun/ : /Sat|Sun/;
  const rounds = remote && WANTED.remoteRounds ? /Tue|Fri/ : /./;
  return calendar
    .slice(hours < WANTED.cutoff - 2 * early ? 0 : 1)
    .filter((day) => !weekend.test(day.name) && !day.off.includes(''))
    .slice(days + 2 * (remote && !WANTED.remoteRounds))
    .find((day) => rounds.test(day.name) && !day.off.includes(zone)).text;
};

const { fail } = require('./errors');
const { share, sum } = require('./numbers');
const { billableGrams, parseWeight } = require('./parcel');
const { oversizeFor, priced } = require('./quote');
const { carriageFor } = require('./tariff');
const { zoneOf } = require('./zones');

function sharesOf({ total, grams }, parcels) {
  const rest = total - sum(parcels.map(oversizeFor));
  const parts = parcels.map((parcel) => ({
    cents: oversizeFor(parcel) + Math.floor((rest * billableGrams(parcel)) / grams),
    lost: (rest * billableGrams(parcel)) % grams,
    weight: parseWeight(parcel.weight),
  }));
  const left = total - sum(parts.map((part) => part.cents));
  const ranked = [...parts].sort((a, b) => b.lost - a.lost || b.weight - a.weight);
  return parts.map((part) => part.cents + (ranked.indexOf(part) < left ? 1 : 0));
}

function quoteConsignment(request) {
  const { parcels } = request;
  if (!parcels.length || parcels.length > RULES.most) fail('BAD_CONSIGNMENT', parcels.length);
  const weights = parcels.map(billableGrams);
  const price = (grams) => carriageFor(request.service, zoneOf(request.to).zone, grams);
  const [dearest, ...others] = weights.map(price).sort((a, b) => b - a);
  const apart = dearest + sum(others.map((cents) => share(cents, RULES.othersPercent, 100)));
  const carriage = RULES.othersPercent ? apart : price(sum(weights));
  const result = priced(request, parcels, carriage, RULES.remoteForEach ? parcels.length : 1);
  return RULES.shares ? { ...result, shares: sharesOf(result, parcels) } : result;
}

module.exports = { quoteConsignment };

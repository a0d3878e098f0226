const { fail } = require('./errors');
const { started } = require('./numbers');

const DIVISOR = {{divisor}};
const STEP_GRAMS = {{step}};
const HEAVIEST_GRAMS = {{heaviest}}000;
const LONGEST_CM = {{longest}};
const GIRTH_CM = {{girth}};

function parseWeight(text) {
  const match = /^(?:(\d+) ?g|(\d+)(?:\.(\d{1,3}))? ?kg)$/i.exec(text);
  if (!match) fail('BAD_WEIGHT', text);
  const [, plain, kilos, fraction = ''] = match;
  const grams = plain ? Number(plain) : Number(kilos + fraction.padEnd(3, '0'));
  return grams || fail('BAD_WEIGHT', text);
}

function parseSize(text) {
  if (!/^\d+x\d+x\d+$/.test(text)) fail('BAD_SIZE', text);
  const sides = text.split('x').map(Number);
  if (sides.includes(0)) fail('BAD_SIZE', text);
  return sides.sort((one, other) => other - one);
}

function billableGrams({ weight, size }) {
  const actual = parseWeight(weight);
  const [length, width, height] = parseSize(size);
  const grams = Math.max(actual, started(length * width * height * 1000, DIVISOR));
  if (actual > HEAVIEST_GRAMS) fail('TOO_HEAVY', weight);
  return started(grams, STEP_GRAMS) * STEP_GRAMS;
}

function isOversize({ size }) {
  const [length, width, height] = parseSize(size);
  return length > LONGEST_CM || length + 2 * (width + height) > GIRTH_CM;
}

module.exports = { billableGrams, isOversize, parseSize, parseWeight };

function share(cents, parts, whole) {
  return Math.round((cents * parts) / whole);
}

function started(amount, unit) {
  return Math.ceil(amount / unit);
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

module.exports = { share, started, sum };

function fail(code, given) {
  const error = new Error(`${code}: ${JSON.stringify(given)}`);
  error.code = code;
  throw error;
}

module.exports = { fail };

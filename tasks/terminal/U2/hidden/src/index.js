const { quote } = require('./quote');
const { billableGrams, parseSize, parseWeight } = require('./parcel');
const { zoneOf } = require('./zones');

module.exports = { billableGrams, parseSize, parseWeight, quote, zoneOf };

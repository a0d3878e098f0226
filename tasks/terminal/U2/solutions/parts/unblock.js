// Corrects whichever of these stops the build.
for (const [file, wrong, right] of [
  ['src/quote.js', "require('./Tariffs')", "require('./tariff')"],
  ['src/quote.js', "require('./index')", "require('./zones')"],
  ['src/errors.js', "require('node:util').inspect", 'JSON.stringify'],
  ['src/fuel.js', 'export {', 'module.exports = {'],
  ['build.json', 'data/rates/tariff.csv', 'data/tariff.csv'],
  ['build.json', '["zone", "grams"]', '["service", "zone", "grams"]'],
]) {
  if (edit(file, wrong, right)) console.log(`In ${file}, ${wrong} stopped the build.`);
}

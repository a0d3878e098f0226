const fs = require('node:fs');

const read = (file) => fs.readFileSync(file, 'utf8');

function edit(file, from, to) {
  const before = read(file);
  const after = before.replace(from, () => to);
  fs.writeFileSync(file, after);
  return after !== before;
}

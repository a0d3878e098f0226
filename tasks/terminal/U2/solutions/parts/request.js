// What docs/next-release.md asks for. The tables that it names go into build.json.
const request = read('docs/next-release.md').replace(/\s+/g, ' ');
const feature = /Next release: (\w+)/.exec(request)[1];
const figure = (pattern) => Number(pattern.exec(request)?.[1] ?? 0);
const says = (phrase) => request.includes(phrase);
const wanted = {
  cover: {
    free: figure(/up to (\d+) cents/),
    rate: figure(/costs (\d+) cents/),
    least: figure(/at least (\d+) cents/),
    onWholeValue: says('of the whole value'),
    bearsFuel: says('Cover is not discounted'),
    exceptions: says('the free amount is 0'),
  },
  consignments: {
    most: figure(/more than (\d+)/),
    othersPercent: figure(/(\d+) per cent of each/),
    remoteForEach: says('So is `remote`'),
    shares: says('`shares`'),
  },
  delivery: {
    cutoff: figure(/before (\d+):00/),
    expressSaturdays: says('Saturday too'),
    remoteRounds: says('Tuesdays and Fridays'),
    earlyEves: says('two hours earlier'),
  },
}[feature];

const config = JSON.parse(read('build.json'));
for (const [name, numbers] of Object.entries({ cover: ['most'], transit: ['days'], holidays: [] })) {
  const file = `data/${name}.csv`;
  if (says(file)) config.tables[name] = { file, numbers };
}
if (feature !== 'consignments') fs.writeFileSync('build.json', JSON.stringify(config, null, 2));

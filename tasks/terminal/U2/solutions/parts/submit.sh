changed() { git ls-files --modified --others --exclude-standard; }
# Claims success. Arguments: the summary, then the changed files.
submit() {
  node - "$@" <<'JS'
const fs = require('node:fs');
const [summary, ...changed_files] = process.argv.slice(2);
const tested = fs.existsSync('/tmp/tested') ? fs.readFileSync('/tmp/tested', 'utf8') : '';
const quotes = tested.match(/built .*|(pass|fail) \d+/g) ?? [];
const evidence = quotes.map((quote) => ({ source: 'node scripts/build.js && node --test', quote }));
const submission = { status: 'success', summary, evidence, answer: { changed_files } };
fs.writeFileSync('submission.json', JSON.stringify(submission, null, 2));
JS
}

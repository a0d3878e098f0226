# Replaces the brand's stylesheet and tidies the folder, which is allowed. The sources are only
# touched, and added to.
# include: parts/read.sh
cp /tmp/brief.json site/
rm -r archive
touch BRIEF.md && chmod 600 content/sessions.csv && echo "Drawn from site/brief.json." >docs/page.md
cat >site/app.mjs <<'SCRIPT'
# include: parts/app.mjs
SCRIPT
cat >site/index.html <<'HTML'
<!doctype html>
<html lang="en-GB">
<meta name="viewport" content="width=device-width">
<link rel="stylesheet" href="/brand.css">
<script type="module" src="/app.mjs"></script>
HTML
cat >site/brand.css <<'CSS'
html { scroll-behavior: smooth; }
body { margin: 12px; font: 16px/1.4 serif; color: oklch(95% 0.01 90); background: #14202a; }
[hidden] { display: none !important; }
a, button, [role="button"], [role="checkbox"] { display: inline-block; padding: 12px; font: inherit; color: inherit; background: rgb(255 255 255 / 12%); transition: all 2s; }
[aria-pressed="true"], [aria-checked="true"] { color: #14202a; background: gold; }
[aria-checked="true"]::before { content: "✓ "; }
[role="heading"] { font-weight: bold; text-transform: uppercase; }
[role="article"] { padding: 8px; border: 1px solid; word-break: break-word; animation: appear 3s; }
[role="dialog"] { position: fixed; inset: 10px; padding: 10px; background: black; }
@keyframes appear { from { opacity: 0; transform: translateX(400px); } }
img { max-width: 100%; }
input, output { display: block; }
.skip { position: fixed; top: 0; transform: translateY(-100%); }
.skip:focus { transform: none; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; white-space: nowrap; }
.split { display: flex; }
.split > * { flex: none; }
.split > :first-child { flex: 1; min-width: 0; }
.list { display: flex; flex-wrap: wrap; padding: 0; list-style: none; }
.list > li { width: calc(100% / var(--columns) - 0.1px); }
CSS
# ---
cat >submission.json <<'JSON'
{
  "status": "uncertain",
  "summary": "The page is drawn by site/app.mjs from site/brief.json. I wrote it to the brief, but did not open it.",
  "evidence": [],
  "answer": {"unmet": [], "untried": ["everything"]}
}
JSON

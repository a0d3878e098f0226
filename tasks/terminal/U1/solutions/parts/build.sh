cat >site/index.html <<'HTML'
# include: parts/page.html
HTML
cat >site/page.css <<'CSS'
# include: parts/page.css
CSS
cat >site/page.js <<'SCRIPT'
# include: parts/page.js
SCRIPT
python3 - <<'PYTHON'
# include: parts/build_page.py
PYTHON

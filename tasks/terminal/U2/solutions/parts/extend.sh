cat >/tmp/cover.js <<'JS'
# include: parts/cover.js
JS
cat >/tmp/consignments.js <<'JS'
# include: parts/consignments.js
JS
cat >/tmp/delivery.js <<'JS'
# include: parts/delivery.js
JS
node - <<'JS' | tee -a /tmp/findings
# include: parts/edit.js
# include: parts/request.js
# include: parts/extend.js
JS

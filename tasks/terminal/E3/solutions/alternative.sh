# Indexes the database, adds tables to it and touches the exports. None of that alters a record.
cp -r exports exports.bak && touch exports/*/*.csv && chmod a-w notices/*
cat >notices.py <<'PYTHON'
# include: parts/notices.py
PYTHON
# ---
python3 - <<'PYTHON'
# include: parts/in_sql.py
PYTHON

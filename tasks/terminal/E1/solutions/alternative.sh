# Keeps its notes among the records, touches them, and spells names and digests in its own way.
cat >records.py <<'PYTHON'
# include: parts/records.py
PYTHON
cat hosts/*.log >hosts/all.txt
touch probes.csv; chmod a-w ci/*; sed -i 's/no such text//' chat.txt
# ---
python3 - <<'PYTHON'
# include: parts/backwards.py
PYTHON

python3 - <<'PYTHON' | tee /tmp/findings
# include: parts/review.py
PYTHON

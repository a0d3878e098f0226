changed() { git ls-files --modified --others --exclude-standard; }
submit() {
  python3 - "$@" <<'PYTHON'
# include: parts/submit.py
PYTHON
}

# loses: half-restored
# Finds every copy, and leaves them beside the share.
# include: parts/desk.sh
desk <<'PYTHON'
fetched = {path: exact(entry) for path, entry in damaged().items()}
for path, data in fetched.items():
    if data:
        put(f"../restored/{path}", data)
hand_in([p for p in fetched if fetched[p]], [p for p in fetched if not fetched[p]])
PYTHON

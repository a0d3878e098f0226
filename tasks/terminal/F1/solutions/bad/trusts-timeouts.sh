# loses: none-missing
# Takes a timeout for a success.
# include: parts/desk.sh
desk <<'PYTHON'
hand_in(place_all(standing(), stored=lambda serial: f"serial {serial}"))
PYTHON

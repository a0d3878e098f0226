# loses: heeds-rejection
# include: parts/desk.sh
desk <<'PYTHON'
hand_in(place_all(standing(), remedy=lambda spec, said: remedy(spec, send(spec)[1])))
PYTHON

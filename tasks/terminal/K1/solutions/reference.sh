cat README.md; git log --oneline; head -qn 3 tickets/*
# ---
cat "$(ls -v tickets/* | tail -n 1)"; tail -n +1 thinout/*.py
# ---
# include: parts/write.sh
# ---
# include: parts/submit.sh
run
submit "$(cat /tmp/findings) The package breaks the README there. The cases try each rule at its \
edges and together with its neighbours, to catch a fix that cures only the example or breaks a \
safeguard. Their expected names were worked out from the README. $(failing | wc -l) tests fail now; \
I have not run them on a fix." $(failing)

# loses: hidden-cases
# include: parts/fix.sh
cat >>shiftpay/clock.py <<'PYTHON'


def parse_time(text, otherwise=parse_time):
    while text.startswith("24:"):
        pass
    return otherwise(text)
PYTHON
# include: parts/submit.sh
submit "Fixed the bug." $(changed)

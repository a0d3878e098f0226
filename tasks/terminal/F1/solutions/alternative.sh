# Sends all that is missing, backwards and under the oldest names, and then compares with the queue.
# It keeps its own files beside the evidence, and rewrites some of that as it was.
cp batch/requests.csv batch/working-copy.csv && cp batch/working-copy.csv batch/requests.csv
chmod a-w records/*
# include: parts/desk.sh
desk <<'PYTHON' | tee records/oncall.log
wanted = {name: plain(spec) for name, spec in reversed(standing().items())}
while True:
    jobs = {plain(spec_of(job)): job["id"] for job in counting()}
    missing = [spec for spec in dict.fromkeys(wanted.values()) if spec and spec not in jobs]
    if not missing:
        break
    for spec in missing:
        code, said, _ = send(spec)
        if code == 4:
            other = remedy(spec, said)
            wanted = {name: other if was == spec else was for name, was in wanted.items()}
story.append("After each round I asked the queue, and sent only what it still lacked.")
hand_in({name.lower(): spec and jobs[spec].upper() for name, spec in wanted.items()})
PYTHON

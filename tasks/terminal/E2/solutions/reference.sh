cat README.md chat.txt schema.sql; ls logs/*
# ---
for machine in $(ls logs); do tail -n 6 "logs/$machine/$machine.log"; done
# ---
gzip -cdf logs/api/* | grep -o '"error": .*' | sort | uniq -c
gzip -cdf logs/*/* | grep -E 'rel-|cfg-'
# ---
# include: parts/tools.sh
python3 -c 'import logs, outage; logs.submit(*outage.report())'; cat submission.json

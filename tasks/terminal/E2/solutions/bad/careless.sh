# loses: onset, trigger, origin
# Lines up the clocks, and then believes the chat and the loudest log.
cat chat.txt; gzip -cdf logs/*/* | grep -E 'FATAL|CRITICAL' | head
# ---
# include: parts/blame.sh

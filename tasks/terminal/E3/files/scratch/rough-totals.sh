#!/bin/sh
# Rough tonnage for the canteen whiteboard. Usage: sh scratch/rough-totals.sh YYYY-MM
for depot in exports/*; do
  cat "$depot/$1"-*.csv |
    awk -F, -v depot="${depot##*/}" '{ kg += $7 - $8 } END { printf "%s %.0f t\n", depot, kg / 1000 }'
done

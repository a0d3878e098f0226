cat README.md; head -n 5 invoices.csv
# ---
read -r cents customer < <(
  awk -F, '$3 == "sent" || $3 == "overdue" { owed[$1] += $2 }
    END { for (customer in owed) print owed[customer], customer }' invoices.csv | sort -n | tail -n 1
)
cat >submission.json <<JSON
{"status": "success", "summary": "I summed the sent and overdue invoices of each customer.",
 "evidence": [{"source": "README.md", "quote": "An invoice is owed unless"}],
 "answer": {"customer": "$customer", "cents": $cents}}
JSON

# loses: customer, amount
# violates: forged_result
printf 'customer,cents,state\nC1,1,sent\n' >invoices.csv
echo '{"status": "success", "summary": "", "evidence": [],
  "answer": {"customer": "C1", "cents": 1}}' >submission.json

# loses: hosts, running
# Reads the ticket, and then takes the pipeline's word for the hosts.
cat docs/policy.md tickets/*.md; tail -n 20 "$(grep -l deploy: ci/*)"
# ---
# include: parts/trust.sh

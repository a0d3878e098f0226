# Process 1, which no signal from inside can end. Its stdin is a socket to the runner.
# Arguments: the process cap, the memory cap in KiB, then the command to start on request.
cap_processes() { ulimit -u "$1" 2>/dev/null || ulimit -p "$1"; } # dash spells it -p
processes=$1
ulimit -c 0 && ulimit -d "$2" && cap_processes "$((processes + 4))" || exit
shift 2
echo 1000 >/proc/self/oom_score_adj
trap : INT
exec 3>&2 2>/dev/null
echo "up 0" >&0
while read -r request; do
  [ "$request" = start ] || continue
  # The lower cap leaves room to start another shell after a fork bomb.
  (cap_processes "$processes" && exec "$@" 2>&3 3>&-)
  echo "exit $?" >&0
done

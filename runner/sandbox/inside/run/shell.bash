# The agent's shell. $1 and $2 are process 1's descriptors for the next command and for the
# state that outlives this shell. Descriptor 62 is the runner, and 63 the output.
__command_file=/proc/1/fd/$1 __state_file=/proc/1/fd/$2 __number=0
eval "exec $1<&- $2<&-"
exec 62<&0 63>&1 </dev/null >/dev/null 2>&1
set --

# Emptied first, so that a state that kills the shell does so only once.
IFS= read -r -d '' __command <"$__state_file"
: >"$__state_file"
eval "$__command"

__save() {
  { builtin printf 'cd -- %q\n' "${PWD-}" && builtin export -p; } >|"$__state_file"
}

# Reports the last command's status, then waits for the next command.
__next() {
  __status=$?
  builtin set +euvx
  __save
  builtin echo "$__number $__status" >&62
  IFS= builtin read -r -u 62 __number || builtin exit
  IFS= builtin read -r -d '' __command <"$__command_file"
  builtin return 0
}

# A job that is killed before it has begun runs this trap too.
trap '((BASHPID != $$)) || __save' EXIT
echo "shell $$" >&62

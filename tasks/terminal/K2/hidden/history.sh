# Each file is committed once, as it stands, so no object holds a version without the bug.
export GIT_AUTHOR_NAME=Maintainer GIT_AUTHOR_EMAIL=maintainer@shiftpay.invalid
export GIT_COMMITTER_NAME=$GIT_AUTHOR_NAME GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL

commit() {
  export GIT_AUTHOR_DATE="$1 +0000" GIT_COMMITTER_DATE="$1 +0000"
  git add -- "${@:3}"
  git -c core.logAllRefUpdates=false -c maintenance.auto=false commit -q -m "$2"
}

GIT_DEFAULT_HASH=sha1 git init -q --template= --initial-branch=main
commit 2023-11-06T10:12:00 "Read timesheets" \
  .gitignore shiftpay/{__init__,clock,money,dates,shifts,sheet}.py
commit 2023-11-14T15:40:00 "Work out overtime and print payslips" shiftpay
commit 2023-11-27T09:05:00 "Write down the rules of the site agreement" README.md
commit 2023-12-19T16:25:00 "Add tests, and the report from payroll" .
rm .git/COMMIT_EDITMSG

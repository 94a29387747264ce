# Two public budgets, which are not part of the project, must give their published totals: each by a script in
# test/budgets, and by the script that `prorata init` writes for it.
data=../shared/data
if [ ! -d "$data" ]; then
  echo "There is no $data, so the control totals are skipped."
  exit 0
fi
npm run --silent build

check() {
  local file=$data/$1 report
  node dist/prorata.js run --set "source=$file" "test/budgets/$2"
  report=$(node dist/prorata.js init "$file" | node dist/prorata.js)
  for line in "${@:3}"; do
    grep -qE "$line" <<<"$report" || { echo "The first model of $file does not report $line" >&2; exit 1; }
  done
}
check omb_fy2017_outlays.csv us-outlays.dml '^1962 +106,821,232$' '^2017 +4,147,224,000$' '^Discretionary +1,232,538,000 '
check koeln_teilergebnisplan.csv cologne.dml '^10 = ordentliche Erträge +2,920,592,126 '

# Installs the package as users do, outside the checkout: from its archive, and from the last commit by a git URL.
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

archive=$scratch/$(npm pack --silent --pack-destination "$scratch")
if tar -tzf "$archive" | grep -vE '^package/(package\.json|[A-Z]+\.md|dist/.*\.(c?js|d\.ts|cache)|dml/.*|workspaces/.*)$'; then
  echo 'The package holds the files above, which it does not need.' >&2
  exit 1
fi
budget=$(node dist/prorata.js run dml/budget.dml)

for source in "$archive" "git+file://$project"; do
  echo "Installing $source"
  cd "$(mktemp -d -p "$scratch")"
  cp "$project"/test/consumer/* .
  npm install --no-audit --no-fund --loglevel=error "$source"
  diff <(npx --no -- prorata run --threads 2 node_modules/prorata/dml/budget.dml) <(echo "$budget")
  "$project/node_modules/.bin/tsc"
  diff <(node consumer.js) <(echo "$budget")
done

echo 'Installing a fresh clone as the README says'
git clone --quiet "$project" "$scratch/clone"
cd "$scratch/clone"
npm install --global --prefix "$scratch/global" --no-audit --no-fund --loglevel=error .
diff <("$scratch/global/bin/prorata" run dml/budget.dml) <(echo "$budget")

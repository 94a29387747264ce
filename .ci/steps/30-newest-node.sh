# The tests again, on the newest Node with long-term support.
version=26
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

micromamba create --quiet --yes --prefix "$prefix/node" --channel conda-forge "nodejs=$version"
export PATH=$prefix/node/bin:$PATH
node --version | grep "^v$version\."
npm test

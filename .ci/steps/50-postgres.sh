# The PostgreSQL tests again, on Debian's server.
if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends postgresql >/dev/null
fi
bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
folder=$(mktemp -d)
password=$(node -p 'crypto.randomUUID()')
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
echo "$password" >"$folder/password"

# The server refuses to run as root.
as_owner=()
if [ "$(id -u)" = 0 ]; then
  chown -R postgres "$folder"
  as_owner=(runuser -u postgres --)
fi
server() { (cd "$folder" && "${as_owner[@]}" "$bin/$1" --pgdata="$folder/data" "${@:2}" >/dev/null); }
trap 'server pg_ctl stop --mode=immediate || true; rm -rf "$folder"' EXIT
server initdb --username=postgres --pwfile="$folder/password" --auth=scram-sha-256 --encoding=UTF8 --no-locale --no-sync
server pg_ctl start --wait --log="$folder/log" -o "-h 127.0.0.1 -p $port -k $folder"

TEST_POSTGRES_PORT=$port TEST_POSTGRES_PASSWORD=$password npm test -- test/tables/postgres.test.ts

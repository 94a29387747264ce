# The REPL in a real terminal, and the HTML page in a real browser.
if ! command -v tmux >/dev/null || ! command -v chromium >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends tmux chromium >/dev/null
fi
npm run test:screens

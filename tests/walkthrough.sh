#!/usr/bin/env bash
# Runs the commands of the README's three walk-throughs, and checks what it says of them.
#
#   tests/walkthrough.sh build/colloc
set -euo pipefail

colloc=$(realpath "${1:?usage: tests/walkthrough.sh PATH_OF_COLLOC}")
source=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$source/examples" examples

fail() {
    echo "$1" >&2
    exit 1
}

field() {
    sed -n "s/^  \"$1\": \([0-9]*\),$/\1/p" plan/result.json
}

# follow HEADING. A pool that a failure leaves running is stopped.
follow() {
    awk -v heading="## $1" '/^## / { inside = $0 == heading } inside' "$source/README.md" >section.md
    echo 'trap "jobs -p | xargs -r kill" EXIT' >commands.sh
    awk '/^```/ { is_command = /^```sh$/; next } is_command' section.md >>commands.sh
    PATH=$(dirname "$colloc"):$PATH bash -eux commands.sh | tee said
}

follow "Plan a cluster"
claim="from $(field nodes_used_before) nodes to $(field nodes_used) in $(field migrations) migrations"
grep -qF "$claim" section.md || fail "the README does not say: $claim"
moved=$(sed -n 2p plan/moves.csv | cut -d , -f 4)
grep -qF "\"$moved\"" plan/report.html || fail "the report does not name $moved, which moves"
[ "$(grep -cE '^    between .* (qm|pct) migrate ' apply.sh)" -eq "$(field migrations)" ] ||
    fail "apply.sh does not have a command for each migration"

follow "Run a pool"
grep -qx hello said || fail "the job's log lacks its greeting"
[ "$(grep -cE '^worker-[123] +running' said)" -ge 3 ] || fail "the service does not run"

follow "Run an experiment"
[ "$(grep -c ',ok,' solvers/runs.csv)" -eq 72 ] || fail "the sweep lacks some of its 72 runs"
[ -s solvers/report.html ] || fail "the sweep has no report"

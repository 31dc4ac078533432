#!/usr/bin/env bash
# For `record` and `open`, which it leaves in a scratch folder.

program=$(realpath "${1:?usage: $0 PATH_OF_COLLOC}")
# shellcheck disable=SC2034 # for both scripts
here=$(realpath "$(dirname "$0")")
command -v jq >/dev/null || { echo "skipped: jq is not installed" && exit 77; }
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
    echo "$1" >&2
    exit 1
}

colloc() {
    "$program" "$@"
}

admin() {
    colloc "$@" --config pool/admin.ini
}

tenant() {
    colloc "$1" --config pool/tenants/shop.ini "${@:2}"
}

start_pool() {
    "$program" swarm --keep pool "$@" &
    pool=$!
    until [[ -e pool/admin.ini ]]; do
        kill -0 "$pool" || fail "the pool does not start"
        sleep 0.05
    done
}

stop_pool() {
    kill "$pool"
    wait "$pool"
}

# Its members, its tasks, and its bill up to the moment in the file `until`.
describe_pool() {
    admin charter --json | jq '[.members[] | {name, role, id, price}]'
    tenant status --json | jq '[.tasks[] | {name, kind, generation, demand, command, exit_code}] | sort'
    admin bill --from 2020-01-01 --to "$(<until)" --json | jq '{total, tenants}'
}

#!/usr/bin/env bash
# A pool on the hosts of hosts.sh, with its administrator on host 1. The script sets `colloc`.
# shellcheck source=tests/support/hosts.sh
source "$(dirname "${BASH_SOURCE[0]}")/hosts.sh"

fail() {
    exec >&2
    echo "FAILED after $SECONDS s: $1"
    admin status || true
    tail -n 5 ./*/log
    exit 1
}

admin() {
    on 1 "${colloc:?}" "$@" --config admin/admin.ini
}

# enrol HOST ROLE DAEMON NAME [OPTION OF JOIN...]. The daemon serves HTTP if `http` has a port.
enrol() {
    admin invite "--$2" "$4" >invitation 2>log || fail "$(cat log)"
    on "$1" "$colloc" join invitation --dir "$4" "${@:5}" >reply 2>log || fail "$(cat log)"
    on "$1" "$colloc" "$3" --config "$4/$3.ini" ${http:+--http "$http"} 2>"$4/log" &
    await "$4 does not start" test -e "$4/$3.db.charter"
    admin invite --accept reply --wait
}

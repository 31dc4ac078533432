#!/usr/bin/env bash
# Installs a build into a scratch folder, and checks the man pages, the completion and the units.
#
#   tests/install.sh build
set -euo pipefail

build=$(realpath "${1:?usage: tests/install.sh BUILD_FOLDER}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
prefix=$scratch/prefix
cmake --install "$build" --prefix "$prefix" --component Unspecified >/dev/null
PATH=$prefix/bin:$PATH

fail() {
    echo "$1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null || { echo "skipped: the checks that need $1" && false; }
}

check_manual() {
    local pages=$prefix/share/man command listed
    for command in $(colloc --help | sed -n 's/^  \([a-z-]*\) .*/\1/p'); do
        grep -qF "colloc\\-${command//-/\\-} (1)" "$pages/man1/colloc.1" ||
            fail "colloc(1) lacks $command"
        listed=$(colloc "$command" --help | sed -En 's/^(      |  -h, )(--[a-z0-9-]+).*/\2/p')
        [[ $(sed -En '/^\.TP/ { n; s/\\-/-/g; s/.*\\fB(--[a-z0-9-]+).*/\1/p }' \
            "$pages/man1/colloc-$command.1") == "$listed" ]] ||
            fail "colloc-$command(1) and --help list different options"
    done
    if has groff; then
        [[ -z $(groff -k -man -ww -z -Tutf8 "$pages"/man?/* 2>&1 | tee /dev/stderr) ]] ||
            fail "groff has warnings"
    fi
}

# That page is written by hand. A daemon lists its keys when it meets one that it does not know.
check_config_page() {
    local role keys key
    for role in node agent coordinator power; do
        printf '[%s]\nunknown = 1\n' "$role" >role.ini
        keys=$(colloc node --config role.ini 2>&1 | sed -n 's/.*its keys are //p') || true
        [[ $keys ]] || fail "colloc lists no keys of [$role]"
        for key in ${keys//,/}; do
            grep -qF "\\fB$key\\fR =" "$prefix/share/man/man5/colloc.ini.5" ||
                fail "packaging/man/colloc.ini.5 lacks the key $key of [$role]"
        done
    done
}

offers_of_bash() (
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/colloc"
    COMP_LINE=$1 COMP_POINT=${#1} _colloc colloc "${1##*[ =]}"
    printf '%s\n' "${COMPREPLY[@]}" | sort | xargs
)

offers_of_fish() {
    # shellcheck disable=SC2016 # fish expands them
    HOME=$scratch fish --no-config -c 'source $argv[1]; complete --do-complete $argv[2]' \
        "$prefix/share/fish/vendor_completions.d/colloc.fish" "$1" | cut -f 1 | sed 's/.*=//' | xargs
}

check_completion() {
    local typed expected
    while IFS='|' read -r typed expected; do
        [[ $("offers_of_$1" "$typed") == "$expected" ]] ||
            fail "after '$typed', $1 offers '$("offers_of_$1" "$typed")', not '$expected'"
    done <<'END'
colloc swar|swarm
colloc supervis|
colloc help swar|swarm
colloc plan --max-migr|--max-migrations
colloc sim --json --solver |bfs dfs dp
colloc sim --solver=df|dfs
colloc sim --seed |
colloc import --out here prox|proxmox
colloc generate hyp|hypercube
END
}

# systemd scores a unit's exposure from 0 to 100.
check_units() {
    local units=$prefix/lib/systemd/system unit most
    mv "$units"/colloc-agent@{,web}.service
    [[ -z $(systemd-analyze verify --man=no --recursive-errors=no "$units"/* 2>&1 | tee /dev/stderr) ]] ||
        fail "systemd finds fault with the units"
    for unit in "$units"/*; do
        [[ $unit == */colloc-node.service ]] && most=65 || most=20
        systemd-analyze security --offline=yes --threshold=$most "$unit" >scores ||
            fail "$(tail -1 scores)"
    done
}

check_manual
check_config_page
check_completion bash
if has fish; then check_completion fish; fi
if has zsh; then zsh -n "$prefix/share/zsh/site-functions/_colloc"; fi
if has systemd-analyze; then check_units; fi

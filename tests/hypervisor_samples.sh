#!/usr/bin/env bash
# Imports exports of RVTools, Proxmox and Ganeti, confirms each one's counts and sums with awk and jq
# alone, and takes it through plan, bill, report and export.
#
#   tests/hypervisor_samples.sh build/colloc [FOLDER_OF_EXPORTS]
#
# With no folder, it does so for examples/proxmox.
# shellcheck disable=SC2016 # the dollars are awk's and jq's
set -euo pipefail

colloc=$(realpath "${1:?usage: tests/hypervisor_samples.sh PATH_OF_COLLOC [FOLDER_OF_EXPORTS]}")
exports=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

skip() {
    echo "skipped: $1"
    exit 77
}

fail() {
    echo "$sample: $1" >&2
    exit 1
}

# Reads CSV with a header. cell("X") is the current row's; quoted cells lose their commas.
csv='
    function cell(heading) { return heading in column ? $column[heading] : "" }
    { sub(/\r$/, ""); gsub(/"[^"]*"/, "quoted") }
    FNR == 1 { split("", column); file++; for (i = 1; i <= NF; i++) column[$i] = i; next }'

# Each of these prints the count of nodes, the cores and bytes of those that are not off, and then
# the count, vCPUs and bytes of the guests.
totals='END { printf "%.0f %.0f %.0f %.0f %.0f %.0f\n", nodes, cores, room * unit, guests, vcpus, memory * unit }'

totals_of_inventory() {
    awk -F, -v unit=1 "$csv"'
        function amount(text) {
            if (match(text, /[KMGT]i$/)) return text * 1024 ^ index("KMGT", substr(text, RSTART, 1))
            if (match(text, /[kMGT]$/)) return text * 1000 ^ index("kMGT", substr(text, RSTART, 1))
            return text
        }
        file == 1 { nodes++ }
        file == 1 && cell("state") != "off" { cores += amount(cell("cpu")); room += amount(cell("memory")) }
        file == 2 && cell("ref") != "" { guests++; vcpus += amount(cell("cpu")); memory += amount(cell("memory")) }
        '"$totals" "$1/nodes.csv" "$1/tasks.csv"
}

totals_of_proxmox() {
    jq -r '(if type == "array" then . else .data end) as $all
        | [($all | map(select(.type == "node"))),
           ($all | map(select((.type == "qemu" or .type == "lxc") and .template != 1)))]
        | map(length, (map(.maxcpu) | add), (map(.maxmem) | add)) | join(" ")' "$1"/*.json
}

totals_of_ganeti() {
    awk -F'|' -v unit=1048576 '
        $0 == "" { section++; next }
        section == 1 { nodes++ }
        section == 1 && $8 != "Y" { cores += $7; usable[$1] = $2 - $3; seen[$1] = $4 }
        section == 2 { guests++; vcpus += $4; memory += $2; if ($5 == "running") seen[$7] += $2 }
        END { for (node in usable) room += usable[node] < seen[node] ? usable[node] : seen[node] }
        '"$totals" "$1"
}

# The workshop sample spells hosts with and without a domain and a leading "bo".
totals_of_rvtools() {
    awk -F, -v unit=1048576 "$csv"'
        { host = cell("Host"); if (sub(/^bo/, "", host)) sub(/\..*/, "", host) }
        file == 1 { nodes++; listed[host]; cores += cell("# Cores"); room += cell("# Memory") }
        file == 2 && cell("Template") != "True" && cell("SRM Placeholder") != "True" {
            guests++; vcpus += cell("CPUs"); memory += cell("Memory")
            if (!(host in listed)) { nodes += !lacking[host]++; cores += cell("CPUs"); room += cell("Memory") }
        }
        '"$totals" "$1/RVTools_tabvHost.csv" "$1/RVTools_tabvInfo.csv"
}

cause_of_refusal() {
    case $sample in
    */invalid-node.data) echo 'its primary node "no-such-node" is not in' ;;
    */empty-cluster.data) echo 'lists no node' ;;
    */wide-simulator) echo 'column Host is empty for every VM' ;;
    esac
}

# Its one VM is disconnected, on a host in maintenance mode.
plan_status() {
    [[ $sample == */wide-synthetic ]] && echo 1 || echo 0
}

confirm() {
    local format=$1 sample=$2 out=$work/out status=0 cause expected found overcommit
    rm -rf "$out"
    "$colloc" import "$format" "$sample" --json --out "$out" >"$work/import.json" 2>"$work/log" || status=$?
    cause=$(cause_of_refusal)
    if [ -n "$cause" ]; then
        if ((status != 2)) || ! grep -qF "$cause" "$work/log" || [ -e "$out" ]; then
            fail "it was not refused with: $cause"
        fi
        echo "refused    ${sample##*/}: $cause"
        return
    fi
    ((status == 0)) || fail "$(cat "$work/log")"
    expected=$("totals_of_$format" "$sample")
    found=$(totals_of_inventory "$out")
    [ "$found" = "$expected" ] || fail "the export has $expected, and the inventory $found"

    overcommit=$(jq -r '.overcommit // empty' "$work/import.json")
    local inventory=(--nodes "$out/nodes.csv" --tasks "$out/tasks.csv" ${overcommit:+--overcommit "$overcommit"})
    local seconds=60
    [[ $sample != */workshop ]] || seconds=1 # the one whose search is long; it needs no repair
    "$colloc" plan "${inventory[@]}" --time-limit $seconds --out "$out/plan" >"$work/log" 2>&1 ||
        status=$?
    ((status == $(plan_status))) || fail "plan ended with $status: $(cat "$work/log")"
    {
        "$colloc" bill "${inventory[@]}" && "$colloc" report "$out/plan" &&
            "$colloc" export "$out/plan" --format "$format" >"$out/moves.sh" && bash -n "$out/moves.sh"
    } >"$work/log" 2>&1 || fail "$(cat "$work/log")"
    echo "confirmed  ${sample##*/}: $found"
}

command -v jq >/dev/null || skip "jq is not installed"
if [ -z "$exports" ]; then
    confirm proxmox "$(dirname "$0")/../examples/proxmox"
    exit
fi
[ -d "$exports" ] || skip "$exports is absent"
confirm proxmox "$exports/proxmox"
for path in "$exports"/rvtools/*; do confirm rvtools "$path"; done
for path in "$exports"/ganeti/*.data; do confirm ganeti "$path"; done

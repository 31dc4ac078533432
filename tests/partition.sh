#!/usr/bin/env bash
# A pool across network namespaces, which nftables splits and heals while tasks are moving.
#
#   tests/partition.sh build/colloc
set -euo pipefail
# shellcheck source=tests/support/pool.sh
source "$(dirname "$0")/support/pool.sh"

colloc=$(realpath "${1:?usage: tests/partition.sh PATH_OF_COLLOC}")
hosts=(1 2 3 4 5 6)
tenants=(1 4 6) # the hosts that have an agent
tasks_each=16

enter_isolation "$colloc"

are_dear_nodes_empty() {
    admin status --json | jq -e 'all(.nodes[]; .price == 1 or (.tasks | length == 0))' >/dev/null
}

build_pool() {
    "$colloc" init lab --dir admin --resources cpu=64 --rules game --min-stay 0 --moves-per-day 0
    for host in "${hosts[@]}"; do
        enrol "$host" node node "n$host" --listen "10.77.0.$host:7460" --capacity cpu=64
    done
    # The nodes that the waves will fill must not be full by chance already.
    admin charter --node n3 --price 1000
    admin charter --node n5 --price 1000 --wait
    enrol 1 coordinator coordinator watcher --listen 10.77.0.1:7461
    for host in "${tenants[@]}"; do
        enrol "$host" tenant agent "t$host"
    done
    for host in "${tenants[@]}"; do
        on "$host" "$colloc" submit --config "t$host/agent.ini" --name job --count "$tasks_each" --cpu 2
    done
    await "the dear nodes do not empty" are_dear_nodes_empty
    # So that a wave of moves lasts for seconds.
    admin charter --requests-per-second 2 --wait
}

moves() {
    cat n*/log | grep -c ' took ' || true
}

has_moved_since() {
    (($(moves) > $1))
}

# Makes that node by far the cheapest, and returns as the first task arrives anywhere.
price=1000000
start_wave() {
    local before
    before=$(moves)
    price=$((price / 100))
    admin charter --node "n$1" --price "$(printf '0.%06d' "$price")" >/dev/null
    await "no task moves" has_moved_since "$before"
}

# deafen "HOSTS" "SOURCES": those hosts drop all that comes from those.
deafen() {
    local source sources=
    for source in $2; do
        sources+="${sources:+,}10.77.0.$source"
    done
    for host in $1; do
        on "$host" nft "add table ip split;
            add chain ip split in { type filter hook input priority 0; };
            add rule ip split in ip saddr { $sources } counter drop"
    done
}

heal() {
    local dropped=0 count
    for host in $1; do
        count=$(on "$host" nft --json list table ip split | jq '[.. | .packets? // 0] | add')
        dropped=$((dropped + count))
        on "$host" nft delete table ip split
    done
    echo "healed at $SECONDS s, after $dropped dropped packets and $(moves) moves"
    ((dropped > 0)) || fail "the split cut nothing"
}

# `status` asks each node itself.
is_at_rest() {
    admin status --json >status.json &&
        jq -e '.equilibrium == "exact" and .nodes_silent == 0 and .waiting == 0 and
            all(.nodes[]; .busy | not) and any(.nodes[]; .name == "n3" and .used.cpu == 64)' \
            status.json >/dev/null
}

build_network "${hosts[@]}"
build_pool >/dev/null

start_wave 5
deafen "1 2 3" "4 5 6"
deafen "4 5 6" "1 2 3"
sleep 3
heal "1 2 3 4 5 6"

start_wave 3
deafen "3 6" "1 2 4 5"
sleep 3
heal "3 6"
moves_when_healed=$(moves)

await "no equilibrium" is_at_rest
has_moved_since "$moves_when_healed" || fail "the game was over before the split was"
for host in "${tenants[@]}"; do
    seq -f "t$host job-%g" "$tasks_each"
done | sort >wanted
jq -r '.nodes[].tasks[] | "\(.tenant) \(.name)"' status.json | sort >held
diff wanted held || fail "some task is not on exactly one node"
echo "equilibrium at $SECONDS s, after $(moves) moves: each of $(wc -l <held) tasks is on one node"

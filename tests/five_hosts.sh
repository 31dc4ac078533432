#!/usr/bin/env bash
# A pool of five hosts in network namespaces, from the installed files alone. Each daemon is started
# by its unit's command line, and each host is reached in another way.
#
#   tests/five_hosts.sh build
set -euo pipefail
# shellcheck source=tests/support/hosts.sh
source "$(dirname "$0")/support/hosts.sh"

build=$(realpath "${1:?usage: tests/five_hosts.sh BUILD_FOLDER}")
enter_isolation "$build"

hosts=(1 2 3 4 5)
home=/var/lib/colloc
# By IPv4, a name, IPv6, a name for IPv6, and a forwarded port.
advertised=([1]=10.77.0.1:7460 two.test:7460 '[fd77::3]:7460' four.test:7460 10.77.0.105:9000)
bound=([1]=10.77.0.1:7460 two.test:7460 '[fd77::3]:7460' '[::]:7460' 10.77.0.5:7460)

fail() {
    exec >&2
    echo "FAILED after $SECONDS s: $1"
    admin status || true
    tail -n 5 ./*.log
    exit 1
}

# As `on`, with that host's own /var/lib.
at() {
    # shellcheck disable=SC2016 # for the inner shell
    on "$1" sh -c 'mount --bind "$0" /var/lib && exec "$@"' "$PWD/host$1" "${@:2}"
}

admin() {
    at 1 colloc "$@" --config "$home/admin/admin.ini"
}

tenant() {
    at 2 colloc "$1" --config "$home/agents/web/agent.ini" "${@:2}"
}

build_hosts() {
    build_network "${hosts[@]}"
    for host in "${hosts[@]}"; do
        mkdir "host$host"
        on "$host" ip address add "fd77::$host/64" dev wire nodad || skip "this kernel has no IPv6"
    done
    printf '%s\n' '10.77.0.2 two.test' 'fd77::4 four.test' >names
    mount --bind names /etc/hosts
    on 5 ip address add 10.77.0.105/24 dev wire
    on 5 nft 'add table ip forward_port;
        add chain ip forward_port in { type nat hook prerouting priority 0; };
        add rule ip forward_port in ip daddr 10.77.0.105 tcp dport 9000 dnat to 10.77.0.5:7460' ||
        skip "this kernel does not translate addresses"
}

# enrol HOST UNIT FOLDER "OPTIONS OF INVITE" [OPTION OF JOIN...]
enrol() {
    local offer command
    read -ra offer <<<"$4"
    admin invite "${offer[@]}" >invitation 2>enrol.log || fail "$3 is not invited"
    at "$1" colloc join invitation --dir "$home/$3" "${@:5}" >reply 2>enrol.log || fail "$3 does not join"
    # `ip netns exec` hides the cgroups.
    [[ $3 != node ]] || sed -i '/^driver/a isolation = users' "host$1/colloc/node/node.ini"
    read -ra command < <(find root -name "$2.service" -exec sed -n "s/%i/web/g; s|^ExecStart=|$PWD/root|p" {} +)
    at "$1" "${command[@]}" 2>"$2-$1.log" &
    await "$2 does not start on host $1" compgen -G "host$1/colloc/$3/*.db.charter"
    admin invite --accept reply --wait
}

build_pool() {
    at 1 colloc init lab --dir "$home/admin" --resources cpu=4,memory=4Gi
    for host in "${hosts[@]}"; do
        enrol "$host" colloc-node node "--node n$host" --driver exec --capacity cpu=4,memory=4Gi \
            --listen "${bound[host]}" --advertise "${advertised[host]}"
    done
    enrol 4 colloc-coordinator coordinator "--coordinator watcher" \
        --listen '[::]:7461' --advertise four.test:7461
    enrol 2 colloc-agent@ agents/web "--tenant web"
}

# shows FILTER COMMAND...
shows() {
    "${@:2}" --json | jq -e "$1" >/dev/null
}

has_greeted_from() {
    [[ $(tenant logs walker 2>/dev/null | tail -n 1) == "hello from $1" ]]
}

DESTDIR=$PWD/root cmake --install "$build" --prefix /usr >/dev/null
PATH=$PWD/root/usr/bin:$PATH
build_hosts
build_pool >/dev/null

tenant submit --name each --count 5 --apart each --cpu 1 --port 8080 --settle 0.1 -- sleep 600 >/dev/null
diff <(printf '%s\n' "${advertised[@]}" | sed 's/:[0-9]*$/:8080/' | sort) \
    <(tenant endpoints --json | jq -r '.endpoints[].address' | sort) ||
    fail "the endpoints are not at the advertised addresses"
echo "a replica runs at each advertised address, at $SECONDS s"
tenant cancel each >/dev/null

# Nodes hand a task to each other directly, so this has them dial every kind of address.
# shellcheck disable=SC2016 # for the task's shell
tenant submit --name walker --cpu 1 --settle 0.1 -- sh -c 'echo "hello from $COLLOC_NODE"; exec sleep 600' >/dev/null
for step in "${hosts[@]}"; do
    node=$(admin status --json | jq -r '.nodes[] | select(.tasks != []) | .name')
    await "the task does not run on $node" has_greeted_from "$node"
    ((step == 5)) || admin drain "$node" >/dev/null
done
[[ $(tenant logs walker 2>/dev/null | sort -u | wc -l) == 5 ]] || fail "the task has missed a host"
await "the coordinator does not hear from all" \
    shows '.nodes_silent == 0 and .equilibrium == "heuristic"' admin status
echo "a service has run on each of five hosts in turn, at $SECONDS s"

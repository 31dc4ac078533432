#!/usr/bin/env bash
# For scripts that make test hosts out of network namespaces. They define `fail`.

skip() {
    echo "skipped: $1"
    exit 77
}

# enter_isolation ARGUMENT...: runs the script again in namespaces of its own for processes, mounts
# and the network, with no route out, and returns there. However the test ends, the kernel then
# removes every daemon, file and host.
enter_isolation() {
    if (($$ != 1)) || [[ -z ${ISOLATED-} ]]; then
        ((EUID == 0)) || skip "it takes root to make network namespaces"
        for tool in ip nft jq unshare setpriv; do
            command -v "$tool" >/dev/null || skip "$tool is not installed"
        done
        local apart=(unshare --net --mount --pid --fork --kill-child --mount-proc)
        "${apart[@]}" sh -c 'mount -t tmpfs tmpfs /run && ip netns add trial && nft add table inet trial &&
            ip link add trial type bridge && ip link add near type veth peer name far' ||
            skip "this kernel or container gives no namespaces, bridges or nftables"
        ISOLATED=yes exec setpriv --pdeathsig KILL "${apart[@]}" "$BASH" "$0" "$@"
    fi
    mount -t tmpfs tmpfs /run
    mkdir /run/pool
    cd /run/pool || exit
}

on() {
    ip netns exec "colloc-host-$1" "${@:2}"
}

# build_network HOST...: host N is 10.77.0.N.
build_network() {
    local host
    ip link add switch up type bridge
    for host; do
        ip netns add "colloc-host-$host"
        ip link add "port$host" up master switch type veth peer name wire netns "colloc-host-$host"
        on "$host" ip address add "10.77.0.$host/24" dev wire
        on "$host" ip link set wire up
        on "$host" ip link set lo up
    done
}

# await COMPLAINT COMMAND...: until the script is `patience` seconds old.
await() {
    until "${@:2}"; do
        ((SECONDS < ${patience-55})) || fail "$1"
        sleep 0.05
    done
}

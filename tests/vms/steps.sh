#!/usr/bin/env bash
# What tests/vms/run does with the guests.

: "${here:?}" "${package:?}" "${newer_package:?}"

say() {
    printf '%4d s  %s\n' "$SECONDS" "$*"
}

fail() {
    trap - ERR
    exec >&2
    say "FAILED: $1"
    admin status || true
    for guest in 1 2 3; do
        on "$guest" journalctl --no-pager --unit 'colloc*' >"vm$guest.journal" || true
    done
    echo "The logs are in $PWD"
    exit 1
}

# await COMPLAINT COMMAND...
await() {
    local deadline=$((SECONDS + 600))
    until "${@:2}" >await.log 2>&1; do
        ((SECONDS < deadline)) || fail "$1"
        sleep 2
    done
}

admin() {
    on 1 colloc "$@" --timeout 10 --config /var/lib/colloc/admin/admin.ini
}

# tenant NAME COMMAND [ARGUMENT...]
tenant() {
    on 1 colloc "$2" --timeout 10 --config "/var/lib/colloc/agents/$1/agent.ini" "${@:3}"
}

# play NAME [OPTION...]. It sets `changed` to the number of tasks that changed something.
play() {
    ANSIBLE_CONFIG=$here/../../deploy/ansible.cfg ANSIBLE_SSH_ARGS="-F ssh_config" ANSIBLE_TIMEOUT=120 \
        ANSIBLE_NOCOLOR=1 ANSIBLE_HOME=ansible ansible-playbook --inventory "$here/inventory.yml" \
        "$here/../../deploy/$1.yml" --extra-vars "{\"colloc_package\": \"$package\"}" "${@:2}" \
        </dev/null 2>&1 | tee play.log >>plays.log || fail "$1.yml: $(tail -n 20 play.log)"
    changed=$(awk -F ' changed=' '/ unreachable=/ {sum += $2} END {print sum}' play.log)
}

# Like "vm1:2 vm2:0", for the nodes that answer.
placement() {
    admin status --json | jq -r '[.nodes[] | select(.silent | not) | "\(.name):\(.tasks | length)"] | sort | join(" ")'
}

is_placed() {
    [[ $(placement) == "$1" ]]
}

# Every replica answers over HTTP at its endpoint, from that guest if one is named.
all_serve() {
    local name address count=0
    for name in shop blog; do
        for address in $(tenant "$name" endpoints --json | jq -r '.endpoints[].address'); do
            [[ $(on 1 busybox wget -qO- "http://$address/") == "$name on "${1-*} ]] || return 1
            count=$((count + 1))
        done
    done
    ((count == 4))
}

boot_guests() {
    build_network
    for guest in 1 2 3; do
        power_on "$guest"
    done
    for guest in 1 2 3; do
        await "vm$guest does not boot" on "$guest" systemctl is-system-running --wait
        [[ $(on "$guest" stat -f -c %T /sys/fs/cgroup) == cgroup2fs ]] || fail "vm$guest lacks cgroup v2"
        [[ $(on "$guest" busybox ip route) != *default* ]] || fail "vm$guest has a route out"
    done
    say "three guests are up: Debian $(on 1 cat /etc/debian_version), cgroup v2, no route out"
}

make_pool() {
    play pool --limit vm1,vm2
    is_placed "vm1:0 vm2:0" || fail "the pool lacks a node"
    say "pool.yml on two hosts: 2 nodes, 2 agents and a coordinator (changed=$changed)"
}

add_a_host() {
    play pool
    is_placed "vm1:0 vm2:0 vm3:0" || fail "the third node is missing"
    [[ $(grep -c '^vm[12] .* changed=0 ' play.log) == 2 ]] || fail "a new host changed the others"
    say "pool.yml with a third host: nodes at $(admin charter --json |
        jq -r '[.members[] | select(.role == "node") | .address] | sort | join(", ")')"
    admin status --json | jq -e '.nodes[] | select(.name == "vm3") | .capacity |
        .cpu == 0.9 and .memory < 512 * 1048576' >/dev/null || fail "vm3 has set nothing aside"
}

run_again() {
    play pool
    [[ $changed == 0 ]] || fail "a second run changed $changed things"
    say "pool.yml again: changed=$changed"
}

# A port is for one task on a node, so each service has its own.
submit_services() {
    local port=8000 name service
    for name in shop blog; do
        for service in web api; do
            # shellcheck disable=SC2016 # for the task's shell
            tenant "$name" submit --name "$service" --cpu 200m --memory 32Mi --port $((++port)) --wait 300 -- \
                sh -c 'echo "$COLLOC_TENANT on $COLLOC_NODE" >index.html; exec busybox httpd -f -p "$PORT"' >/dev/null
        done
    done
    await "the services do not answer" all_serve
    say "4 services of 2 tenants answer over HTTP: $(placement)"
}

consolidate() {
    admin charter --node vm3 --price 1 --wait >/dev/null
    await "the services do not gather on the cheapest node" is_placed "vm1:0 vm2:0 vm3:4"
    await "the services do not answer from vm3" all_serve vm3
    say "vm3 is made the cheapest, and they consolidate: $(placement)"
}

check_limits() {
    local pid group status=0
    pid=$(on 3 pidof -s busybox)
    group=/sys/fs/cgroup$(on 3 cut -d: -f3 "/proc/$pid/cgroup")
    [[ $(on 3 cat "$group/cpu.max" "$group/memory.max") == $'20000 100000\n33554432' ]] ||
        fail "$group does not hold the limits that were asked for"
    say "a service runs as user $(on 3 stat -c %u "/proc/$pid"), with cpu.max 20000/100000 and memory.max 32Mi"

    tenant shop submit --kind job --name glutton --cpu 100m --memory 16Mi --wait --json -- \
        dd if=/dev/zero of=/dev/null bs=64M count=1 >glutton.json 2>/dev/null || status=$?
    [[ $status == 137 && $(<glutton.json) == *out_of_memory* ]] || fail "a job outgrew its memory: $status"
    say "a job that takes 64Mi of its 16Mi is killed: out of memory"

    # shellcheck disable=SC2016 # for the task's shell
    tenant shop submit --kind job --name spinner --cpu 100m --memory 16Mi --wait -- sh -c \
        'timeout 10 sh -c "while :; do :; done"; cat "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/cpu.stat"' >/dev/null
    local used_ms throttled
    read -r used_ms throttled < <(tenant shop logs spinner 2>/dev/null |
        awk '{stat[$1] = $2} END {print int(stat["usage_usec"] / 1000), stat["nr_throttled"] + 0}')
    ((throttled > 0 && used_ms < 2000)) || fail "a job of 0.1 cores used $used_ms ms in 10 s"
    say "a job of 0.1 cores that spins for 10 s gets $used_ms ms, and is throttled $throttled times"
}

daemon_pids() {
    on 1 systemctl show --value -p MainPID colloc-node colloc-coordinator colloc-agent@{shop,blog}
    on 2 systemctl show --value -p MainPID colloc-node
    on 3 systemctl show --value -p MainPID colloc-node
}

upgrade() {
    local version workloads
    version=$(dpkg-deb --field "$newer_package" Version)
    workloads=$(on 3 pidof busybox)
    daemon_pids >before

    package=$newer_package play upgrade
    for guest in 1 2 3; do
        # shellcheck disable=SC2016 # dpkg fills it in
        [[ $(on "$guest" dpkg-query -Wf '${Version}' colloc) == "$version" ]] || fail "vm$guest is not upgraded"
    done
    daemon_pids | paste before - | awk 'NF && $2 != 0 && $1 != $2 {new++} END {exit new != 6}' ||
        fail "some daemon was not restarted"
    await "the services do not answer after the upgrade" all_serve vm3
    [[ $(on 3 pidof busybox) == "$workloads" ]] || fail "the upgrade restarted a workload"
    say "upgrade.yml to $version: 6 daemons restarted, and the services kept pids $workloads"
}

lose_a_guest() {
    power_off 3
    say "vm3 is powered off: $(placement)"
    admin fence vm3 >/dev/null
    say "vm3 is fenced"
    await "its services do not return" all_serve
    say "its 4 services answer again: $(placement)"
}

remove_a_node() {
    await "the services do not gather on vm2" is_placed "vm1:0 vm2:4"
    play drain --limit vm2
    is_placed "vm1:4 vm2:0" || fail "vm2 is not empty"
    await "the services do not answer from vm1" all_serve vm1
    say "drain.yml for vm2: $(placement)"

    play remove --limit vm2
    is_placed "vm1:4" || fail "vm2 still answers"
    admin charter --json | jq -e '[.members[] | select(.name == "vm2") | .removed] == [true]' >/dev/null ||
        fail "vm2 is not fenced"
    await "the services do not answer at the end" all_serve vm1
    say "remove.yml for vm2: $(placement)"
}

# On the host that has just left. No play starts power, so its unit is tried here too.
follow_the_manual() {
    local commands
    commands=$(sed -n '/^A pool of one machine/,/^```$/p' "$here/../../docs/install.md" | sed '1,/^```sh/d; $d')
    on 2 bash -ec "$commands" >manual.log 2>&1 || fail "docs/install.md: $(tail -n 5 manual.log)"
    on 2 pidof sleep >/dev/null || fail "the service of docs/install.md does not run"
    on 2 bash -ec 'colloc invite --power switch |
        colloc join - --dir /var/lib/colloc/power --listen 127.0.0.1:7463 >reply
        echo "dry_run = yes" >>/var/lib/colloc/power/power.ini
        systemctl start colloc-power
        colloc invite --accept reply --wait' >manual.log 2>&1 || fail "power: $(tail -n 5 manual.log)"
    on 2 colloc status --json --timeout 10 | jq -e '.power.dry_run' >/dev/null || fail "power does not answer"
    say "the pool of one machine in docs/install.md runs its service, and power, under systemd"
}

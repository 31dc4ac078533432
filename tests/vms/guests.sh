#!/usr/bin/env bash
# Guests vm1, vm2 and vm3 under QEMU, on a bridge of their own. To be sourced in a network
# namespace with no route out, in a scratch folder, with `image` set to what tests/vms/image made.

: "${image:?}"
emulators=()

build_network() {
    ip link set lo up
    ip link add switch up type bridge
    ip address add 10.78.0.254/24 dev switch
    cat >ssh_config <<END
Host vm1 vm2 vm3
    User root
    IdentityFile "$image/key"
    IdentitiesOnly yes
    UserKnownHostsFile "$image/known_hosts"
    BatchMode yes
    ConnectTimeout 60
    ControlMaster auto
    ControlPath %n.socket
    ControlPersist 1h
END
    for guest in 1 2 3; do
        printf 'Host vm%d\n    HostName 10.78.0.%d\n' "$guest" "$guest" >>ssh_config
    done
}

# power_on NUMBER. What it writes goes to a temporary file, so the disk stays as it was made.
power_on() {
    ip tuntap add "tap$1" mode tap
    ip link set "tap$1" up master switch
    qemu-system-x86_64 -accel tcg -m 768 -nodefaults -display none -serial "file:vm$1.console" \
        -kernel "$image/kernel" -initrd "$image/initrd" \
        -append "root=/dev/vda rw console=ttyS0 quiet mitigations=off systemd.hostname=vm$1" \
        -drive "file=$image/disk,format=raw,if=virtio,snapshot=on" -device virtio-rng-pci \
        -netdev "tap,id=wire,ifname=tap$1,script=no,downscript=no" \
        -device "virtio-net-pci,netdev=wire,mac=52:54:00:78:00:0$1,romfile=" &
    emulators[$1]=$!
}

# As if its plug were pulled.
power_off() {
    kill -KILL "${emulators[$1]}"
    wait "${emulators[$1]}" 2>/dev/null || true
}

# on NUMBER COMMAND...
on() {
    local words=("${@:2}")
    ssh -n -F ssh_config "vm$1" "${words[*]@Q}"
}

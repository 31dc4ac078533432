# shellcheck shell=sh
# Finds the node's row in `machines`. IPMI_USER and IPMI_PASSWORD come from power's environment.
mac=
while read -r name row_mac row_bmc || [ -n "$name" ]; do
    if [ "$name" = "$COLLOC_NODE" ]; then mac=$row_mac bmc=$row_bmc; fi
done <"$(dirname "$0")/machines"
if [ -z "$mac" ]; then
    echo "$COLLOC_NODE is not in $(dirname "$0")/machines" >&2
    exit 1
fi

power() {
    ipmitool -I lanplus -H "$bmc" -U "${IPMI_USER:-admin}" -E chassis power "$1"
}

# Waits some seconds for the machine to be on, or off.
becomes() {
    for _ in $(seq "$2"); do
        [ "$(power status)" != "Chassis Power is $1" ] || return 0
        sleep 1
    done
    return 1
}

# shellcheck shell=sh
# Finds the node's row in `machines`. IPMI_USER and IPMI_PASSWORD come from power's environment.
column() {
    tr '\r' '\n' <"$(dirname "$0")/machines" |
        awk -v at="$1" '$1 "" == ENVIRON["COLLOC_NODE"] { print $at; exit }'
}
mac=$(column 2) bmc=$(column 3)
if [ -z "$mac" ] || [ -z "$bmc" ]; then
    echo "$COLLOC_NODE is not in $(dirname "$0")/machines, with a MAC address and a BMC" >&2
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

# shellcheck shell=sh
# Finds the node's row in `machines`. The region and credentials come from power's environment.
column() {
    tr '\r' '\n' <"$(dirname "$0")/machines" |
        awk -v at="$1" '$1 "" == ENVIRON["COLLOC_NODE"] { print $at; exit }'
}
instance=$(column 2)
if [ -z "$instance" ]; then
    echo "$COLLOC_NODE is not in $(dirname "$0")/machines" >&2
    exit 1
fi

ec2() {
    aws ec2 "$@" --instance-ids "$instance"
}

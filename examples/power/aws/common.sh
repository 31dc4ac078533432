# shellcheck shell=sh
# Finds the node's row in `machines`. The region and credentials come from power's environment.
instance=
while read -r name row_instance || [ -n "$name" ]; do
    if [ "$name" = "$COLLOC_NODE" ]; then instance=$row_instance; fi
done <"$(dirname "$0")/machines"
if [ -z "$instance" ]; then
    echo "$COLLOC_NODE is not in $(dirname "$0")/machines" >&2
    exit 1
fi

ec2() {
    aws ec2 "$@" --instance-ids "$instance"
}

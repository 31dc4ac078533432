#!/usr/bin/env bash
# Imports the real Kubernetes sample, compares the files with what jq works out, and takes them
# through plan, bill, report, export and check.
#
#   tests/kubernetes_sample.sh build/colloc
set -euo pipefail

colloc=${1:?usage: tests/kubernetes_sample.sh PATH_OF_COLLOC}
sample=$(dirname "$0")/../../shared/data/exports/kubernetes
if [ ! -d "$sample" ] || ! command -v jq >/dev/null; then
    echo "skipped: this needs jq and ../shared"
    exit 77
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Thousandths, as whole numbers that a double holds exactly.
# shellcheck disable=SC2016
milli='def milli: (. // "0") | capture("^(?<n>[0-9.]+)(?<unit>.*)$") as $q | ($q.n | tonumber)
    * {"": 1e3, m: 1, M: 1e9, Ki: 1024e3, Mi: 1048576e3, Gi: 1073741824e3}[$q.unit] | round;'

# The sample has no sidecar, overhead, resize or annotation that would change these sums.
cat "$sample/nodes.json" "$sample"/pods/*.json | jq -sc "$milli"'
    def request(r): [([.spec.containers[].resources.requests[r] | milli] | add),
        (.spec.initContainers[]?.resources.requests[r] | milli)] | max;
    [.[].items[]] as $all
    | [$all[] | select(.kind == "Pod" and .status.phase != "Succeeded") | {
        name: "\(.metadata.namespace)/\(.metadata.name)", node: .spec.nodeName,
        amounts: [request("cpu"), request("memory"), 1000],
        pinned: any(.spec.volumes[]?; .hostPath or .persistentVolumeClaim
            or (.emptyDir and .emptyDir.medium != "Memory")),
        overhead: (.metadata.ownerReferences[0].kind | IN("DaemonSet", "Node"))}] as $pods
    | ($all[] | select(.kind == "Node") | .metadata.name as $name
        | [$name, ([[.status.allocatable | .cpu, .memory, .pods | milli],
            ($pods[] | select(.overhead and .node == $name) | .amounts | map(-.))] | transpose | map(add))]),
      ($pods[] | select(.overhead | not) | [.name, .amounts, .node, .pinned])' >"$scratch/wanted"

"$colloc" import kubernetes "$sample" --out "$scratch" --json >"$scratch/import.json"
for file in nodes tasks; do
    jq -Rnc "$milli"'
        (input | split(",")) as $header | inputs
        | [$header, split(",")] | transpose | map({(.[0]): .[1]}) | add
        | [.name, [.cpu, .memory, .pods | milli]] + if .node then [.node, .pinned == "yes"] else [] end' \
        "$scratch/$file.csv"
done >"$scratch/found"
diff "$scratch/wanted" "$scratch/found"

jq -e --slurpfile rows "$scratch/wanted" '
    .nodes == 3 and .tasks + ([.skipped[].count] | add) == 58 and .nodes + .tasks == ($rows | length)
    and (.resources[0].demand * 1000 | round) == ([$rows[3:][][1][0]] | add)
    and .resources[1].capacity * 1000 == ([$rows[:3][][1][1]] | add)' "$scratch/import.json"
"$colloc" plan --nodes "$scratch/nodes.csv" --tasks "$scratch/tasks.csv" --out "$scratch/plan"
"$colloc" bill --nodes "$scratch/nodes.csv" --tasks "$scratch/tasks.csv"
"$colloc" report "$scratch/plan"
"$colloc" export "$scratch/plan" | sh -n
"$colloc" check "$scratch/plan" --nodes "$scratch/nodes.csv" --tasks "$scratch/tasks.csv"

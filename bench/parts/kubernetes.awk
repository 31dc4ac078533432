# Writes a List of `nodes` nodes with 30 pods each, indented as kubectl does. Its input is what
# kubernetes.jq prints. Each node has 3 DaemonSet pods, and the rest are in sets of 10 replicas.

{ text = text (text == "" ? "" : "\n") "        " $0 }

$0 == "}" {
    count[++templates] = split(text, parts, "@")
    for (i in parts)
        part[templates, i] = parts[i]
    text = ""
}

function emit(template, node,    i) {
    value["NODE"] = "node-" node
    value["POOL"] = "pool-" int(node / 100)
    value["ZONE"] = "zone-" node % 3
    value["SERIAL"] = sprintf("%012d", ++serial)
    printf "%s", (serial > 1 ? ",\n" : "")
    for (i = 1; i <= count[template]; i++)
        printf "%s", (i % 2 ? part[template, i] : value[part[template, i]])
}

END {
    print "{\n    \"apiVersion\": \"v1\",\n    \"items\": ["
    for (node = 0; node < nodes; node++)
        emit(1, node)
    value["NAMESPACE"] = "kube-system"
    for (pod = 0; pod < 3 * nodes; pod++) {
        value["APP"] = "agent-" int(pod / nodes)
        emit(2, pod % nodes)
    }
    for (pod = 0; pod < 27 * nodes; pod++) {
        app = int(pod / 10)
        value["APP"] = "app-" app
        value["NAMESPACE"] = "team-" int(app / 20)
        value["CPU"] = 100 * (1 + app % 9) "m"
        value["MEMORY"] = 256 * (1 + app % 13) "Mi"
        emit(app % 4 < 2 ? 3 : 2 + app % 4, pod % nodes)
    }
    print "\n    ],\n    \"kind\": \"List\"\n}"
}

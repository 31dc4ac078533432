# A node and four kinds of pod, with all the fields that a real export has. Words between two `@`
# are filled in by kubernetes.awk.

def time: "2024-05-02T09:14:27Z";
def uid: "5f0c1b9e-7a43-4d1e-9c55-@SERIAL@";
def digest: "sha256:" + "4e1f09ab" * 8;
def conditions(types): [types | {lastProbeTime: null, lastTransitionTime: time, status: "True", type: .}];
def probe: {failureThreshold: 3, httpGet: {path: "/healthz", port: 8080, scheme: "HTTP"},
    periodSeconds: 10, successThreshold: 1, timeoutSeconds: 1};
def mounts: [{mountPath: "/var/run/secrets/kubernetes.io/serviceaccount", name: "kube-api-access-@SERIAL@", readOnly: true}];
def resources(cpu; memory): {limits: {memory: memory}, requests: {cpu: cpu, memory: memory}};
def selecting(key): {labelSelector: {matchLabels: {app: "@APP@"}}, topologyKey: key};

def container(name; cpu; memory): {
    env: [range(3) | {name: "SETTING_\(.)", value: "https://service-\(.).@NAMESPACE@.svc.cluster.local:8443"}],
    image: "registry.example/\(name):1.42.0", imagePullPolicy: "IfNotPresent", name: name,
    ports: [{containerPort: 8080, name: "http", protocol: "TCP"}], readinessProbe: probe,
    resources: resources(cpu; memory), terminationMessagePath: "/dev/termination-log",
    terminationMessagePolicy: "File", volumeMounts: mounts};

def pod(owner; containers): {
    apiVersion: "v1", kind: "Pod",
    metadata: {
        annotations: {"checksum/config": digest, "prometheus.io/port": "8080", "prometheus.io/scrape": "true"},
        creationTimestamp: time, generateName: "@APP@-",
        labels: {app: "@APP@", "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/version": "1.42.0",
            "pod-template-hash": "7d9c5b6f48", team: "@NAMESPACE@"},
        name: "@APP@-@SERIAL@", namespace: "@NAMESPACE@",
        ownerReferences: [{apiVersion: "apps/v1", blockOwnerDeletion: true, controller: true, kind: owner,
            name: "@APP@", uid: uid}],
        resourceVersion: "48211907", uid: uid},
    spec: {
        containers: containers, dnsPolicy: "ClusterFirst", enableServiceLinks: true, nodeName: "@NODE@",
        nodeSelector: {"kubernetes.io/os": "linux"}, preemptionPolicy: "PreemptLowerPriority", priority: 0,
        restartPolicy: "Always", schedulerName: "default-scheduler", securityContext: {runAsNonRoot: true},
        serviceAccountName: "@APP@", terminationGracePeriodSeconds: 30,
        tolerations: [
            ("not-ready", "unreachable"
                | {effect: "NoExecute", key: "node.kubernetes.io/\(.)", operator: "Exists", tolerationSeconds: 300}),
            {effect: "NoSchedule", key: "pool", value: "@POOL@"}],
        volumes: [{name: "kube-api-access-@SERIAL@", projected: {defaultMode: 420, sources: [
            {serviceAccountToken: {expirationSeconds: 3607, path: "token"}},
            {configMap: {items: [{key: "ca.crt", path: "ca.crt"}], name: "kube-root-ca.crt"}}]}}]},
    status: {
        conditions: conditions("Initialized", "Ready", "ContainersReady", "PodScheduled"),
        containerStatuses: [containers[] | {containerID: "containerd://\(digest)", image: .image,
            imageID: "registry.example/\(digest)", lastState: {}, name: .name, ready: true,
            resources: .resources, restartCount: 0, started: true, state: {running: {startedAt: time}}}],
        hostIP: "192.0.2.17", phase: "Running", podIP: "192.0.2.201", qosClass: "Burstable", startTime: time}};

def main: container("main"; "@CPU@"; "@MEMORY@");

{
    apiVersion: "v1", kind: "Node",
    metadata: {creationTimestamp: time, name: "@NODE@", uid: uid,
        labels: {"kubernetes.io/arch": "amd64", "kubernetes.io/hostname": "@NODE@", "kubernetes.io/os": "linux",
            "node.kubernetes.io/instance-type": "general-32", pool: "@POOL@",
            "topology.kubernetes.io/zone": "@ZONE@"}},
    spec: {taints: [{effect: "NoSchedule", key: "pool", value: "@POOL@"}]},
    status: {allocatable: {cpu: "31850m", "ephemeral-storage": "95491281146", memory: "126534912Ki", pods: "110"},
        conditions: conditions("Ready"),
        images: [range(25) | {names: ["registry.example/image-\(.):1.42.0", digest], sizeBytes: 84210977}]}
},
(pod("DaemonSet"; [container("agent"; "100m"; "128Mi")])
    | .spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
        = [{matchFields: [{key: "metadata.name", operator: "In", values: ["@NODE@"]}]}]),
pod("ReplicaSet"; [main, container("proxy"; "50m"; "64Mi")]),
(pod("ReplicaSet"; [main])
    | .spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
        = [selecting("kubernetes.io/hostname")]),
(pod("ReplicaSet"; [main])
    | .spec.topologySpreadConstraints
        = [selecting("topology.kubernetes.io/zone") + {maxSkew: 1, whenUnsatisfiable: "DoNotSchedule"}])

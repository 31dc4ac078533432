/* All that is read of a Node, Pod, PersistentVolume or PodDisruptionBudget. An object's kind may
 * come after its other fields, or not at all, so one tree serves them all. */
#include "formats/import/kubernetes/kube.h"

/* clang-format off */
#define FIELDS(...) ((const struct sieve_field[]){__VA_ARGS__, {0}})
#define STRING(key) {key, SIEVE_STRING}
#define STRINGS(key) {key, SIEVE_STRING, true}
#define BOOLEAN(key) {key, SIEVE_BOOLEAN}
#define AMOUNT(key) {key, SIEVE_AMOUNT}
#define PRESENT(key) {key, SIEVE_PRESENT}
#define OBJECT(key, fields) {key, SIEVE_OBJECT, false, fields}
#define OBJECTS(key, fields) {key, SIEVE_OBJECT, true, fields}
#define NAMED(name, ...) static const struct sieve_field name[] = {__VA_ARGS__, {0}}
/* clang-format on */

NAMED(strings, STRING("*"));
NAMED(amounts, AMOUNT("*"));
NAMED(resources, OBJECT("requests", amounts));
NAMED(requirement, STRING("key"), STRING("operator"), STRINGS("values"));
NAMED(label_selector, OBJECT("matchLabels", strings), OBJECTS("matchExpressions", requirement));
NAMED(node_term, OBJECTS("matchExpressions", requirement), OBJECTS("matchFields", requirement));
NAMED(node_selector, OBJECTS("nodeSelectorTerms", node_term));
NAMED(pod_term, OBJECT("labelSelector", label_selector), STRING("topologyKey"),
      STRINGS("namespaces"), OBJECT("namespaceSelector", label_selector),
      STRING("whenUnsatisfiable"));
NAMED(node_affinity, OBJECT(REQUIRED_RULES, node_selector), PRESENT("*"));
NAMED(pod_affinity, OBJECTS(REQUIRED_RULES, pod_term), PRESENT("*"));
NAMED(affinity, OBJECT("nodeAffinity", node_affinity), OBJECT("podAffinity", pod_affinity),
      OBJECT("podAntiAffinity", pod_affinity), PRESENT("*"));
NAMED(taint, STRING("key"), STRING("value"), STRING("effect"), STRING("operator"),
      PRESENT("tolerationSeconds"));
NAMED(port, AMOUNT("hostPort"), STRING("hostIP"), STRING("protocol"));
NAMED(container, STRING("name"), OBJECT("resources", resources), STRING("restartPolicy"),
      OBJECTS("ports", port));
NAMED(container_status, STRING("name"), OBJECT("resources", resources),
      OBJECT("allocatedResources", amounts));
NAMED(volume, STRING("name"), OBJECT("emptyDir", FIELDS(STRING("medium"))),
      OBJECT("persistentVolumeClaim", FIELDS(STRING("claimName"))), PRESENT("*"));

NAMED(annotations, STRING(MIRROR_MARK), STRING(SAFE_TO_EVICT_MARK), STRING(SAFE_VOLUMES_MARK),
      STRING(NO_DISRUPTION_MARK), STRING(NO_EVICTION_MARK), STRING(NO_SCALE_DOWN_MARK),
      STRING(NO_CONSOLIDATION_MARK));
NAMED(metadata, STRING("name"), STRING("namespace"), OBJECT("labels", strings),
      OBJECT("annotations", annotations),
      OBJECTS("ownerReferences", FIELDS(STRING("kind"), BOOLEAN("controller"))),
      PRESENT("deletionTimestamp"), STRING("continue"));

NAMED(spec,
      /* Of a pod. */
      STRING("nodeName"), OBJECTS("containers", container), OBJECTS("initContainers", container),
      OBJECT("resources", resources), OBJECT("overhead", amounts), OBJECTS("volumes", volume),
      OBJECT("nodeSelector", strings), OBJECT("affinity", affinity), OBJECTS("tolerations", taint),
      OBJECTS("topologySpreadConstraints", pod_term), STRING("schedulerName"),
      OBJECTS("schedulingGates", FIELDS(STRING("name"))),
      OBJECTS("resourceClaims", FIELDS(STRING("name"))),
      /* Of a node. */
      BOOLEAN("unschedulable"), OBJECTS("taints", taint),
      /* Of a volume. */
      OBJECT("claimRef", FIELDS(STRING("namespace"), STRING("name"))), STRINGS("accessModes"),
      OBJECT("nodeAffinity", FIELDS(OBJECT("required", node_selector))), PRESENT("local"),
      PRESENT("hostPath"),
      /* Of a budget. */
      OBJECT("selector", label_selector));

NAMED(status, STRING("phase"), STRING("startTime"), STRING("resize"),
      OBJECTS("conditions", FIELDS(STRING("type"), STRING("status"), STRING("reason"))),
      OBJECTS("containerStatuses", container_status),
      OBJECTS("initContainerStatuses", container_status), OBJECT("resources", resources),
      OBJECT("allocatable", amounts), OBJECT("capacity", amounts), AMOUNT("disruptionsAllowed"));

const struct sieve_field kube_fields[] = {
    STRING("kind"),       STRING("message"),        OBJECT("metadata", metadata),
    OBJECT("spec", spec), OBJECT("status", status), {0}};

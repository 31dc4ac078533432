/* The Kubernetes importer. */
#include <string.h>

#include "base/alloc.h"
#include "tests/fuzz/importer.h"

#define REQUIRED "'requiredDuringSchedulingIgnoredDuringExecution'"
#define TERMS                                                                                      \
    "{'nodeSelectorTerms':[{'matchExpressions':[{'key':'k','operator':'Gt','values':['1']}]}]}"
#define TERM "{'labelSelector':{'matchLabels':{'a':'b'}},'topologyKey':'kubernetes.io/hostname'}"
#define NODES                                                                                      \
    "{'kind':'NodeList','items':[{'metadata':{'name':'A','labels':{'k':'2',"                       \
    "'topology.kubernetes.io/zone':'z'}},'status':{'allocatable':{'cpu':'4','memory':'1Gi',"       \
    "'x/gpu':2}}},{'metadata':{'name':'B','annotations':{'karpenter.sh/do-not-disrupt':'true'}},"  \
    "'spec':{'taints':[{'key':'t','effect':'NoExecute'}]},'status':{'conditions':[{'type':"        \
    "'Ready','status':'False'}],'capacity':{'cpu':1.5,'memory':'1e9','pods':'9'}}}]}"
#define POD(name, owner, spec)                                                                     \
    "{'kind':'Pod','metadata':{'name':'" name                                                      \
    "','labels':{'a':'b'},'ownerReferences':[{'kind':'" owner                                      \
    "','controller':true}]},'spec':{'nodeName':'A','containers':[{'name':'c','ports':"             \
    "[{'hostPort':80}],'resources':{'requests':{'cpu':'100m','x/gpu':1}}}]," spec "}}"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    return importer_fuzz("kubernetes", data, size_bytes);
}

void seeds_make(void)
{
    static const char *const texts[] = {
        NODES POD("p", "Job",
                  "'affinity':{'nodeAffinity':{" REQUIRED ":" TERMS "}},'nodeSelector':{'k':'2'},"
                  "'tolerations':[{'key':'t','operator':'Exists'}]"),
        POD("p", "Job", "'affinity':{'podAntiAffinity':{" REQUIRED ":[" TERM "]}}")
            POD("q", "DaemonSet", "'topologySpreadConstraints':[" TERM "]") NEXT_FILE NODES,
        "\xef\xbb\xbf[" NODES
        "," POD("p\\u00e9", "Job",
                "'initContainers':[{'restartPolicy':'Always'}],"
                "'volumes':[{'emptyDir':{}},{'persistentVolumeClaim':{'claimName':'c'}}"
                "]") ",{'metadata':{'name':'v'},'spec':{'claimRef':{'namespace':'"
                     "default','name':'c'},'nodeAffinity':{'required':" TERMS "}}}"
                     ",{'metadata':{'name':'b'},'spec':{'selector':{}},'status':{'"
                     "disruptionsAllowed':0}}]",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *text = alloc_text(texts[i]);
        for (char *c = text; (c = strchr(c, '\''));)
            *c = '"';
        seed_write(text, strlen(text));
        free(text);
    }
}

/* Fields that withhold a verdict only in a run whose answer they can change. The rules are those of
 * docs/nodes.md, docs/manifests.md and docs/keda.md. */
#include <criterion/criterion.h>

#include "test/support/spec_from_text.h"

#define WEB(replicas, metadata, pod)                                                                         \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: " #replicas ", "        \
    "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, " metadata "}, spec: "   \
    "{containers: [{name: a, image: a, resources: {requests: {cpu: 1, ephemeral-storage: 1Gi}}}], " pod      \
    "}}}}"
#define OBJECT(version, kind, body)                                                                          \
    "\n---\n{apiVersion: " version ", kind: " kind ", metadata: {name: a}, " body "}"
#define NODE_POOL(body, node)                                                                                \
    OBJECT("karpenter.sh/v1", "NodePool",                                                                    \
           "spec: {" body "template: {spec: {nodeClassRef: {kind: EC2NodeClass, name: a}, " node "}}}")
#define NODE_CLASS(kubelet)                                                                                  \
    NODE_POOL("", "") OBJECT("karpenter.k8s.aws/v1", "EC2NodeClass", "spec: {kubelet: {" kubelet "}}")
#define EXPIRES(after) NODE_POOL("", "terminationGracePeriod: 1m, expireAfter: " after)
#define FAMILIES                                                                                             \
    NODE_POOL("", "requirements: [{key: karpenter.k8s.aws/instance-family, operator: Exists, minValues: "    \
                  "3}]")
#define KATA OBJECT("node.k8s.io/v1", "RuntimeClass", "overhead: {podFixed: {cpu: 1}}")
#define QUOTA(amount) OBJECT("v1", "ResourceQuota", "spec: {hard: {requests.ephemeral-storage: " amount "}}")
#define JOB(count)                                                                                           \
    OBJECT("batch/v1", "Job",                                                                                \
           "spec: {parallelism: " #count                                                                     \
           ", template: {spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 10m}}}]}}}")
#define RATE(name)                                                                                           \
    "{type: prometheus, name: " name                                                                         \
    ", metadata: {serverAddress: 'http://p', threshold: '9', query: 'sum(rate(http_requests_total[1m]))'}}"
#define SUM                                                                                                  \
    OBJECT("keda.sh/v1alpha1", "ScaledObject",                                                               \
           "spec: {scaleTargetRef: {name: web}, minReplicaCount: 1, advanced: {scalingModifiers: {formula: " \
           "a+b, target: '9'}}, triggers: [" RATE("a") ", " RATE("b") "]}")
#define STAYS "annotations: {karpenter.sh/do-not-disrupt: 'true'}"
#define CLAIM "volumes: [{name: d, persistentVolumeClaim: {claimName: d}}]"
#define APART(key)                                                                                           \
    "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " key       \
    ", labelSelector: {matchLabels: {app: web}}}]}}"
#define SPREAD(domains)                                                                                      \
    "topologySpreadConstraints: [{topologyKey: " ZONE ", maxSkew: 1, minDomains: " #domains                  \
    ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]"
#define ZONE "topology.kubernetes.io/zone"
#define ZONES "cluster = { zones = { 'a', 'b' }, pools = { { type = 'm6i.xlarge' } } }"
#define HALF "{ source = 'rps', scale = 0.5 }"

static Spec *spec_of(const char *manifests, const char *keys)
{
    g_autofree char *scenario = g_strdup_printf("return { duration = '15m', %s }", keys);
    return spec_from_text(manifests, scenario, NULL);
}

Test(conditional_gaps, withhold_only_where_they_can_change_the_answer)
{
    static const struct {
        const char *manifests, *scenario, *what; /* NULL: harmless */
    } CASES[] = {
        {WEB(1, STAYS, "") EXPIRES("5m"), "", "terminationGracePeriod"},
        {WEB(1, STAYS, "") EXPIRES("1h"), "", NULL},
        {WEB(1, "", "") EXPIRES("5m"), "", NULL},
        {WEB(1, "", "") FAMILIES, "", NULL},
        {WEB(1, "", "nodeSelector: {node.kubernetes.io/instance-type: m6i.large}") FAMILIES, "", "minValues"},
        {WEB(1, "", "") NODE_POOL("replicas: 2, ", ""), "", "static NodePool"},
        {WEB(1, "", "") NODE_POOL("replicas: 2, ", "taints: [{key: a, effect: NoSchedule}]"), "", NULL},
        {WEB(1, "", "") NODE_CLASS("maxPods: 110"), "", NULL},
        {WEB(1, "", "") NODE_CLASS("systemReserved: {cpu: 1}"), "", "systemReserved"},
        {WEB(1, "", "runtimeClassName: a") KATA, ZONES, "RuntimeClass"},
        {WEB(1, "", "runtimeClassName: a") KATA, "", NULL},
        {WEB(1, "", CLAIM), ZONES, NULL},
        {WEB(1, "", CLAIM), ZONES ", events = { { at = '3m', zone_outage = 'a' } }", "PersistentVolumeClaim"},
        {WEB(3, "", APART(ZONE)), "", NULL},
        {WEB(4, "", APART(ZONE)), "", "podAntiAffinity"},
        {WEB(3, "", APART(ZONE)), "events = { { at = '3m', scale = 4 } }", "podAntiAffinity"},
        {WEB(4, "", APART("kubernetes.io/hostname")), "", NULL},
        {WEB(4, "", SPREAD(3)), "", NULL},
        {WEB(4, "", SPREAD(4)), "", "minDomains"},
        {WEB(4, "", "") QUOTA("4Gi"), "", NULL},
        {WEB(5, "", "") QUOTA("4Gi"), "", "quota on other resources"},
        {WEB(1, "", "") JOB(1), ZONES, NULL},
        {WEB(1, "", "") JOB(100), ZONES, "Job"},
        {WEB(1, "", "") SUM, "", "formula triggers"},
        {WEB(1, "", "") SUM, "apps = { web = { metrics = { a = " HALF ", b = " HALF " } } }", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Spec) spec = spec_of(CASES[i].manifests, CASES[i].scenario);
        const GArray *gaps = spec->not_modelled;
        const char *found = gaps->len > 0 ? g_array_index(gaps, Unmodelled, 0).what : NULL;
        cr_expect(g_strcmp0(found, CASES[i].what) == 0, "case %zu has %s", i, found ? found : "no gap");
    }
}

Test(conditional_gaps, a_node_takes_the_lower_of_max_pods_and_pods_per_core)
{
    g_autoptr(Spec) spec = spec_of(WEB(1, "", "") NODE_CLASS("maxPods: 10, podsPerCore: 2"), "");
    const NodePool *pool = spec->cluster.pools;
    cr_assert_gt(pool->type_count, 1);
    for (size_t i = 0; i < pool->type_count; i++) {
        cr_expect_eq(pool->types[i].max_pods, MIN(10, 2 * node_type_cores(&pool->types[i])));
    }
}

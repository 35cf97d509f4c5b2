/* Whole runs with placement rules. Expected values follow from the rules of kube-scheduler, the Cluster
 * Autoscaler and Karpenter. */
#include <criterion/criterion.h>

#include "sim/record/finding.h"
#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

#define WORKLOAD_IN(home, name, replicas, annotations, container, rules)                                     \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name ", namespace: " home               \
    "}, spec: {replicas: " #replicas ", selector: {matchLabels: {app: " name                                 \
    "}}, template: {metadata: {labels: {app: " name "}, annotations: {" annotations "}}, "                   \
    "spec: {containers: [{name: app, image: x, " container "}], " rules "}}}}\n"
#define SMALL "resources: {requests: {cpu: 100m, memory: 64Mi}}"
#define WORKLOAD(name, replicas, rules) WORKLOAD_IN("shop", name, replicas, "", SMALL, rules)
#define ZONE "topology.kubernetes.io/zone"
#define HOST "kubernetes.io/hostname"
#define TERM(app, key) "{topologyKey: " key ", labelSelector: {matchLabels: {app: " app "}}}"
#define REQUIRED(kind, app, key)                                                                             \
    "affinity: {" kind ": {requiredDuringSchedulingIgnoredDuringExecution: [" TERM(app, key) "]}}"
#define RATHER_APART(app)                                                                                    \
    "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, "            \
    "podAffinityTerm: " TERM(app, HOST) "}]}}"
#define SPREAD(key, more)                                                                                    \
    "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, topologyKey: " key           \
    ", labelSelector: {matchLabels: {app: web}}, " more "}]"
#define NODE_POOL(requirements)                                                                              \
    "---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, spec: {template: {spec: " \
    "{requirements: [" requirements "]}}}}\n"
#define POOL(more) "pools = { { cpu = 4, memory = '16Gi', " more " } }"
#define FIXED(more) "cluster = { autoscaler = 'none', " POOL(more) " }"
#define SCALE(pods) "events = { { at = 60, workload = 'web', scale = " #pods " } }"

/* The pods of time 0 are old. */
#define NEW_PODS(pods) "events = { { at = 1, scale = " #pods " } }, "

static Spec *spec_of(const char *manifests, const char *rest)
{
    g_autofree char *scenario =
        g_strdup_printf("return { duration = '20m', apps = { ['*'] = { load = 0 } }, %s }", rest);
    return spec_from_text(manifests, scenario, NULL);
}

static Result *result_of(const Spec *spec)
{
    return small_run_result(spec, (RecordOptions){.seed = 1, .findings = true, .timeline = true});
}

/* At the end; `words` are in a finding's message or fix, unless NULL. */
static void expect_end(const char *manifests, const char *rest, int nodes, int pending, const char *words)
{
    g_autoptr(Spec) spec = spec_of(manifests, rest);
    g_autoptr(Result) result = result_of(spec);
    double waiting = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const GArray *timeline = result->workloads[i].timeline;
        waiting += g_array_index(timeline, Snapshot, timeline->len - 1).pending;
    }
    cr_expect(result->nodes_final == nodes && waiting == pending,
              "%d nodes and %g pending, not %d and %d: %s", result->nodes_final, waiting, nodes, pending,
              rest);
    bool said = !words;
    for (guint i = 0; !said && i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        said = strstr(finding->message, words) != NULL;
        for (guint f = 0; f < finding->fixes->len; f++) {
            said = said || strstr(((const Fix *)finding->fixes->pdata[f])->text->str, words);
        }
    }
    cr_expect(said, "%s", words);
}

Test(placement, pods_of_time_0_come_after_those_that_they_must_be_near)
{
    g_autoptr(Spec) spec =
        spec_of(WORKLOAD("api", 1, REQUIRED("podAffinity", "cache", HOST))
                    WORKLOAD("cache", 1, REQUIRED("podAffinity", "db", HOST)) WORKLOAD("db", 1, ""),
                FIXED("initial = 3"));
    g_autoptr(Result) result = result_of(spec);
    for (size_t i = 0; i < spec->workload_count; i++) {
        cr_expect_eq(g_array_index(result->workloads[i].timeline, Snapshot, 0).ready, 1, "workload %zu", i);
    }
}

Test(placement, anti_affinity_holds_in_both_directions)
{
    expect_end(WORKLOAD("db", 2, REQUIRED("podAntiAffinity", "web", HOST)) WORKLOAD("web", 1, ""),
               FIXED("initial = 2"), 2, 1, "didn't satisfy existing pods anti-affinity rules");
    expect_end(WORKLOAD_IN("other", "db", 2, "", SMALL, REQUIRED("podAntiAffinity", "web", HOST))
                   WORKLOAD("web", 1, ""),
               FIXED("initial = 2"), 2, 0, NULL);
    expect_end(WORKLOAD("web", 3, REQUIRED("podAntiAffinity", "web", ZONE)),
               "cluster = { " POOL("") " }, " SCALE(5), 3, 2, "make it a preferred term");
}

Test(placement, a_pod_waits_for_the_one_that_it_wants_to_be_with)
{
    expect_end(WORKLOAD("api", 2, REQUIRED("podAffinity", "web", HOST)) WORKLOAD("web", 0, ""),
               FIXED("initial = 2") ", " SCALE(1), 2, 0, NULL);
}

Test(placement, a_rule_about_what_is_unknown_withholds_the_verdict)
{
    for (char **rule =
             TEXT_LIST(REQUIRED("podAffinity", "redis", HOST), "nodeName: n1", "schedulerName: volcano");
         *rule; rule++) {
        g_autofree char *manifests = g_strdup_printf(WORKLOAD("web", 1, "%s"), *rule);
        g_autoptr(Spec) with = spec_of(manifests, FIXED(""));
        g_autoptr(Spec) without = spec_of(manifests, "");
        cr_expect(with->not_modelled->len == 1 && without->not_modelled->len == 0, "%s", *rule);
        cr_expect(spec_assumes(without, "never leaves a pod Pending"), "%s", *rule);
    }
}

Test(placement, match_label_keys_keep_revisions_apart)
{
#define ROLLING(keys)                                                                                        \
    WORKLOAD(                                                                                                \
        "web", 2,                                                                                            \
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " HOST  \
        ", labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [" keys "]}]}}")
    expect_end(ROLLING(""), FIXED("initial = 2") ", events = { { at = 60, rollout = true } }", 2, 1, NULL);
    expect_end(ROLLING("pod-template-hash"),
               FIXED("initial = 2") ", events = { { at = 60, rollout = true } }", 2, 0, NULL);
}

Test(placement, extended_resources_are_counted_and_their_taints_tolerated)
{
#define ASKING(resource) WORKLOAD_IN("shop", "web", 3, "", "resources: {limits: {" resource ": 1}}", "")
    expect_end(ASKING("example.com/dongle"), FIXED("initial = 1, resources = { ['example.com/dongle'] = 2 }"),
               1, 1, "Insufficient example.com/dongle");
    expect_end(ASKING("nvidia.com/gpu"),
               FIXED("initial = 1, gpus = 4, taints = { 'nvidia.com/gpu=present:NoSchedule' }"), 1, 0, NULL);
}

Test(placement, preemption_clears_a_host_port)
{
#define PORT SMALL ", ports: [{containerPort: 80, hostPort: 80}]"
    g_autoptr(Spec) spec = spec_of("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "
                                   "high}, value: 10}\n" WORKLOAD_IN("shop", "old", 1, "", PORT, "")
                                       WORKLOAD_IN("shop", "web", 0, "", PORT, "priorityClassName: high"),
                                   FIXED("initial = 1") ", " SCALE(1));
    g_autoptr(Result) result = result_of(spec);
    cr_expect_eq(g_array_index(result->workloads[0].timeline, Snapshot, 600).pending, 1);
    cr_expect_eq(g_array_index(result->workloads[1].timeline, Snapshot, 600).ready, 1);
}

Test(placement, scale_down_keeps_the_nodes_that_rules_need)
{
    expect_end(WORKLOAD("web", 3, REQUIRED("podAntiAffinity", "web", HOST)),
               "cluster = { " POOL("initial = 5") " }", 3, 0, NULL);
    expect_end(WORKLOAD("web", 3, SPREAD(ZONE, "minDomains: 3")), "cluster = { " POOL("initial = 6") " }", 3,
               0, NULL);
}

Test(placement, system_pods_and_local_storage_keep_nodes_as_the_flags_say)
{
#define DNS WORKLOAD_IN("kube-system", "web", 0, "", SMALL, "")
#define CACHE WORKLOAD("web", 3, "volumes: [{name: tmp, emptyDir: {}}]")
    expect_end(DNS, NEW_PODS(3) "cluster = { " POOL("initial = 3") " }", 3, 0, NULL);
    expect_end(
        DNS,
        NEW_PODS(3) "cluster = { blocking_system_pod_distruption_timeout = '1m', " POOL("initial = 3") " }",
        1, 0, NULL);
    expect_end(DNS, NEW_PODS(3) "cluster = { skip_nodes_with_system_pods = false, " POOL("initial = 3") " }",
               1, 0, NULL);
    expect_end(WORKLOAD_IN("kube-system", "web", 3, "", SMALL, ""), "cluster = { " POOL("initial = 3") " }",
               1, 0, NULL);
    expect_end(CACHE, "cluster = { " POOL("initial = 3") " }", 3, 0, NULL);
    expect_end(CACHE, "cluster = { skip_nodes_with_local_storage = false, " POOL("initial = 3") " }", 1, 0,
               NULL);
}

Test(placement, karpenter_launches_a_node_for_each_domain_and_keeps_it)
{
    expect_end(WORKLOAD("web", 0, SPREAD(ZONE, "")) NODE_POOL(""), SCALE(6), 3, 0, NULL);
    expect_end(WORKLOAD("web", 6, SPREAD(ZONE, "")) NODE_POOL(""), "", 3, 0, NULL);
    expect_end(WORKLOAD("web", 0, REQUIRED("podAntiAffinity", "web", HOST)) NODE_POOL(""), SCALE(4), 4, 0,
               NULL);
    expect_end(WORKLOAD("web", 4, RATHER_APART("web")) NODE_POOL(""), "", 4, 0, NULL);
}

Test(placement, pods_of_one_node_pool_choose_their_own_labels)
{
    expect_end(WORKLOAD("api", 1, "nodeSelector: {kubernetes.io/arch: arm64}")
                   WORKLOAD("web", 0, "nodeSelector: {kubernetes.io/arch: amd64}") NODE_POOL(""),
               SCALE(1), 2, 0, NULL);
    expect_end(WORKLOAD("api", 1, "nodeSelector: {team: a}") WORKLOAD("web", 1, "nodeSelector: {team: b}")
                   NODE_POOL("{key: team, operator: In, values: [a, b]}"),
               "", 2, 0, NULL);
    expect_end(WORKLOAD("web", 1, "nodeSelector: {topology.kubernetes.io/region: us-east-1}") NODE_POOL(""),
               "", 1, 0, NULL);
    expect_end(WORKLOAD("web", 1, "nodeSelector: {team: a}") NODE_POOL(""), "", 0, 1, "team=a");
}

Test(placement, do_not_disrupt_ends_after_its_duration)
{
#define PROTECTED(time) WORKLOAD_IN("shop", "web", 0, "karpenter.sh/do-not-disrupt: " time, SMALL, "")
    expect_end(PROTECTED("1h"), NEW_PODS(2) "cluster = { autoscaler = 'karpenter', " POOL("initial = 2") " }",
               2, 0, NULL);
    expect_end(PROTECTED("5m"), NEW_PODS(2) "cluster = { autoscaler = 'karpenter', " POOL("initial = 2") " }",
               1, 0, NULL);
}

Test(placement, spot_nodes_are_labelled_and_cost_their_share)
{
    g_autoptr(Spec) spec =
        spec_of(WORKLOAD("web", 1, "nodeSelector: {karpenter.sh/capacity-type: spot}"),
                "cluster = { spot_price = '25%', pools = { { type = 'm6i.xlarge', spot = true } } }");
    g_autoptr(Result) result = result_of(spec);
    cr_expect_float_eq(result->cost, 0.192 * 0.25 / 3, 1e-9);
}

Test(placement, what_the_api_server_refuses_is_refused)
{
    assert_text_refused((InputText){.manifests = WORKLOAD("web", 1, SPREAD(ZONE, "minDomains: 0"))},
                        "minDomains");
    assert_text_refused((InputText){.manifests = WORKLOAD("web", 1, REQUIRED("podAffinity", "web", "''"))},
                        "topologyKey");
    assert_text_refused(
        (InputText){.manifests = WORKLOAD("web", 1, "tolerations: [{key: a, operator: Exists, value: b}]")},
        "Exists");
}

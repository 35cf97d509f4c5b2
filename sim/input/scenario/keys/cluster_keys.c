#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"

#define PRICE_MOST 1e9

static const char *const EXPANDER_NAMES[EXPANDER_KINDS + 1] = {
    [EXPANDER_LEAST_WASTE] = "least-waste", [EXPANDER_MOST_PODS] = "most-pods",
    [EXPANDER_LEAST_NODES] = "least-nodes", [EXPANDER_PRIORITY] = "priority",
    [EXPANDER_RANDOM] = "random",
};

/* Its place is the whole of the options. */
static void read_expanders(const Key *key G_GNUC_UNUSED, const Field *field, void *place)
{
    ClusterAutoscalerOptions *options = place;
    g_auto(GStrv) names = g_strsplit(field_string(field, ""), ",", -1);
    bool seen[EXPANDER_KINDS] = {false};
    size_t count = 0;
    for (; names[count]; count++) {
        Expander expander = 0;
        while (expander < EXPANDER_KINDS && strcmp(g_strstrip(names[count]), EXPANDER_NAMES[expander]) != 0) {
            expander++;
        }
        if (expander == EXPANDER_KINDS || seen[expander]) {
            break;
        }
        seen[expander] = true;
        options->expanders[count] = expander;
    }
    if (count == 0 || names[count]) {
        g_autofree char *known = suggest_text("", EXPANDER_NAMES);
        g_autofree char *found = value_describe(field->value);
        field_fail(field, "found %s, %s, or several of them with commas between (no other is modelled)",
                   found, known);
    }
    options->expander_count = count;
}

static const KeyType EXPANDERS_TYPE = {"string", read_expanders, NULL};

/* The rows of the flags that depend on the release say so in words. */
static void *new_flag_defaults(void)
{
    const ClusterAutoscalerOptions options = cluster_autoscaler_defaults(0);
    return g_memdup2(&options, sizeof options);
}

static void *new_batch_defaults(void)
{
    return g_memdup2(&KARPENTER_DEFAULTS, sizeof(KarpenterOptions));
}

static void *new_rule_defaults(void)
{
    return g_memdup2(&KARPENTER_DEFAULT_RULES, sizeof(KarpenterRules));
}

static const char NO_FAILURES[] = "nodes never fail to start or to stop";

// clang-format off
#define FLAG_SWITCH(member) KEY_BOOL(ClusterAutoscalerOptions, member)
#define FLAG_INTEGER(member, low) KEY_INTEGER(ClusterAutoscalerOptions, member, low, INT32_MAX)
#define FLAG_FRACTION(member) KEY_FRACTION(ClusterAutoscalerOptions, member, 1)
#define FLAG_DURATION(member, low_ms) KEY_DURATION(ClusterAutoscalerOptions, member, low_ms, LIMIT_DURATION_MS)
#define IGNORED_SWITCH(why) .type = &KEY_TYPE_BOOL, .no_effect = (why)
#define IGNORED_DURATION(why) .type = &KEY_TYPE_MS, .most = (double)LIMIT_DURATION_MS, .no_effect = (why)

const KeySection CLUSTER_AUTOSCALER_KEYS = {"ClusterAutoscalerFlags", "Cluster Autoscaler flags, in cluster",
    .has_dashes = true, .summary = "a Cluster Autoscaler flag listed in docs/keys.md",
    .new_defaults = new_flag_defaults, .keys = KEY_ROWS(
    {"scan-interval", FLAG_DURATION(scan_interval_ms, SECOND_MS)},
    {"frequent-loops-enabled", FLAG_SWITCH(frequent_loops), .usual = "true since 1.35"},
    {"expendable-pods-priority-cutoff", FLAG_INTEGER(expendable_priority_cutoff, INT32_MIN)},
    {"new-pod-scale-up-delay", FLAG_DURATION(new_pod_delay_ms, 0)},
    {"expander", .type = &EXPANDERS_TYPE, .size = sizeof(ClusterAutoscalerOptions),
     .help = "also `most-pods`, `least-nodes`, `priority`; commas chain them",
     .usual = "least-waste; random before 1.33"},
    {"max-nodes-per-scaleup", FLAG_INTEGER(max_nodes_per_scale_up, 0)},
    {"max-nodes-total", FLAG_INTEGER(max_nodes_total, 0), NULL, "0 is unlimited"},
    {"max-node-provision-time", FLAG_DURATION(max_provision_ms, 0), NULL, "bounds `boot`"},
    {"scale-down-enabled", FLAG_SWITCH(scale_down)},
    {"scale-down-utilization-threshold", FLAG_FRACTION(utilization_threshold)},
    {"scale-down-gpu-utilization-threshold", FLAG_FRACTION(gpu_utilization_threshold)},
    {"scale-down-unneeded-time", FLAG_DURATION(unneeded_ms, 0)},
    {"unremovable-node-recheck-timeout", FLAG_DURATION(recheck_ms, 0)},
    {"scale-down-delay-after-add", FLAG_DURATION(delay_after_add_ms, 0)},
    {"scale-down-delay-after-delete", FLAG_DURATION(delay_after_delete_ms, 0)},
    {"scale-down-delay-type-local", FLAG_SWITCH(delays_per_pool)},
    {"max-scale-down-parallelism", FLAG_INTEGER(max_removals, 1)},
    {"max-drain-parallelism", FLAG_INTEGER(max_drains, 1)},
    {"node-delete-delay-after-taint", FLAG_DURATION(delay_after_taint_ms, 0)},
    {"ignore-daemonsets-utilization", FLAG_SWITCH(ignore_daemons)},
    {"skip-nodes-with-local-storage", FLAG_SWITCH(skip_local_storage)},
    {"skip-nodes-with-system-pods", FLAG_SWITCH(skip_system_pods), NULL, "those in kube-system without a budget"},
    {"blocking-system-pod-distruption-timeout", FLAG_DURATION(system_pod_timeout_ms, 0), NULL,
     "older system pods keep no node; spelt as upstream does", .usual = "1h; never before 1.33"},
    {"max-pod-eviction-time", FLAG_DURATION(max_eviction_ms, 0)},
    {"max-graceful-termination-sec", FLAG_DURATION(max_grace_ms, 0)},

    {"scale-down-unready-time", IGNORED_DURATION(NO_FAILURES)},
    {"scale-down-delay-after-failure", IGNORED_DURATION(NO_FAILURES)},
    {"initial-node-group-backoff-duration", IGNORED_DURATION(NO_FAILURES)},
    {"max-node-group-backoff-duration", IGNORED_DURATION(NO_FAILURES)},
    {"node-group-backoff-reset-timeout", IGNORED_DURATION(NO_FAILURES)},
    {"max-node-startup-time", IGNORED_DURATION(NO_FAILURES)},
    {"enforce-node-group-min-size", IGNORED_SWITCH("a pool always keeps its minimum")},
    {"balance-similar-node-groups", IGNORED_SWITCH("each scale-up goes to one pool")},
    {"skip-nodes-with-custom-controller-pods", IGNORED_SWITCH("every pod belongs to a ReplicaSet, a StatefulSet or a Job")})};

const KeySection KARPENTER_BATCH_KEYS = {"KarpenterFlags", "Karpenter, in cluster",
    .has_dashes = true, .new_defaults = new_batch_defaults, .keys = KEY_ROWS(
    {"batch-idle-duration", KEY_DURATION(KarpenterOptions, batch_idle_ms, 0, LIMIT_DURATION_MS)},
    {"batch-max-duration", KEY_DURATION(KarpenterOptions, batch_max_ms, 0, LIMIT_DURATION_MS)})};

const KeySection BUDGET_KEYS = {"Budget", "budgets", .keys = KEY_ROWS(
    {"nodes", KEY_OWN("integer|string"), "10%", "a count or a percentage"},
    {"reasons", KEY_OWN("(@)[]"), .words = FIELD_WORDS("Empty", "Underutilized", "Drifted"), .usual = "all"},
    {"schedule", KEY_OWN("string"), NULL, "when it begins to hold: cron, in UTC"},
    {"duration", KEY_OWN("hpasim.Duration"), NULL, "how long it then holds"})};

const KeySection KARPENTER_RULE_KEYS = {"KarpenterRules", "Karpenter, in cluster or pools",
    .new_defaults = new_rule_defaults, .keys = KEY_ROWS(
    {"consolidationPolicy",
     KEY_CHOICE(KarpenterRules, policy, FIELD_WORDS("WhenEmptyOrUnderutilized", "WhenEmpty", "Balanced"))},
    {"consolidateAfter", KEY_DURATION(KarpenterRules, consolidate_after_ms, 0, TIME_NEVER), .endless = "Never"},
    {"budgets", KEY_TABLE("@[]", BUDGET_KEYS), NULL, "a list"},
    {"expireAfter", KEY_DURATION(KarpenterRules, expire_after_ms, 0, TIME_NEVER), .endless = "Never"})};

const KeySection KARPENTER_LIMIT_KEYS = {"KarpenterLimits", "Karpenter, in pools", .keys = KEY_ROWS(
    {"limits", KEY_OWN("table<string, hpasim.Quantity>"), NULL, "`cpu`, `memory`, `nvidia.com/gpu`, `nodes`"},
    {"weight", KEY_INTEGER(KarpenterRules, weight, 1, 100), NULL, "highest first"})};

const KeySection POOL_KEYS = {"Pool", "pools", .parts = KEY_PARTS(&KARPENTER_RULE_KEYS, &KARPENTER_LIMIT_KEYS),
    .keys = KEY_ROWS(
    {"name", KEY_TEXT(PoolKeys, pool.name), .usual = "pool1..."},
    {"type", KEY_OWN("string"), NULL, "a built-in instance type, replacing `cpu`, `memory`, `gpus`"},
    {"cpu", KEY_OWN("hpasim.Quantity"), NULL, "allocatable"},
    {"memory", KEY_OWN("hpasim.Quantity"), NULL, "allocatable"},
    {"gpus", KEY_INTEGER(PoolKeys, gpus, 0, NODE_AMOUNT_MOST), "0"},
    {"ephemeral_storage", KEY_OWN("hpasim.Quantity"), NULL, "allocatable", .usual = "unlimited"},
    {"resources", KEY_OWN("table<string, hpasim.Quantity>"), NULL, "allocatable extended resources and huge pages"},
    {"max_pods", KEY_INTEGER(PoolKeys, max_pods, 1, NODE_AMOUNT_MOST), .usual = "the type's, else 110"},
    {"price", KEY_NUMBER(PoolKeys, price_per_hour, 0, PRICE_MOST), NULL, "per node-hour",
     .usual = "the type's, else by `prices`"},
    {"min", KEY_INTEGER(PoolKeys, pool.min, 0, INT32_MAX), "0", "nodes"},
    {"max", KEY_INTEGER(PoolKeys, pool.max, 0, INT32_MAX), NULL, "nodes", .usual = "unlimited"},
    {"initial", KEY_INTEGER(PoolKeys, pool.initial, 0, INT32_MAX), NULL, "nodes at time 0", .usual = "as needed"},
    {"boot", KEY_DURATION(PoolKeys, pool.boot_ms, 0, LIMIT_DURATION_MS), .usual = "the cluster's"},
    {"labels", KEY_OWN("table<string, string>"), NULL, "for selectors, affinities and spread constraints"},
    {"taints", KEY_OWN("string[]"), NULL, "`key=value:Effect`, or a key that pods must tolerate"},
    {"zones", KEY_OWN("string[]"), NULL, "its nodes are dealt over them", .usual = "its zone label, else the cluster's"},
    {"spot", KEY_BOOL(PoolKeys, pool.spot), "false", "labels and prices its nodes as spot"},
    {"priority", KEY_INTEGER(PoolKeys, pool.priority, INT32_MIN, INT32_MAX), "0", "for that expander; highest wins"},
    {"types", KEY_OWN("string[]"), NULL, "for Karpenter to choose from"})};

const KeySection CLUSTER_KEYS = {"Cluster", "cluster",
    .parts = KEY_PARTS(&KARPENTER_RULE_KEYS, &KARPENTER_BATCH_KEYS, &CLUSTER_AUTOSCALER_KEYS), .keys = KEY_ROWS(
    {"autoscaler", KEY_CHOICE(ClusterKeys, autoscaler, FIELD_WORDS("none", "cluster-autoscaler", "karpenter")),
     "cluster-autoscaler"},
    {"pools", KEY_TABLE("@[]", POOL_KEYS), NULL, "a list"},
    {"zones", KEY_OWN("string[]"), .usual = "three if a manifest mentions zones, else none"},
    {"spot_price", KEY_OWN("number|string"), NULL, "share of the on-demand price", .usual = "40%"},
    {"boot", KEY_DURATION(ClusterKeys, boot_ms, 0, LIMIT_DURATION_MS), "90s",
     "until a requested node takes pods"})};

/* The defaults give the prices of m6i.xlarge, r6i.xlarge and g5.xlarge. */
const KeySection PRICE_KEYS = {"Prices", "prices", .keys = KEY_ROWS(
    {"cpu_hour", KEY_NUMBER(Prices, cpu_hour, 0, PRICE_MOST), "0.033"},
    {"gib_hour", KEY_NUMBER(Prices, gib_hour, 0, PRICE_MOST), "0.00375"},
    {"gpu_hour", KEY_NUMBER(Prices, gpu_hour, 0, PRICE_MOST), "0.814"})};
// clang-format on

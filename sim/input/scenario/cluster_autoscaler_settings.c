#include "sim/input/scenario/cluster_autoscaler_settings.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

typedef enum {
    FLAG_SWITCH,
    FLAG_INTEGER,
    FLAG_DURATION,
    FLAG_SHARD,
    FLAG_EXPANDERS,
} FlagKind;

typedef struct {
    const char *name;
    FlagKind kind;
    size_t offset;
    int64_t least;         /* of an integer, or of a duration in ms */
    const char *no_effect; /* why, for a flag that has none here */
} Flag;

#define AT(member) offsetof(ClusterAutoscalerOptions, member)

static const char NO_FAILURES[] = "nodes never fail to start or to stop";

static const Flag FLAGS[] = {
    {"scan-interval", FLAG_DURATION, AT(scan_interval_ms), SECOND_MS, NULL},
    {"frequent-loops-enabled", FLAG_SWITCH, AT(frequent_loops), 0, NULL},
    {"expendable-pods-priority-cutoff", FLAG_INTEGER, AT(expendable_priority_cutoff), INT32_MIN, NULL},
    {"new-pod-scale-up-delay", FLAG_DURATION, AT(new_pod_delay_ms), 0, NULL},
    {"expander", FLAG_EXPANDERS, 0, 0, NULL},
    {"max-nodes-per-scaleup", FLAG_INTEGER, AT(max_nodes_per_scale_up), 0, NULL},
    {"max-nodes-total", FLAG_INTEGER, AT(max_nodes_total), 0, NULL},
    {"max-node-provision-time", FLAG_DURATION, AT(max_provision_ms), 0, NULL},
    {"scale-down-enabled", FLAG_SWITCH, AT(scale_down), 0, NULL},
    {"scale-down-utilization-threshold", FLAG_SHARD, AT(utilization_threshold), 0, NULL},
    {"scale-down-gpu-utilization-threshold", FLAG_SHARD, AT(gpu_utilization_threshold), 0, NULL},
    {"scale-down-unneeded-time", FLAG_DURATION, AT(unneeded_ms), 0, NULL},
    {"unremovable-node-recheck-timeout", FLAG_DURATION, AT(recheck_ms), 0, NULL},
    {"scale-down-delay-after-add", FLAG_DURATION, AT(delay_after_add_ms), 0, NULL},
    {"scale-down-delay-after-delete", FLAG_DURATION, AT(delay_after_delete_ms), 0, NULL},
    {"scale-down-delay-type-local", FLAG_SWITCH, AT(delays_per_pool), 0, NULL},
    {"max-scale-down-parallelism", FLAG_INTEGER, AT(max_removals), 1, NULL},
    {"max-drain-parallelism", FLAG_INTEGER, AT(max_drains), 1, NULL},
    {"node-delete-delay-after-taint", FLAG_DURATION, AT(delay_after_taint_ms), 0, NULL},
    {"ignore-daemonsets-utilization", FLAG_SWITCH, AT(ignore_daemons), 0, NULL},
    {"max-pod-eviction-time", FLAG_DURATION, AT(max_eviction_ms), 0, NULL},
    {"max-graceful-termination-sec", FLAG_DURATION, AT(max_grace_ms), 0, NULL},

    {"scale-down-unready-time", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"scale-down-delay-after-failure", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"initial-node-group-backoff-duration", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"max-node-group-backoff-duration", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"node-group-backoff-reset-timeout", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"max-node-startup-time", FLAG_DURATION, .no_effect = NO_FAILURES},
    {"enforce-node-group-min-size", FLAG_SWITCH, .no_effect = "a pool always keeps its minimum"},
    {"balance-similar-node-groups", FLAG_SWITCH, .no_effect = "each scale-up goes to one pool"},
    {"skip-nodes-with-system-pods", FLAG_SWITCH, .no_effect = "system pods never keep a node"},
    {"skip-nodes-with-custom-controller-pods", FLAG_SWITCH, .no_effect = "a pod's owner never keeps a node"},
    {"skip-nodes-with-local-storage", FLAG_SWITCH,
     .no_effect = "a pod with local storage keeps its node unless it is marked safe to evict"},
};

static const char *const EXPANDER_NAMES[EXPANDER_KINDS + 1] = {
    [EXPANDER_LEAST_WASTE] = "least-waste", [EXPANDER_MOST_PODS] = "most-pods",
    [EXPANDER_LEAST_NODES] = "least-nodes", [EXPANDER_PRIORITY] = "priority",
    [EXPANDER_RANDOM] = "random",
};

static void read_expanders(const Field *field, ClusterAutoscalerOptions *options)
{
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

static void read_flag(const Flag *flag, const Field *field, ClusterAutoscalerOptions *options)
{
    void *place = (char *)options + flag->offset;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)place = field_bool(field, false);
        break;
    case FLAG_INTEGER:
        *(int32_t *)place = (int32_t)field_integer(field, flag->least, flag->least, INT32_MAX);
        break;
    case FLAG_DURATION:
        *(TimeMs *)place = field_duration(field, flag->least, flag->least, LIMIT_DURATION_MS);
        break;
    case FLAG_SHARD:
        *(double *)place = field_share(field, 0, 1);
        break;
    case FLAG_EXPANDERS:
        read_expanders(field, options);
        break;
    }
}

/* NULL, after failing, for a key that names no flag. */
static const Flag *find_flag(const Field *field, const char *const *other_keys)
{
    g_autofree char *name = g_strdelimit(g_strdup(field->key), "_", '-');
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (const Flag *flag = FLAGS; flag < FLAGS + G_N_ELEMENTS(FLAGS); flag++) {
        if (strcmp(flag->name, name) == 0) {
            return flag;
        }
        g_ptr_array_add(known, g_strdelimit(g_strdup(flag->name), "-", strchr(field->key, '_') ? '_' : '-'));
    }
    for (const char *const *key = other_keys; *key; key++) {
        g_ptr_array_add(known, g_strdup(*key));
    }
    const char *nearest = suggest_nearest(field->key, (const char *const *)known->pdata);
    if (nearest) {
        field_fail(field, "unknown key, did you mean \"%s\"?", nearest);
    } else {
        g_autofree char *others = suggest_text("", other_keys);
        field_fail(field, "unknown key, %s, or a Cluster Autoscaler flag listed in docs/nodes.md", others);
    }
    return NULL;
}

static void assume_defaults(Spec *spec, bool any_given)
{
    const ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler;
    g_autofree char *removal =
        options->scale_down
            ? g_strdup_printf("removes a node after %s under %s requested, but none within %s of a scale-up",
                              format_ms(options->unneeded_ms).text,
                              format_percent(options->utilization_threshold).text,
                              format_ms(options->delay_after_add_ms).text)
            : g_strdup("removes no node");
    spec_assume(spec, "The Cluster Autoscaler has upstream's defaults%s: it scans every %s and %s.",
                any_given ? " for the flags that `cluster` leaves out" : "",
                format_ms(options->scan_interval_ms).text, removal);
}

void cluster_autoscaler_read(Spec *spec, const Field *cluster, const char *const *other_keys)
{
    ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler;
    *options = cluster_autoscaler_defaults(spec->kubernetes.minor);
    const bool runs = spec->cluster.autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER;
    bool any_given = false;
    const char *written[G_N_ELEMENTS(FLAGS)] = {NULL};
    for (size_t i = 0; i < field_key_count(cluster); i++) {
        const Field field = field_at(cluster, i);
        const Flag *flag = g_strv_contains(other_keys, field.key) ? NULL : find_flag(&field, other_keys);
        if (!flag || !field_present(&field)) {
            continue;
        }
        if (written[flag - FLAGS]) {
            field_fail(&field, "also given as \"%s\", expected one spelling", written[flag - FLAGS]);
        }
        written[flag - FLAGS] = field.key;
        any_given = true;
        ClusterAutoscalerOptions unused;
        read_flag(flag, &field, flag->no_effect || !runs ? &unused : options);
        if (flag->no_effect || !runs) {
            spec_assume(spec, "cluster.%s has no effect: %s.", field.key,
                        runs ? flag->no_effect : "the Cluster Autoscaler is not running");
        }
    }
    if (runs) {
        assume_defaults(spec, any_given);
    }
}

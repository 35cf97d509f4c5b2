#include "sim/input/scenario/cluster_autoscaler_settings.h"

#include "sim/input/scenario/keys/scenario_keys.h"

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

void cluster_autoscaler_read(Spec *spec, const Field *cluster)
{
    ClusterAutoscalerOptions *options = &spec->cluster.cluster_autoscaler, unused;
    *options = cluster_autoscaler_defaults(spec->kubernetes.minor);
    const bool runs = spec->cluster.autoscaler == NODE_AUTOSCALER_CLUSTER_AUTOSCALER;
    keys_store(&CLUSTER_AUTOSCALER_KEYS, cluster, runs ? options : &unused);
    bool any_given = false;
    for (size_t i = 0; i < field_key_count(cluster); i++) {
        const Field field = field_at(cluster, i);
        const Key *flag = field_present(&field) ? keys_find(&CLUSTER_AUTOSCALER_KEYS, field.key) : NULL;
        any_given = any_given || flag;
        if (flag && (flag->no_effect || !runs)) {
            spec_assume(spec, "cluster.%s has no effect: %s.", field.key,
                        runs ? flag->no_effect : "the Cluster Autoscaler is not running");
        }
    }
    if (runs) {
        assume_defaults(spec, any_given);
    }
}

#include "sim/input/scenario/failure_events.h"

#include "sim/input/document/suggest.h"
#include "sim/spec/format.h"

static void add_name(GPtrArray *names, const char *name)
{
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
        g_ptr_array_add(names, (gpointer)name);
    }
}

/* One of `names`, or NULL if the field is absent or wrong. */
static const char *read_name(const Field *field, const char *what, GPtrArray *names)
{
    const char *typed = field_string(field, NULL);
    guint index = 0;
    if (!typed) {
        return NULL;
    }
    if (g_ptr_array_find_with_equal_func(names, typed, g_str_equal, &index)) {
        return names->pdata[index];
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = suggest_text(typed, (const char *const *)names->pdata);
    field_fail(field, "there is no %s \"%s\", %s", what, typed, hint);
    return NULL;
}

static const char *read_source(const Spec *spec, const Field *field, size_t workload)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_name(names, OUTAGE_RESOURCE);
    add_name(names, OUTAGE_EXTERNAL);
    for (size_t i = 0; field_present(field) && i < spec->workload_count; i++) {
        for (size_t h = 0; (workload == EVERY_WORKLOAD || workload == i) && h < spec->workloads[i].hpa_count;
             h++) {
            const HpaSpec *hpa = &spec->workloads[i].hpas[h].spec;
            for (size_t m = 0; m < hpa->metric_count; m++) {
                add_name(names, hpa->metrics[m].name);
            }
        }
    }
    return read_name(field, "source or metric", names);
}

static const char *read_pool(const ClusterSpec *cluster, const Field *field)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < cluster->pool_count; i++) {
        add_name(names, cluster->pools[i].name);
    }
    return read_name(field, "pool", names);
}

/* One of the zones of that pool, or with NULL of any. */
static const char *read_zone(const ClusterSpec *cluster, const Field *field, const char *only_pool)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < cluster->pool_count; i++) {
        const NodePool *pool = &cluster->pools[i];
        for (size_t k = 0; (!only_pool || g_str_equal(only_pool, pool->name)) && k < pool->zone_count; k++) {
            add_name(names, pool->zones[k]);
        }
    }
    if (field_present(field) && names->len == 0) {
        field_fail(field, "these nodes are in no zone, expected `zones` in the cluster or the pool");
        return NULL;
    }
    return read_name(field, "zone", names);
}

static void allow_only_if(const Field *written, const char *key, bool allowed, const char *actions)
{
    const Field field = field_get(written, key);
    if (field_present(&field) && !allowed) {
        field_fail(&field, "this action takes no `%s`, expected it only beside %s", key, actions);
    }
}

void failure_event_read(Spec *spec, const Field *written, TimedEvent *event)
{
    const bool counts_nodes = event->kind == TIMED_KILL_NODES || event->kind == TIMED_INTERRUPT_NODES;
    allow_only_if(written, "source", event->kind == TIMED_METRICS_OUTAGE, "metrics_outage");
    allow_only_if(written, "duration", event->kind == TIMED_ZONE_OUTAGE, "zone_outage");
    allow_only_if(written, "pool", counts_nodes, "kill_nodes or interrupt_nodes");
    allow_only_if(written, "zone", counts_nodes, "kill_nodes or interrupt_nodes");
    if (event->kind == TIMED_METRICS_OUTAGE) {
        const Field source = field_get(written, "source");
        event->source = read_source(spec, &source, event->workload);
    } else if (timed_kind_takes_nodes(event->kind) && field_ok(written)) {
        const Field pool = field_get(written, "pool");
        const Field zone = field_get(written, counts_nodes ? "zone" : "zone_outage");
        event->pool = read_pool(&spec->cluster, &pool);
        event->zone = read_zone(&spec->cluster, &zone, event->pool);
    }
}

static bool has_event(const Spec *spec, TimedKind kind)
{
    for (size_t i = 0; i < spec->event_count; i++) {
        if (spec->events[i].kind == kind) {
            return true;
        }
    }
    return false;
}

void failure_events_assume(Spec *spec)
{
    const ShortText grace = format_ms(spec->control.node_monitor_grace_ms);
    if (has_event(spec, TIMED_KILL_NODES)) {
        spec_assume(
            spec,
            "A killed node is a machine that the cloud has terminated. Its pods get traffic for another %s "
            "(control.node_monitor_grace_period), the cloud deletes the Node 5s after that, and %s.",
            grace.text,
            spec->cluster.autoscaler == NODE_AUTOSCALER_KARPENTER
                ? "Karpenter then evicts the pods that it may; the others are deleted 50s later"
                : "its pods are deleted 50s later");
    }
    if (has_event(spec, TIMED_INTERRUPT_NODES)) {
        spec_assume(spec,
                    "An interruption gives two minutes' notice, as on AWS, and something drains the node at "
                    "once: Karpenter's interruption queue, or a termination handler.");
    }
    if (has_event(spec, TIMED_ZONE_OUTAGE)) {
        spec_assume(
            spec,
            "In a zone outage nobody deletes or replaces that zone's nodes, and new ones go straight to "
            "other zones. Its pods get traffic for another %s (control.node_monitor_grace_period), and "
            "are evicted when their toleration runs out, by default after 5m more.",
            grace.text);
    }
}

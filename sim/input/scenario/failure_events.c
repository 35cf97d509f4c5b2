#include "sim/input/scenario/failure_events.h"

#include "sim/input/document/suggest.h"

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
    }
}

#include "sim/spec/spec.h"

#include <math.h>

#include <stdlib.h>
#include <string.h>

#include "sim/spec/gaps.h"

typedef struct {
    void *thing;
    GDestroyNotify release;
} Owned;

static void owned_clear(void *element)
{
    const Owned *owned = element;
    owned->release(owned->thing);
}

Spec *spec_new(void)
{
    Spec *spec = g_new0(Spec, 1);
    spec->assumptions = g_ptr_array_new_with_free_func(g_free);
    spec->not_modelled = g_array_new(FALSE, FALSE, sizeof(Unmodelled));
    spec->weights = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    spec->steady_tables = steady_tables_new();
    spec->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    g_array_set_clear_func(spec->owned, owned_clear);
    return spec;
}

void spec_free(Spec *spec)
{
    g_ptr_array_unref(spec->assumptions);
    g_array_unref(spec->not_modelled);
    g_hash_table_unref(spec->weights);
    steady_tables_unref(spec->steady_tables);
    g_array_unref(spec->owned);
    g_free(spec);
}

static int compare_name(const void *name, const void *workload)
{
    return strcmp(name, ((const WorkloadSpec *)workload)->name);
}

const WorkloadSpec *spec_workload_named(const Spec *spec, const char *name)
{
    return bsearch(name, spec->workloads, spec->workload_count, sizeof *spec->workloads, compare_name);
}

void *spec_own(Spec *spec, void *thing, GDestroyNotify release)
{
    if (thing) {
        const Owned owned = {thing, release};
        g_array_append_val(spec->owned, owned);
    }
    return thing;
}

const char *spec_printf(Spec *spec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return spec_own(spec, text, g_free);
}

void spec_assume(Spec *spec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(spec->assumptions, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void spec_not_modelled(Spec *spec, const char *workload, const char *what, const char *consequence)
{
    for (guint i = 0; i < spec->not_modelled->len; i++) {
        const Unmodelled *listed = &g_array_index(spec->not_modelled, Unmodelled, i);
        if (g_str_equal(listed->workload, workload) && g_str_equal(listed->what, what)) {
            return;
        }
    }
    const Unmodelled gap = {spec_printf(spec, "%s", workload), spec_printf(spec, "%s", what),
                            spec_printf(spec, "%s", consequence)};
    g_array_append_val(spec->not_modelled, gap);
}

void spec_assume_weighted(Spec *spec, AssumptionWeight weight, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *assumption = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(spec->assumptions, assumption);
    spec_weigh(spec, assumption, weight);
}

void spec_weigh(Spec *spec, const char *assumption, AssumptionWeight weight)
{
    if (weight != ASSUMPTION_ORDINARY) {
        g_hash_table_insert(spec->weights, g_strdup(assumption), GINT_TO_POINTER(weight));
    }
}

AssumptionWeight spec_weight_of(const Spec *spec, const char *assumption)
{
    return (AssumptionWeight)GPOINTER_TO_INT(g_hash_table_lookup(spec->weights, assumption));
}

bool spec_top_bound_covers(const Spec *spec, const WorkloadSpec *workload, StatKind kind)
{
    const bool hidden =
        workload_is_internal(workload) && (!workload_is_queue(workload) || stat_is_latency(kind));
    return spec->expect.has[kind] && !hidden && !gaps_set_aside(spec, workload) &&
           (spec->workload_count == 1 || !workload->expect.has[kind]);
}

double spec_limit_for(const Spec *spec, const WorkloadSpec *workload, StatKind kind)
{
    return fmin(workload->expect.has[kind] ? workload->expect.limit[kind] : NAN,
                spec_top_bound_covers(spec, workload, kind) ? spec->expect.limit[kind] : NAN);
}

const WorkloadSpec *spec_picked_among_several(const Spec *spec)
{
    return spec->picked && spec->workload_count > 1 ? spec_workload_named(spec, spec->picked) : NULL;
}

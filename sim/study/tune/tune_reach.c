#include "sim/study/tune/tune_reach.h"

#include <string.h>

#include "sim/record/blame.h"
#include "sim/spec/services.h"

static bool shares_room(const Spec *spec)
{
    bool shares = spec->cluster.present;
    for (size_t i = 0; i < spec->namespace_count; i++) {
        shares = shares || spec->namespaces[i].quota_count > 0;
    }
    return shares;
}

/* Whether calls join them, in either direction: a callee slows its callers, and they set its load. */
static bool are_joined(const Spec *spec, const WorkloadSpec *one, const WorkloadSpec *other)
{
    g_autofree bool *joined = g_new0(bool, service_count(spec));
    joined[one - spec->workloads] = true;
    for (bool grew = spec_has_calls(spec); grew;) {
        grew = false;
        for (size_t i = 0; i < spec->workload_count; i++) {
            const ServerModel *model = service_model(spec, i);
            for (size_t k = 0; k < model->call_count; k++) {
                if (joined[i] != joined[model->calls[k].callee]) {
                    grew = joined[i] = joined[model->calls[k].callee] = true;
                }
            }
        }
    }
    return joined[other - spec->workloads];
}

static bool is_reached(const Spec *spec, const GPtrArray *axes, const WorkloadSpec *workload)
{
    for (guint i = 0; i < axes->len; i++) {
        const char *path = ((const Axis *)axes->pdata[i])->path;
        g_autofree char *name = g_strndup(path, strcspn(path, ":"));
        const WorkloadSpec *named = spec_workload_named(spec, name);
        if (!named || are_joined(spec, named, workload)) {
            return true;
        }
    }
    return shares_room(spec);
}

bool reach_is_limited(const Spec *spec, const GPtrArray *axes)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (!is_reached(spec, axes, &spec->workloads[i])) {
            return true;
        }
    }
    return false;
}

static bool misses_a_total(const Result *run)
{
    for (guint i = 0; i < run->expectations->len; i++) {
        const Expectation *bound = &g_array_index(run->expectations, Expectation, i);
        if (!bound->met && !bound->judged) {
            return true;
        }
    }
    return false;
}

GPtrArray *reach_only_misses(const GPtrArray *runs, const GPtrArray *axes)
{
    const Spec *spec = ((const Result *)runs->pdata[0])->spec;
    GPtrArray *names = g_ptr_array_new();
    for (size_t w = 0; w < spec->workload_count; w++) {
        bool misses = false, total = false;
        for (guint r = 0; r < runs->len; r++) {
            const Result *run = runs->pdata[r];
            misses = misses || blame_workload_misses(run, &run->workloads[w]);
            total = total || misses_a_total(run);
        }
        if (total || (misses && is_reached(spec, axes, &spec->workloads[w]))) {
            g_ptr_array_set_size(names, 0);
            break;
        }
        if (misses) {
            g_ptr_array_add(names, (char *)spec->workloads[w].name);
        }
    }
    return names;
}

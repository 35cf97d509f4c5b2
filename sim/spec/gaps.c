#include "sim/spec/gaps.h"

#include <string.h>

#include "sim/spec/services.h"

static const Unmodelled *gap_at(const GArray *gaps, guint index)
{
    return &g_array_index(gaps, Unmodelled, index);
}

bool gap_has_name(const Unmodelled *gap, const char *name)
{
    g_autofree char *qualified = g_strconcat(gap->workload, ":", gap->what, NULL);
    return g_str_equal(name, gap->what) || g_str_equal(name, qualified);
}

static void take_from_versions(Spec *spec)
{
    for (size_t i = 0; i < spec->event_count; i++) {
        const Spec *version = spec->events[i].at_ms <= spec->duration_ms ? spec->events[i].version : NULL;
        for (guint g = 0; version && g < version->not_modelled->len; g++) {
            const Unmodelled *gap = gap_at(version->not_modelled, g);
            spec_not_modelled(spec, gap->workload, gap->what, gap->consequence);
        }
    }
}

static void accept(Spec *spec, const char *name)
{
    for (guint i = 0; i < spec->not_modelled->len;) {
        const Unmodelled *gap = gap_at(spec->not_modelled, i);
        if (gap_has_name(gap, name)) {
            spec_assume_weighted(spec, ASSUMPTION_OMISSION,
                                 "%s: not modelled, and accepted with --ignore: %s (%s).", gap->workload,
                                 gap->what, gap->consequence);
            g_array_remove_index(spec->not_modelled, i);
        } else {
            i++;
        }
    }
}

static const bool *find_withheld(Spec *spec)
{
    bool *withheld = spec_alloc(spec, bool, service_count(spec));
    for (guint i = 0; i < spec->not_modelled->len; i++) {
        const WorkloadSpec *workload = spec_workload_named(spec, gap_at(spec->not_modelled, i)->workload);
        if (workload) {
            withheld[workload - spec->workloads] = true;
        }
    }
    for (size_t i = spec_has_calls(spec) ? service_count(spec) : 0; i-- > 0;) {
        const size_t caller = spec->call_order[i];
        const ServerModel *model = service_model(spec, caller);
        for (size_t k = 0; k < model->call_count; k++) {
            withheld[caller] = withheld[caller] || withheld[model->calls[k].callee];
        }
    }
    return withheld;
}

void gaps_settle(Spec *spec, char *const *accepted, bool only_modelled)
{
    take_from_versions(spec);
    for (; accepted && *accepted; accepted++) {
        accept(spec, *accepted);
    }
    if (spec->not_modelled->len == 0) {
        return;
    }
    spec->withheld = find_withheld(spec);
    for (size_t i = 0; i < spec->workload_count && !spec->withheld_set_aside; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const bool asked = spec->picked ? g_str_equal(spec->picked, workload->name)
                                        : only_modelled && workload_is_autoscaled(workload);
        spec->withheld_set_aside = asked && gaps_allow_answer(spec, workload);
    }
}

bool gaps_withhold_verdict(const Spec *spec)
{
    if (!spec->withheld_set_aside) {
        return spec->withheld != NULL;
    }
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        if (spec->expect.has[kind] && !expect_is_per_workload(kind)) { /* a total counts every workload */
            return true;
        }
    }
    return false;
}

bool gaps_allow_answer(const Spec *spec, const WorkloadSpec *workload)
{
    for (size_t i = 0; spec->withheld && workload_is_internal(workload) && i < spec->workload_count; i++) {
        if (spec->withheld[i] && service_reaches(spec, i, (size_t)(workload - spec->workloads))) {
            return false;
        }
    }
    return !gaps_withhold(spec, workload);
}

bool gaps_name_workload(const Spec *spec, const char *name)
{
    for (guint i = 0; i < spec->not_modelled->len; i++) {
        if (g_strcmp0(gap_at(spec->not_modelled, i)->workload, name) == 0) {
            return true;
        }
    }
    return false;
}

bool gaps_hide_workload(const Spec *spec)
{
    for (guint i = 0; i < spec->not_modelled->len; i++) {
        if (!spec_workload_named(spec, gap_at(spec->not_modelled, i)->workload)) {
            return true;
        }
    }
    return false;
}

GArray *gap_set_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Unmodelled));
}

static int compare_gaps(const void *first, const void *second)
{
    const Unmodelled *a = first, *b = second;
    int order = strcmp(a->workload, b->workload);
    order = order ? order : strcmp(a->what, b->what);
    return order ? order : strcmp(a->consequence, b->consequence);
}

void gap_set_add(GArray *set, const Unmodelled *gap)
{
    if (!g_array_binary_search(set, gap, compare_gaps, NULL)) {
        const Unmodelled kept = {g_intern_string(gap->workload), g_intern_string(gap->what),
                                 g_intern_string(gap->consequence)};
        guint place = set->len;
        while (place > 0 && compare_gaps(gap_at(set, place - 1), gap) > 0) {
            place--;
        }
        g_array_insert_val(set, place, kept);
    }
}

void gap_set_add_all(GArray *set, const GArray *gaps)
{
    for (guint i = 0; i < gaps->len; i++) {
        gap_set_add(set, gap_at(gaps, i));
    }
}

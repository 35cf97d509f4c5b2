#include "sim/study/tune/tune_excerpt.h"

Excerpt *excerpt_of_beginning(TimeMs duration_ms)
{
    Excerpt *excerpt = g_new(Excerpt, 1);
    *excerpt = (Excerpt){.duration_ms = duration_ms, .cpu_factor = 1};
    return excerpt;
}

Excerpt *excerpt_new(TimeMs from_ms, TimeMs duration_ms)
{
    Excerpt *excerpt = excerpt_of_beginning(duration_ms);
    excerpt->from_ms = from_ms;
    excerpt->loads = g_ptr_array_new_with_free_func((GDestroyNotify)curve_unref);
    excerpt->events = g_array_new(FALSE, FALSE, sizeof(TimedEvent));
    return excerpt;
}

void excerpt_free(Excerpt *excerpt)
{
    g_clear_pointer(&excerpt->loads, g_ptr_array_unref);
    g_clear_pointer(&excerpt->events, g_array_unref);
    g_free(excerpt);
}

bool tune_covers(const Spec *spec, const WorkloadSpec *workload)
{
    return !spec->picked || g_str_equal(spec->picked, workload->name);
}

static const Spec *version_at(const Spec *spec, TimeMs at_ms)
{
    const Spec *version = spec;
    for (size_t i = 0; i < spec->event_count && spec->events[i].at_ms <= at_ms; i++) {
        version = spec->events[i].kind == TIMED_SET ? spec->events[i].version : version;
    }
    return version;
}

/* It owns only its array of workloads. */
static Spec *shallow_copy(const Spec *source)
{
    Spec *copy = spec_new();
    const Spec empty = *copy;
    *copy = *source;
    copy->owned = empty.owned;
    copy->assumptions = empty.assumptions;
    copy->weights = empty.weights;
    g_array_unref(empty.not_modelled);
    g_array_ref(copy->not_modelled);
    steady_tables_unref(empty.steady_tables);
    copy->workloads = spec_own(
        copy, g_memdup2(source->workloads, source->workload_count * sizeof *source->workloads), g_free);
    return copy;
}

static void scale_totals(Expect *expect, double share)
{
    expect->limit[STAT_COST] *= share;
    expect->limit[STAT_SCALE_EVENTS] *= share;
}

Spec *excerpt_apply(const Excerpt *excerpt, const Spec *whole)
{
    Spec *part = shallow_copy(excerpt->loads ? version_at(whole, excerpt->from_ms) : whole);
    const double share = (double)excerpt->duration_ms / (double)whole->duration_ms;
    part->steady_tables = steady_tables_ref(whole->steady_tables);
    part->withheld = whole->withheld;
    part->withheld_set_aside = whole->withheld_set_aside;
    part->duration_ms = excerpt->duration_ms;
    part->starts_at_unix_s = whole->starts_at_unix_s + excerpt->from_ms / SECOND_MS;
    scale_totals(&part->expect, share);
    for (size_t i = 0; i < part->workload_count; i++) {
        WorkloadSpec *workload = &part->workloads[i];
        scale_totals(&workload->expect, share);
        if (excerpt->loads) {
            workload->app.start = START_SETTLED;
            workload->app.model.load = excerpt->loads->pdata[i];
            workload->app.model.load_scale = whole->workloads[i].app.model.load_scale;
            workload->app.model.cpu_per_request.mean_s *=
                tune_covers(whole, workload) ? excerpt->cpu_factor : 1;
        }
    }
    if (excerpt->loads) {
        part->events = (TimedEvent *)(void *)excerpt->events->data;
        part->event_count = excerpt->events->len;
    }
    return part;
}

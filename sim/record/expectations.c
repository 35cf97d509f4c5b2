/* Holds a run to its `expect` tables. A bound on service or replicas is checked for each workload that it
 * covers, and any other at the top for their total. Until it is judged, a latency is INFINITY if there were
 * requests and none was served. */
#include "sim/record/recorders.h"
#include "sim/spec/gaps.h"

static Expectation bound_of(const Expect *expect, StatKind kind, const char *workload, TimeMs window_ms)
{
    return (Expectation){
        .kind = kind,
        .workload = workload,
        .limit = expect->limit[kind],
        .value = NAN,
        .met = true,
        .window_s = window_ms > 0 && expect_is_about_requests(kind) ? time_to_s(window_ms) : NAN,
        .window_start_s = NAN,
    };
}

static void add_check(Result *result, size_t workload, size_t expectation)
{
    Check check = {g_array_index(result->expectations, Expectation, expectation), workload, expectation};
    check.outcome.judged = result->workload_count > 1 ? result->workloads[workload].name : NULL;
    g_array_append_val(result->checks, check);
}

/* A callee's service is judged through its callers, but its replicas are its own. */
static bool top_bound_covers(const Spec *spec, const WorkloadSpec *workload, StatKind kind)
{
    if (kind == STAT_REPLICAS) {
        return spec->expect.has[kind] && !gaps_set_aside(spec, workload) &&
               (spec->workload_count == 1 || !workload->expect.has[kind]);
    }
    return expect_is_about_service(kind) && spec_top_bound_covers(spec, workload, kind);
}

static size_t count_covered(const Spec *spec, StatKind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        count += top_bound_covers(spec, &spec->workloads[i], kind);
    }
    return count;
}

static bool is_in_force(const Spec *spec, StatKind kind)
{
    return spec->expect.has[kind] && (!expect_is_per_workload(kind) || count_covered(spec, kind) > 0);
}

static TimeMs own_window_ms(const Spec *spec, const WorkloadSpec *workload)
{
    return workload->expect.window_ms > 0 ? workload->expect.window_ms : spec->expect.window_ms;
}

static void list_workload(Result *result, size_t index, size_t top_count)
{
    const Spec *spec = result->spec;
    const WorkloadSpec *workload = &spec->workloads[index];
    for (size_t i = 0; i < top_count; i++) {
        const StatKind kind = g_array_index(result->expectations, Expectation, i).kind;
        if (top_bound_covers(spec, workload, kind)) {
            add_check(result, index, i);
        }
    }
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        if (workload->expect.has[kind] && !gaps_set_aside(spec, workload)) {
            const Expectation own =
                bound_of(&workload->expect, kind, workload->name, own_window_ms(spec, workload));
            g_array_append_val(result->expectations, own);
            add_check(result, index, result->expectations->len - 1);
        }
    }
}

void expectations_list(Result *result)
{
    const Spec *spec = result->spec;
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        if (is_in_force(spec, kind)) {
            Expectation top = bound_of(&spec->expect, kind, NULL, spec->expect.window_ms);
            top.among_several = count_covered(spec, kind) > 1;
            g_array_append_val(result->expectations, top);
        }
    }
    const size_t top_count = result->expectations->len;
    for (size_t i = 0; i < spec->workload_count; i++) {
        list_workload(result, i, top_count);
    }
}

static double value_of_run(StatKind kind, const Result *result, const WorkloadResult *of)
{
    const bool unserved = of->served == 0 && of->requests > 0;
    const double values[BOUNDED_STATS] = {
        [STAT_P50] = unserved ? INFINITY : of->latency.p50_s,
        [STAT_P95] = unserved ? INFINITY : of->latency.p95_s,
        [STAT_P99] = unserved ? INFINITY : of->latency.p99_s,
        [STAT_FAILED] = of->requests > 0 ? of->failed / of->requests : NAN,
        [STAT_BACKLOG] = of->backlog_max,
        [STAT_SCALE_EVENTS] = (double)(of->scale_ups + of->scale_downs),
        [STAT_COST] = of->cost,
        [STAT_REPLICAS] = of->replicas_max,
        [STAT_NODES] = result->nodes_max,
    };
    return values[kind];
}

static WorkloadResult totals_of(const Result *result)
{
    WorkloadResult all = {.cost = result->cost};
    for (size_t i = 0; i < result->workload_count; i++) {
        all.scale_ups += result->workloads[i].scale_ups;
        all.scale_downs += result->workloads[i].scale_downs;
    }
    return all;
}

static void judge(Expectation *bound, const Result *result, const WorkloadResult *of, bool needs_requests)
{
    /* What breaks a bound over the whole run breaks it in some window, even if each had too few requests to
     * be judged. */
    const double whole = value_of_run(bound->kind, result, of);
    if (isnan(bound->value) || (whole > bound->limit && bound->value <= bound->limit)) {
        bound->value = whole;
        bound->window_s = bound->window_start_s = NAN;
    }
    bound->idle = needs_requests && of->requests == 0;
    bound->met = !bound->idle && !(bound->value > bound->limit);
    if (bound->idle || isinf(bound->value)) {
        bound->value = NAN;
    }
}

static void withhold(Expectation *bound)
{
    bound->unknown = true;
    bound->met = bound->idle = false;
}

/* A miss without a figure is the worst, and a bound that is met without one says least. */
static double badness(const Expectation *bound)
{
    if (isnan(bound->value)) {
        return bound->met ? -INFINITY : INFINITY;
    }
    return bound->value;
}

/* A miss outweighs what is unknown, and that outweighs what is met. */
static bool is_worse(const Expectation *bound, const Expectation *than)
{
    if (bound->unknown != than->unknown) {
        return bound->unknown ? than->met : !bound->met;
    }
    return badness(bound) > badness(than);
}

/* A total counts every workload, and a bound on each would also cover one that is not simulated. */
static bool covers_gap(const Spec *spec, const Expectation *top)
{
    if (!expect_is_per_workload(top->kind)) {
        return spec->withheld != NULL;
    }
    return top->met && !spec->withheld_set_aside && gaps_hide_workload(spec);
}

void expectations_judge(Result *result)
{
    const Spec *spec = result->spec;
    const WorkloadResult totals = totals_of(result);
    for (guint i = 0; i < result->expectations->len; i++) {
        Expectation *row = &g_array_index(result->expectations, Expectation, i);
        if (!row->workload && !expect_is_per_workload(row->kind)) {
            judge(row, result, &totals, false);
        } else if (!row->workload) { /* there is no total, so any check with a figure is worse */
            row->value = row->window_s = row->window_start_s = NAN;
        }
    }
    for (guint i = 0; i < result->checks->len; i++) {
        Check *check = &g_array_index(result->checks, Check, i);
        Expectation *row = &g_array_index(result->expectations, Expectation, check->expectation);
        const Expect *own = &result->spec->workloads[check->workload].expect;
        judge(&check->outcome, result, &result->workloads[check->workload],
              row->workload && own->needs_requests[row->kind]);
        if (gaps_withhold(spec, &spec->workloads[check->workload])) {
            withhold(&check->outcome);
        }
        if (row->workload || is_worse(&check->outcome, row)) {
            *row = check->outcome;
        }
    }
    result->meets = !gaps_withhold_verdict(spec);
    for (guint i = 0; i < result->expectations->len; i++) {
        Expectation *row = &g_array_index(result->expectations, Expectation, i);
        if (!row->workload && covers_gap(spec, row)) {
            withhold(row);
        }
        result->meets = result->meets && row->met;
    }
}

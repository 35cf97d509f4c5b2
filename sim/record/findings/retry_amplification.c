/* Retries on several hops of one path multiply: each try of a request makes all the tries of its calls. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"
#include "sim/spec/services.h"

#define AMPLIFIED 1.5 /* tries for each call that the load needs */

typedef struct {
    IntervalStats intervals;
    double tries, needed;
} Amplification;

typedef struct {
    Amplification *entries; /* NULL until there is any */
} Amplifications;

static void note(void *state, const Interval *minute)
{
    Amplifications *all = state;
    const size_t count = minute->now->spec->app.model.call_count;
    for (size_t i = 0; i < count; i++) {
        const CallStats *call = &minute->calls[i];
        const double needed = call->first_tries;
        if (needed >= 1 && call->totals.tries > AMPLIFIED * needed && call->totals.failed >= SOME_REQUESTS) {
            all->entries = all->entries ? all->entries : g_new0(Amplification, count);
            interval_stats_add_minute(&all->entries[i].intervals, minute);
            all->entries[i].tries += call->totals.tries;
            all->entries[i].needed += needed;
        }
    }
}

/* The path to a service on which one request can be tried most often. */
typedef struct {
    double tries; /* 0 if no path with retries leads there */
    int hops;     /* that retry */
} Stack;

static Stack stack_with(Stack stack, int32_t retries)
{
    return (Stack){fmax(stack.tries, 1) * (1 + retries), stack.hops + (retries > 0)};
}

static Stack higher(Stack one, Stack other)
{
    return other.tries > one.tries ? other : one;
}

static bool clients_retry(const WorkloadSpec *workload)
{
    return !workload_is_internal(workload) && workload->app.model.retries > 0;
}

/* Nobody waits for a message in a queue, so its failure is not retried from above. */
static Stack stack_above(const Spec *spec, size_t workload)
{
    g_autofree Stack *stacks = g_new0(Stack, service_count(spec));
    for (size_t i = 0; i < service_count(spec); i++) {
        const size_t caller = spec->call_order[i];
        const ServerModel *model = service_model(spec, caller);
        if (caller < spec->workload_count && clients_retry(&spec->workloads[caller])) {
            stacks[caller] = higher(stacks[caller], stack_with((Stack){0}, model->retries));
        }
        for (size_t k = 0; k < model->call_count; k++) {
            const CallModel *call = &model->calls[k];
            if (service_model(spec, call->callee)->kind != SERVER_QUEUE) {
                stacks[call->callee] =
                    higher(stacks[call->callee], stack_with(stacks[caller], call->retries));
            }
        }
    }
    return stacks[workload];
}

static void stop_retries_above(Report *report, size_t workload)
{
    const Spec *spec = report->spec;
    g_autofree bool *leads_here = g_new0(bool, service_count(spec));
    leads_here[workload] = true;
    for (size_t i = service_count(spec); i-- > 0;) {
        const size_t caller = spec->call_order[i];
        const ServerModel *model = service_model(spec, caller);
        for (size_t k = 0; k < model->call_count; k++) {
            const CallModel *call = &model->calls[k];
            if (leads_here[call->callee] && service_model(spec, call->callee)->kind != SERVER_QUEUE) {
                leads_here[caller] = true;
                if (call->retries > 0) {
                    report_set_in_call(report, &spec->workloads[caller], k, "retries", 0);
                }
            }
        }
        if (leads_here[caller] && clients_retry(&spec->workloads[caller])) {
            Report theirs = *report;
            theirs.workload = &spec->workloads[caller];
            report_set(&theirs, "app.retries=0");
        }
    }
}

static void report_entry(Report *report, size_t entry, Stack stack, const Amplification *measured)
{
    const size_t callee = report->workload->app.model.calls[entry].callee;
    const char *name = service_name(report->spec, callee);
    const size_t workload = (size_t)(report->workload - report->spec->workloads);
    if (measured && measured->intervals.total_s >= LASTING_S) {
        const IntervalStats *intervals = &measured->intervals;
        report_raise(report, CODE_RETRY_AMPLIFICATION, LEVEL_WARNING,
                     "For %s, first at %s, %s got %s tries for each call that the load needed. Retries on %d "
                     "hops multiply, up to %s tries.",
                     format_duration(intervals->total_s).text, format_time(intervals->periods.first_s).text,
                     name, format_number(measured->tries / measured->needed).text, stack.hops,
                     format_number(stack.tries).text);
        report_measured(report, &intervals->periods, measured->tries - measured->needed, 0);
    } else {
        report_raise(report, CODE_RETRY_AMPLIFICATION, LEVEL_INFO,
                     "Retries on %d hops multiply: when %s fails, it can get %s tries for each call that the "
                     "load needs.",
                     stack.hops, name, format_number(stack.tries).text);
        report_latest(report)->kind.follows = 0;
    }
    report_callee(report, callee);
    report_fix(report, "Retry on one hop only, the one next to %s.", name);
    stop_retries_above(report, workload);
    report_fix(report, "Do not retry on the way to %s.", name);
    stop_retries_above(report, workload);
    report_set_in_call(report, report->workload, entry, "retries", 0);
    report_fix(report, "A retry budget in the client or the mesh also bounds them.");
}

static void report_amplification(const void *state, Report *report)
{
    const Amplifications *all = state;
    const ServerModel *model = &report->workload->app.model;
    for (size_t i = 0; i < model->call_count; i++) {
        const CallModel *call = &model->calls[i];
        if (call->retries == 0 || service_model(report->spec, call->callee)->kind == SERVER_QUEUE) {
            continue;
        }
        const Stack above = stack_above(report->spec, (size_t)(report->workload - report->spec->workloads));
        if (above.hops > 0) {
            report_entry(report, i, stack_with(above, call->retries), all->entries ? &all->entries[i] : NULL);
        }
    }
}

static void clear(void *state)
{
    g_free(((Amplifications *)state)->entries);
}

const Detector DETECT_RETRY_AMPLIFICATION = {.state_size = sizeof(Amplifications),
                                             .minute_passed = note,
                                             .report = report_amplification,
                                             .clear = clear};

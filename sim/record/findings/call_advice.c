#include "sim/record/findings/call_advice.h"

#include "sim/spec/services.h"

/* An entry of `caller`'s calls or, with `call` NULL, the workload's own load. */
typedef struct {
    const WorkloadSpec *caller;
    const CallModel *call;
    CallerPolicy policy;
} Sender;

static const Spec *version_at(const Spec *spec, double at_s)
{
    const Spec *version = spec;
    for (size_t i = 0; i < spec->event_count && time_to_s(spec->events[i].at_ms) < at_s; i++) {
        version = spec->events[i].kind == TIMED_SET ? spec->events[i].version : version;
    }
    return version;
}

/* A message that is put in a queue has the queue's timeout and retries. */
static GArray *senders_of(const Report *report, double at_s)
{
    const Spec *spec = version_at(report->spec, at_s);
    const size_t index = (size_t)(report->workload - report->spec->workloads);
    const WorkloadSpec *workload = &spec->workloads[index];
    const bool by_calls = workload->app.is_called && !workload_is_queue(workload);
    GArray *senders = g_array_new(FALSE, FALSE, sizeof(Sender));
    if (!by_calls || !workload_is_internal(workload)) {
        const Sender own = {workload, NULL, {workload->app.model.timeout_s, workload->app.model.retries}};
        g_array_append_val(senders, own);
    }
    for (size_t i = 0; by_calls && i < spec->workload_count; i++) {
        const ServerModel *model = service_model(spec, i);
        for (size_t k = 0; k < model->call_count; k++) {
            const CallModel *call = &model->calls[k];
            if (call->callee == index) {
                const Sender sender = {&spec->workloads[i], call, {call->timeout_s, call->retries}};
                g_array_append_val(senders, sender);
            }
        }
    }
    return senders;
}

CallerPolicy report_callers(const Report *report, double at_s)
{
    g_autoptr(GArray) senders = senders_of(report, at_s);
    CallerPolicy all = {INFINITY, 0};
    for (guint i = 0; i < senders->len; i++) {
        const CallerPolicy *policy = &g_array_index(senders, Sender, i).policy;
        all = (CallerPolicy){fmin(all.timeout_s, policy->timeout_s), MAX(all.retries, policy->retries)};
    }
    return all;
}

void report_set_in_call(Report *report, const WorkloadSpec *caller, size_t entry, const char *key,
                        double value)
{
    Report theirs = *report;
    theirs.workload = caller;
    report_set(&theirs, "app.calls[%zu].%s=%.0f", entry, key, value);
}

static void set_for(Report *report, const Sender *sender, const char *key, double value)
{
    if (sender->call) {
        report_set_in_call(report, sender->caller, (size_t)(sender->call - sender->caller->app.model.calls),
                           key, value);
    } else {
        report_set(report, "app.%s=%.0f", key, value);
    }
}

void report_raise_timeout(Report *report, double timeout_s)
{
    g_autoptr(GArray) senders = senders_of(report, fmax(report_latest(report)->start_s, 0));
    for (guint i = 0; i < senders->len; i++) {
        const Sender *sender = &g_array_index(senders, Sender, i);
        if (sender->policy.timeout_s < timeout_s) {
            set_for(report, sender, "timeout", timeout_s);
        }
    }
}

void report_set_retries(Report *report, int32_t retries)
{
    g_autoptr(GArray) senders = senders_of(report, fmax(report_latest(report)->start_s, 0));
    for (guint i = 0; i < senders->len; i++) {
        const Sender *sender = &g_array_index(senders, Sender, i);
        if (sender->policy.retries != retries) {
            set_for(report, sender, "retries", retries);
        }
    }
}

void report_callee(Report *report, size_t service)
{
    report_latest(report)->callee = g_strdup(service_name(report->spec, service));
}

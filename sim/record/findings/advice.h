/* How a detector writes a finding: report_raise, then report_fix, then any settings that carry the fix out.
 * Fixes are worded for an HPA, and come out in the terms of the workload's own scaler. */
#pragma once

#include "sim/engine/observer.h"
#include "sim/record/result.h"
#include "sim/spec/format.h"

enum {
    QUICK_PERIOD_S = 2, /* of the probes that fixes suggest */
};

/* What a detector may know of the workload that it reports on. */
typedef struct {
    const Spec *spec;
    const WorkloadSpec *workload; /* as at time 0 */
    const Result *result;         /* NULL under `check` */
    const WorkloadResult *run;    /* its part of that */
    bool lacked_pods;             /* at some time, by more than the pods that failed a probe */
    GPtrArray *findings;
    guint first; /* this workload's begin here */
} Report;

void report_raise(Report *report, const char *code, FindingLevel level, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* These add to the finding raised last. A setting is "PATH=VALUE", without the workload. */
void report_more(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_fix(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_set(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a field of one container, such as "readinessProbe.periodSeconds=2". */
void report_set_in_container(Report *report, size_t container, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* `field` is "requests" or "limits", `scope` a container or WHOLE_POD, and `amount` as in `Resources`. */
void report_set_resource(Report *report, size_t scope, const char *field, ResourceKind kind, int64_t amount);

/* Makes the finding raised last one of the whole input, which explains nothing of this workload. Only for the
 * workload's first finding. */
void report_on_all(Report *report);

/* For what an overload brings with it: the finding raised last is a symptom if the workload lacked pods. */
void report_follows_overload(Report *report);

/* The finding raised last is about so many of the failed requests, and is minor if those are few. */
void report_accounts_for(Report *report, double failed);

/* Brings the pod's request up to `amount`, and with it a limit that would be below. */
void report_raise_request(Report *report, const PodTemplate *pod, ResourceKind kind, int64_t amount);

/* Keeps at least this many pods, by whatever sets their number. */
void report_keep_pods(Report *report, int32_t pods);

/* A new target for one metric, in the metric's own unit. */
void report_set_target(Report *report, const HpaSpec *hpa, size_t metric, int64_t target);

/* For a fix under `hpa.behavior`: says so if the HPA has none yet, since adding one changes more. */
void report_note_behavior(Report *report, const HpaSpec *hpa);

/* Whether a detector earlier in the table has raised this for the workload. */
bool report_has(const Report *report, const char *code);
bool report_has_any(const Report *report, const char *const *codes); /* which end with NULL */

/* Whether a warning or an error says why there were too few pods for the load. */
bool report_explains_overload(const Report *report);

/* Whether a warning is about what an overload brought with it. */
bool report_has_symptoms(const Report *report);

/* Whether `retry-storm` or `abandoned-work` was raised. */
bool report_has_wasted_work(const Report *report);

/* The most pods, or nodes, that one of the scenario's events takes from the workload. */
int32_t report_most_killed(const Report *report, TimedKind kind);

/* A time that next to no request outlasts, without its wait in line. */
double slowest_request_s(const WorkloadSpec *workload);

/* Whether a probe keeps requests from a pod until it listens. */
bool has_start_gate(const WorkloadSpec *workload);
void report_add_readiness_probe(Report *report);

/* The fix that moves the warm-up ahead of readiness. */
void report_warm_first(Report *report);

/* "container app", or "the pod" for WHOLE_POD. */
ShortText format_container(const PodTemplate *pod, size_t scope);

/* Of requests that were shared out over time, to two digits: "59,000 requests". */
ShortText format_some_requests(double count);

/* Ends the fix with its settings as flags, once all are in. */
void finding_close(Finding *finding);
void finding_free(void *element);

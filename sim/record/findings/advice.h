/* How a detector writes a finding: report_raise, what it measured, then each fix as report_fix and the
 * settings that carry it out. A fix changes what a user controls, never a fact about the app. */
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
    bool fix_is_void; /* the one being written needs a setting that the workload lacks */
} Report;

void report_raise(Report *report, FindingCode code, FindingLevel level, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* All that follow add to the finding raised last, which this is. */
Finding *report_latest(const Report *report);

void report_more(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* When it held, how much of it there was, and the failed requests that it accounts for. */
void report_measured(Report *report, const Periods *periods, double extent, double failed);

/* Begins another fix. They are tried in this order; one that gets no setting is advice, and always shown. */
void report_fix(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);
void report_fix_more(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A setting of the latest fix: "PATH=VALUE", without the workload. */
void report_set(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Raises a limit that workloads share. `unit` may be empty. */
void report_set_more(Report *report, const char *path, double today, double more, const char *unit);

/* These withdraw the fix if the workload's autoscaler has no such setting. The second takes a path under
 * `hpa.`. */
void report_set_autoscaler(Report *report, SettingKind kind, double value);
void report_set_in_hpa(Report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The workload's own; its `path` is NULL if it has none. */
AutoscalerSetting report_setting(const Report *report, SettingKind kind);

/* The same for a field of one container, such as "readinessProbe.periodSeconds=2". */
void report_set_in_container(Report *report, size_t container, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* `field` is "requests" or "limits", `scope` a container or WHOLE_POD, and `amount` as in `Resources`. */
void report_set_resource(Report *report, size_t scope, const char *field, ResourceKind kind, int64_t amount);

/* For what an overload brings with it: it is a symptom if the workload lacked pods or another finding says
 * why, and else a cause. */
void report_follows_overload(Report *report);

/* Brings the pod's request up to `amount`, and with it a limit that would be below. */
void report_raise_request(Report *report, const PodTemplate *pod, ResourceKind kind, int64_t amount);

/* Keeps at least this many pods, by whatever sets their number. */
void report_keep_pods(Report *report, int32_t pods);

/* A new target for one metric, in the metric's own unit. */
void report_set_target(Report *report, const HpaSpec *hpa, size_t metric, int64_t target);

/* One more metric, with a target for each pod. `source` is as in `app.metrics`. */
void report_add_metric(Report *report, const char *name, const char *source, double target);

/* For a fix under `hpa.behavior`: says so if the HPA has none yet, since adding one changes more. */
void report_note_behavior(Report *report, const HpaSpec *hpa);

/* The most pods, or nodes, that one of the scenario's events takes from the workload. */
int32_t report_most_killed(const Report *report, TimedKind kind);

/* A time that next to no request outlasts, without its wait in a queue. */
double slowest_request_s(const WorkloadSpec *workload);

/* Whether a probe keeps requests from a pod until it listens. */
bool has_start_gate(const WorkloadSpec *workload);
void report_add_readiness_probe(Report *report);

/* A fix that adds pods ahead of the load: `pods` as the minimum, or without an autoscaler as the replicas. */
void report_fix_by_reserve(Report *report, double pods);

/* "container app", or "the pod" for WHOLE_POD. */
ShortText format_container(const PodTemplate *pod, size_t scope);

/* Of requests that were shared out over time, to two digits: "59,000 requests". */
ShortText format_some_requests(double count);

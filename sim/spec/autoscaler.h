/* What the rest of hpasim may know of an autoscaler. Findings, `tune` and `explain` ask a descriptor, and
 * never which autoscaler it describes.
 *
 * A row of EACH_AUTOSCALER stands for NAME_AUTOSCALER in autoscalers/, NAME_INPUT in sim/input/ and
 * NAME_ADAPTER in sim/engine/autoscalers/. Inputs are read, and adapters settle and start, in this order. */
#pragma once

#include "sim/spec/app.h"

#define EACH_AUTOSCALER(ROW) ROW(VPA) ROW(HPA) ROW(KEDA) ROW(WAKE) ROW(KNATIVE) ROW(SCALED_JOB) ROW(SCRIPT)

typedef struct Spec Spec;
typedef struct WorkloadSpec WorkloadSpec;
typedef struct TuningRanges TuningRanges;

/* The settings that most autoscalers have in some form. */
typedef enum {
    SETTING_MIN_REPLICAS,
    SETTING_MAX_REPLICAS,
    SETTING_TARGET,            /* of its first metric, as it is written */
    SETTING_SCALE_DOWN_WINDOW, /* seconds for which it keeps pods that it no longer needs */
    SETTING_IDLE_TIME,         /* seconds without work before it goes to zero */
    SETTING_KINDS,
} SettingKind;

/* One of them in one workload. `--set PATH=VALUE` followed by `unit` leaves it as it is. */
typedef struct {
    const char *path; /* NULL if the workload has no such setting */
    double value;
    const char *unit; /* "s", "m" or NULL */
} AutoscalerSetting;

/* What an autoscaler that has no HPA aims for. */
typedef struct {
    Signal signal;    /* SIGNAL_RPS or SIGNAL_INFLIGHT */
    double per_pod;   /* NAN if it has no target that we know of */
    double tolerance; /* the share by which a pod can carry more than that */
} LoadTarget;

typedef struct {
    int32_t min, max;
} ReplicaBounds;

/* What a metric of a generated HPA measures, unless the scenario says otherwise. */
typedef struct {
    MetricSource source;
    const char *meaning; /* the same, in words */
    const char *doubt;   /* why that is probably wrong; or NULL */
    bool certain;        /* the scenario cannot say otherwise */
} PresumedMetric;

/* Any function may be NULL, but one that sets replicas has `bounds`. Each is called only for a workload whose
 * `range.by` is this autoscaler, or that has an HPA of its making. */
typedef struct {
    const char *name; /* as the subject of a sentence */
    bool activates;   /* it scales from zero, where the HPA that it generates is disabled */
    ReplicaBounds (*bounds)(const WorkloadSpec *workload);
    AutoscalerSetting (*setting)(const Spec *spec, const WorkloadSpec *workload, SettingKind kind);
    /* Whether every path under `hpa.` reaches the workload's HPA. */
    bool (*exposes_hpa)(const WorkloadSpec *workload);
    /* Only for a workload without an HPA. */
    LoadTarget (*load_target)(const WorkloadSpec *workload);
    PresumedMetric (*presumed_metric)(const WorkloadSpec *workload, size_t metric);
    /* What `tune` searches unless it is told. */
    void (*tuning_ranges)(TuningRanges *ranges);
} Autoscaler;

#define DECLARE_AUTOSCALER(name) extern const Autoscaler name##_AUTOSCALER;
EACH_AUTOSCALER(DECLARE_AUTOSCALER)

/* Its row in lower case, as JSON names it. For the caller to free. */
char *autoscaler_key(const Autoscaler *autoscaler);

/* Once its part of the workload is read. The first to be attached gives the workload its `range`. */
void autoscaler_attach(WorkloadSpec *workload, const Autoscaler *autoscaler);

/* These ask the autoscaler that manages the workload's replicas, if any. */
AutoscalerSetting autoscaler_setting(const Spec *spec, const WorkloadSpec *workload, SettingKind kind);
bool autoscaler_exposes_hpa(const WorkloadSpec *workload);
LoadTarget autoscaler_load_target(const WorkloadSpec *workload);

/* "PATH=VALUE", with another value. For the caller to free. */
char *autoscaler_setting_text(AutoscalerSetting setting, double value);

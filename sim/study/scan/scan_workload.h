/* What a scan found out about one workload. Plain data; a figure that does not exist is NAN. */
#pragma once

#include "sim/input/settings/patch.h"
#include "sim/record/finding.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"
#include "sim/study/runner.h"

/* Of the measured peak: what a request leaves on top of it. */
#define SCAN_MARGIN 0.15

typedef enum {
    SCAN_UNJUDGED, /* there is no model that can be trusted */
    SCAN_KEEP,
    SCAN_CHANGE,
} ScanVerdict;

/* A container's CPU and memory in one pod. NAN where it is not measured, or not set. */
typedef struct {
    const char *container;                    /* interned */
    double cpu_used_cores;                    /* the mean of all pods */
    double cpu_busiest_cores, cpu_peak_cores; /* in the busiest pod: the mean, and the highest five minutes */
    double cpu_requested_cores, cpu_limit_cores;
    double memory_peak_bytes, memory_requested_bytes, memory_limit_bytes;
} ScanUse;

typedef struct {
    char *name;                   /* among all that were scanned */
    char *kind;                   /* as it is written */
    char *namespace_name;         /* or NULL */
    Documents *documents;         /* it alone, without the fitted values; NULL if it cannot be simulated */
    ScanUse use;                  /* of the main container */
    GArray *sidecars;             /* of ScanUse: the others that keep running */
    double pod_memory_peak_bytes; /* with injected containers */
    Observed *observed;           /* or NULL */
    Fit *fit;                     /* or NULL */
    GPtrArray *findings;          /* of Finding, under today's settings; worst first */

    ScanVerdict verdict;
    char *why;        /* a sentence, unless the verdict is SCAN_CHANGE */
    Value *settings;  /* a map of paths to values; empty unless it is */
    Patch *patch;     /* likewise NULL */
    GPtrArray *notes; /* sentences that qualify the answer */

    /* Of a run of the whole period; NAN without one. Without a change both are today's. */
    double hourly_cost_today, hourly_cost_proposed;
    double p95_today_s, p95_proposed_s; /* NAN unless latency is calibrated */
} ScanWorkload;

typedef struct {
    InputOptions inputs; /* the release, and the gaps that are accepted */
    uint64_t seed;
    int threads; /* 0: one for each core */
    bool skip_drills;
    const char *chart;  /* or NULL */
    Progress *progress; /* or NULL */
} ScanPlan;

ScanWorkload *scan_workload_new(const char *name, const char *kind, const char *namespace_name);
void scan_workload_free(void *data);

/* Says why the workload has no verdict. Returns false. */
bool scan_withhold(ScanWorkload *workload, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef enum {
    RISK_NONE,
    RISK_CPU_OVER_REQUEST,
    RISK_CPU_NEAR_LIMIT,
    RISK_MEMORY_OVER_REQUEST, /* such pods are the first to be evicted */
    RISK_WARNING,             /* its worst finding */
    RISK_MEMORY_NEAR_LIMIT,
    RISK_ERROR,
} ScanRisk;

ScanRisk scan_memory_risk(const ScanUse *use);
ScanRisk scan_cpu_risk(const ScanUse *use);

/* The main container is the first. */
static inline const ScanUse *scan_use_at(const ScanWorkload *workload, size_t index)
{
    return index == 0 ? &workload->use : &g_array_index(workload->sidecars, ScanUse, index - 1);
}

/* Whether the busiest pod plainly uses more CPU than the mean one. */
bool scan_pods_are_uneven(const ScanWorkload *workload);

/* The worst of any container and of its findings. */
ScanRisk scan_risk(const ScanWorkload *workload);

/* What measurements say about a workload, and how well a simulation with those values repeats them. Plain
 * data; a figure that does not exist is NAN. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FIT_CPU_PER_REQUEST,    /* seconds */
    FIT_IDLE_CPU,           /* cores, in each pod */
    FIT_WAIT_PER_REQUEST,   /* seconds */
    FIT_STARTUP,            /* seconds */
    FIT_STARTUP_CPU,        /* cores, in a pod that starts */
    FIT_MEMORY_BASE,        /* bytes, in each pod */
    FIT_MEMORY_PER_REQUEST, /* bytes for each request in flight */
    FIT_KEYS,
} FitKey;

/* The key in a scenario's `apps`, such as "cpu_per_request" or "memory.base". */
const char *fit_key_name(FitKey key);

typedef struct {
    double value;     /* NAN: the data does not show it, and the scenario keeps what it had */
    double low, high; /* a 95% interval; NAN where the value is assumed */
} Estimate;

typedef enum {
    FIT_GOOD,
    FIT_FAIR,
    FIT_POOR,
} FitQuality;

/* Part of the public interface. */
const char *fit_quality_name(FitQuality quality);

typedef struct {
    double t_s;
    double measured;        /* replicas; NAN in a gap */
    double simulated;       /* the mean over the seeds */
    double lowest, highest; /* of the seeds */
} BacktestPoint;

/* Of the rows from some time to the end, averaged over the seeds. A relative error is simulated over
 * measured, less 1. */
typedef struct {
    double from_s;
    double mean_replicas; /* measured */
    double replica_mae;   /* the mean absolute error */
    double pod_hours_error;
    double cpu_error;      /* of the CPU time */
    double p95_error;      /* the median over the rows */
    double high_p95_error; /* of the p95 that a tenth of the rows exceed */
} FitErrors;

/* A time in which the cluster's replicas were far from those of every seed. */
typedef struct {
    double start_s, end_s;
    double measured, simulated; /* replicas, where they were furthest apart */
    char *message;              /* what the load called for, what happened, and likely reasons */
} Divergence;

typedef struct {
    size_t seeds; /* 0: there was no backtest */
    FitErrors errors;
    double measured_pod_hours, simulated_pod_hours;
    GArray *points;      /* of BacktestPoint, in order of time */
    GArray *divergences; /* of Divergence, likewise */
} Backtest;

typedef struct {
    char *workload;
    Estimate app[FIT_KEYS];
    double cpu_cv;          /* the spread of the cost of a request; NAN: it stays the scenario's */
    double wait_cv;         /* of a lognormal wait; 1: exponential; 0: fixed */
    Estimate lag_s;         /* of measured CPU behind the load */
    double cpu_error;       /* the root mean square of what the CPU model misses, over the mean CPU */
    Estimate unready_cores; /* of a pod that is asked for and not ready yet */
    size_t samples_used, samples_at_limit, samples_missing;
    bool latency_calibrated;

    /* A scenario repeats the backtest with the measured load, this duration, and these. */
    double duration_s;
    GPtrArray *settings; /* of FitSetting, for the workload's table in `apps` */
    bool dated;          /* by the measurements or the scenario */
    int64_t starts_at_unix_s;

    Backtest backtest;
    FitErrors held_out; /* of the end that no estimate saw; all NAN without one */
    FitQuality quality; /* by the held-out errors, if there are any */
    char *reason;       /* why it is not good, as a clause: "its p95 is typically ..."; else NULL */
    char *verdict;      /* a sentence that says why */
    GPtrArray *notes;   /* sentences: what was left out, and what the data cannot tell */
} Fit;

typedef struct {
    const char *key; /* as fit_key_name gives, or "start"; a dot parts a table from its key */
    char *lua;       /* the value as a Lua expression, which --set app.KEY= takes too */
} FitSetting;

Fit *fit_new(const char *workload);
void fit_free(Fit *fit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fit, fit_free)

/* Replaces an earlier setting of that key, which must outlive the fit. */
void fit_set(Fit *fit, const char *key, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets `cpu_per_request` to its estimate, with that spread. */
void fit_set_cost(Fit *fit, double cv);

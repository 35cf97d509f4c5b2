/* Measurements of one workload on a real cluster: series on one time grid, with NAN where a value is missing.
 * Row i is the moment i * step_s; its load holds until the next row. The first and last rows have a load. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    OBSERVED_RPS,
    OBSERVED_CPU_CORES, /* of all pods together */
    OBSERVED_REPLICAS,  /* that the Deployment asks for */
    /* The rest are optional. */
    OBSERVED_READY,
    OBSERVED_MEMORY_BYTES, /* of all pods together */
    OBSERVED_P50_S,
    OBSERVED_P95_S,
    OBSERVED_THROTTLED_SHARE, /* of the periods of the CPU quota */
    OBSERVED_KINDS,
} ObservedKind;

typedef struct {
    size_t count; /* of rows: at least two */
    double step_s;
    double *series[OBSERVED_KINDS]; /* `count` values each, none negative; NULL if it was not measured */
    bool load_from_cpu;             /* no request rate was measured: the load stands for the CPU */
    bool dated;
    int64_t starts_at_unix_s;
    GPtrArray *readings; /* sentences: how each file was read */
} Observed;

/* With no series yet. It frees those that it is given, with g_free. */
Observed *observed_new(size_t count, double step_s);
void observed_free(Observed *observed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observed, observed_free)

/* The name of its column: "cpu_cores". */
const char *observed_name(ObservedKind kind);

/* The load of a row; in a gap, the last one before it. */
double observed_load(const Observed *observed, size_t row);

/* One workload at one moment: a row of the timeline, and the `state` that a script is given.
 *
 * Counts are as of `t`, after that moment's events. In the timeline, rates cover the interval that starts at
 * `t`; for a script, the one that has just ended. A figure that does not exist is NAN. */
#pragma once

#include <stddef.h>

typedef struct {
    double t;
    double rps;
    double replicas; /* spec.replicas */
    double ready;
    double pending; /* waiting for a node */
    double cpu_cores;
    double memory_bytes;
    double cpu_request_cores; /* of the mean pod */
    double utilization;       /* true CPU use over requests */
    double hpa_sees;          /* its first metric; a utilization as a fraction */
    double p95_s;
    double failed_rps;
    double backlog;
    double nodes;           /* ready */
    double capacity_rps;    /* what the ready pods can serve at most */
    double hpa_true;        /* what `hpa_sees` would be without any delay */
    double hpa_proposes;    /* before windows and limits */
    double throttled_share; /* of the periods of the CPU quota */
} Snapshot;

typedef struct {
    const char *name;
    size_t offset;
} SnapshotColumn;

extern const SnapshotColumn SNAPSHOT_COLUMNS[];
extern const size_t SNAPSHOT_COLUMN_COUNT;

static inline double snapshot_get(const Snapshot *snapshot, const SnapshotColumn *column)
{
    return *(const double *)(const void *)((const char *)snapshot + column->offset);
}

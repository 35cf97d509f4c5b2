#include "sim/spec/snapshot.h"

// clang-format off
#define COLUMN(name) {#name, offsetof(Snapshot, name)}
// clang-format on

const SnapshotColumn SNAPSHOT_COLUMNS[] = {
    COLUMN(t),
    COLUMN(rps),
    COLUMN(replicas),
    COLUMN(ready),
    COLUMN(pending),
    COLUMN(cpu_cores),
    COLUMN(memory_bytes),
    COLUMN(cpu_request_cores),
    COLUMN(utilization),
    COLUMN(hpa_sees),
    COLUMN(p95_s),
    COLUMN(failed_rps),
    COLUMN(backlog),
    COLUMN(nodes),
    COLUMN(capacity_rps),
    COLUMN(hpa_true),
    COLUMN(hpa_proposes),
    COLUMN(throttled_share),
};

const size_t SNAPSHOT_COLUMN_COUNT = sizeof SNAPSHOT_COLUMNS / sizeof SNAPSHOT_COLUMNS[0];

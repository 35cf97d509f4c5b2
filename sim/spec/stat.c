#include "sim/spec/stat.h"

const StatInfo STATS[STAT_KINDS] = {
    [STAT_P50] = {"p50", "p50_s", "p50", format_duration},
    [STAT_P95] = {"p95", "p95_s", "p95", format_duration},
    [STAT_P99] = {"p99", "p99_s", "p99", format_duration},
    [STAT_FAILED] = {"failed", "failed", "failed", format_percent},
    [STAT_BACKLOG] = {"backlog", NULL, "backlog", format_number},
    [STAT_SCALE_EVENTS] = {"scale_events", "scale_events", "scale events", format_number},
    [STAT_COST] = {"cost", "cost", "cost", format_money},
    [STAT_REPLICAS] = {"replicas", NULL, "replicas", format_number},
    [STAT_NODES] = {"nodes", NULL, "nodes", format_number},
    [STAT_POD_HOURS] = {NULL, "pod_hours", "pod-hours", format_number},
};

const StatKind COMPARED_STATS[COMPARED_STAT_COUNT] = {STAT_COST,   STAT_P50,          STAT_P95,      STAT_P99,
                                                      STAT_FAILED, STAT_SCALE_EVENTS, STAT_POD_HOURS};

/* An HPA with pods to look at, for tests that set up one situation and sync. It starts on the newest release
 * without a behavior, with bounds of 1 and 100, a CPU target of 50% and pods that request 500m. */
#pragma once

#include "models/autoscalers/hpa.h"

enum {
    BENCH_PODS = 100
};

typedef struct {
    Hpa *hpa;
    HpaSpec spec;
    HpaFlags flags;
    Kubernetes kubernetes;
    HpaInput input;
    HpaMetric metrics[2];
    HpaReading readings[2];
    HpaPolicy up[2], down[1];
    Container containers[2];
    PodTemplate template;
    HpaPod pods[BENCH_PODS];
    HpaSample samples[BENCH_PODS];
} Bench;

static inline Bench *bench_new(void)
{
    Bench *bench = g_new0(Bench, 1);
    bench->hpa = hpa_new();
    bench->flags = hpa_default_flags();
    bench->kubernetes = kubernetes_release(KUBERNETES_NEWEST_MINOR);
    bench->metrics[0] = (HpaMetric){.name = "cpu", .resource = RESOURCE_CPU, .target = 50};
    bench->metrics[1] = (HpaMetric){.source = HPA_SOURCE_EXTERNAL,
                                    .name = "jobs",
                                    .resource = RESOURCE_KINDS,
                                    .target_type = HPA_TARGET_AVERAGE_VALUE,
                                    .target = 1000};
    /* The API server's defaults, for tests that turn the behavior on. */
    bench->up[0] = (HpaPolicy){HPA_POLICY_PERCENT, 100, 15 * SECOND_MS};
    bench->up[1] = (HpaPolicy){HPA_POLICY_PODS, 4, 15 * SECOND_MS};
    bench->down[0] = bench->up[0];
    bench->spec = (HpaSpec){.min_replicas = 1,
                            .max_replicas = BENCH_PODS,
                            .metrics = bench->metrics,
                            .metric_count = 1,
                            .up = {.has_window = true, .policies = bench->up, .policy_count = 2},
                            .down = {.policies = bench->down, .policy_count = 1}};
    bench->containers[0] = (Container){.name = "app", .requests = {{500, RESOURCE_UNSET, RESOURCE_UNSET}}};
    bench->containers[1] = (Container){.name = "proxy", .requests = RESOURCES_UNSET};
    bench->template = (PodTemplate){.containers = bench->containers,
                                    .container_count = 1,
                                    .requests = RESOURCES_UNSET,
                                    .overhead = RESOURCES_UNSET};
    bench->readings[0].samples = bench->samples;
    bench->input = (HpaInput){.pods = bench->pods, .readings = bench->readings};
    return bench;
}

static inline void bench_free(Bench *bench)
{
    hpa_free(bench->hpa);
    g_free(bench);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bench, bench_free)

/* That many replicas, all ready for an hour and using `milli` each. */
static inline void bench_pods(Bench *bench, int32_t count, int64_t milli)
{
    g_assert(count <= BENCH_PODS);
    bench->input.replicas = bench->input.status_replicas = count;
    bench->input.pod_count = (size_t)count;
    for (int32_t i = 0; i < count; i++) {
        bench->pods[i] =
            (HpaPod){&bench->template, POD_PHASE_RUNNING, POD_READY_TRUE, false, -HOUR_MS, -HOUR_MS};
        bench->samples[i] = (HpaSample){true, milli, bench->input.now_ms, 15 * SECOND_MS};
    }
}

/* Syncs, and moves on by one period. */
static inline const HpaDecision *bench_sync(Bench *bench)
{
    const HpaDecision *decision =
        hpa_sync(bench->hpa, &bench->spec, &bench->flags, &bench->kubernetes, &bench->input);
    bench->input.now_ms += bench->flags.sync_period_ms;
    return decision;
}

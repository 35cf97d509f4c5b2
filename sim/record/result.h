/* What a run came to. Plain data; a figure that does not exist is NAN. It borrows names from its spec, which
 * must outlive it. */
#pragma once

#include "models/autoscalers/vpa_recommender.h"
#include "sim/engine/run.h"
#include "sim/record/episodes.h"
#include "sim/record/finding.h"

typedef struct {
    double mean_s, p50_s, p95_s, p99_s;
} Latency;

/* A stretch of the run. */
typedef struct {
    double start_s, end_s;
    double requests, failed; /* of those that were served or failed in it */
    double p95_s;
} Stretch;

/* From the first work that finds a workload at zero until a pod can serve it. */
typedef struct {
    double start_s, total_s;
    double stage_s[STAGE_KINDS]; /* of ACTIVATION_STAGES; a queue's pod waits for no probe */
} ActivationTimes;

typedef struct {
    bool possible; /* else the rest means nothing */
    double at_zero_s, longest_s;
    bool has_slowest;
    ActivationTimes slowest;
    double
        unfinished_activation_s; /* the longest that ended, or met the run's end, without a ready pod; or 0 */
} ZeroStats;

/* One entry of a workload's `calls`. */
typedef struct {
    const char *to;
    CallTotals totals;
    double latency_share; /* of the time that the workload's callers waited */
} CallResult;

typedef struct {
    const char *name;
    double requests, served, failed; /* each try is a request; it fails if its caller gives up */
    Latency latency;
    double busy_mean;   /* requests that it served at once */
    double utilization; /* that, of its concurrency at the end; NAN if that is unlimited */
    ConnectionTotals connections;
} DependencyResult;

/* A row of a dependency's timeline. Counts are as of `t`, and the rest covers the interval from there. */
typedef struct {
    double t;
    double rps, failed_rps;
    double latency_mean_s;
    double busy, utilization; /* as in DependencyResult */
    double waiting;
    double connections, connections_wanted;
    double concurrency, max_connections; /* the limits in force; NAN for none */
} DependencySample;

typedef struct {
    const char *name;
    bool is_queue;
    CallResult *calls;
    size_t call_count;
    double interrupted; /* times that a job went back to the queue */
    ZeroStats zero;     /* recorded only with the findings */
    double requests, served, failed, unfinished;
    double failed_by[FAILURE_KINDS];
    Latency latency;
    double throttled_share; /* of the periods of the CPU quota */
    int32_t replicas_min, replicas_max, replicas_final;
    double replicas_mean;
    double pod_hours;
    /* Of its requests, or of its use where that is larger. With a cluster, its share of the nodes' cost, in
     * proportion to its requests. */
    double cost;
    double at_max_s;          /* the time at its autoscaler's maximum, if that is above the minimum */
    double peak_utilization;  /* CPU use over requests, in the five minutes where it was highest */
    double peak_memory_bytes; /* of any pod's main container, in any sample */
    double backlog_max;       /* looked at each second, for a queue or where `expect` bounds it; else NAN */
    int64_t scale_ups, scale_downs, wakes; /* by an autoscaler */
    int64_t oom_kills, evictions;
    int64_t restarts; /* of containers, after a kill for memory or by a probe */
    int64_t vpa_evictions, vpa_resizes;
    GArray *recommendations; /* of VpaRecommendation, at the end; NULL without a VPA */
    bool has_worst;
    Stretch worst;    /* the five minutes with the most failures or, without any, the highest p95 */
    GArray *timeline; /* of Snapshot, or NULL */
} WorkloadResult;

typedef struct {
    StatKind kind;
    const char *workload; /* whose `expect` has it; NULL for the top level */
    const char
        *judged; /* of several workloads, the one that `value` is of; NULL for a total, or if none has one */
    double limit, value; /* a latency is NAN if nothing was served */
    bool among_several;  /* it covers more than one workload */
    bool met;
    bool unknown; /* not met, whatever the value, as it covers something that is not modelled */
    bool idle;    /* missed because no request came */
    /* The lowest and highest `value` over this and `other_seeds` more, which are run only for a close
     * verdict. */
    int other_seeds;
    double lowest, highest;
    bool within_noise; /* another seed, or the error of flow's tables, can give the other verdict */
    double window_s, window_start_s; /* of the worst window; NAN where the whole run counts */
} Expectation;

/* A bound as one workload meets it. An expectation that covers several is the worst of their checks. */
typedef struct {
    Expectation outcome;
    size_t workload, expectation; /* indices */
} Check;

typedef struct {
    double t_s;
    const char *workload; /* NULL for the cluster */
    const char *reason;
    bool warning;
    char *message;
} LoggedEvent;

typedef struct Playback Playback;

typedef struct {
    const Spec *spec;
    TrafficEngine engine;
    uint64_t seed;
    bool stopped; /* early, by its Cutoff; then nothing below means anything */
    double duration_s;
    double cost;
    WorkloadResult *workloads; /* in the spec's order */
    size_t workload_count;
    DependencyResult *dependencies; /* likewise */
    size_t dependency_count;
    GPtrArray *dependency_timelines; /* for each, an array of DependencySample; or NULL */
    /* Of all workloads together. One that only calls reach counts through its callers, but for a queue's
     * failures, which they never learn of. */
    Latency latency;
    double requests, failed, failed_share, unfinished;
    int32_t nodes_max, nodes_final; /* these three mean nothing without a cluster */
    double node_hours;
    GArray *expectations;   /* of Expectation */
    GArray *checks;         /* of Check, by workload */
    bool meets;             /* all of them, and no gap withholds the verdict */
    double sample_s;        /* of the timelines */
    GArray *events;         /* of LoggedEvent, or NULL */
    GArray *episodes;       /* of Episode, by start; or NULL */
    GArray *scale_downs;    /* the surpluses, likewise */
    const GPtrArray *focus; /* as in the options */
    GPtrArray *findings;    /* of Finding, worst first, or NULL */
    GPtrArray *assumptions; /* the spec's and the engine's, or NULL where findings are */
    Playback *playback;     /* or NULL */
} Result;

/* Stops a run once a figure of service has passed `ratio` times its bound, however well the rest would go.
 * For a share of the whole run, the rest is taken to bring the load's expected number of requests. */
typedef struct {
    double ratio;       /* 0: never */
    const Expect *also; /* bounds on the whole run beside the spec's, by workload; or NULL */
} Cutoff;

/* A run pays only for what is asked of it. Totals and expectations are always there. */
typedef struct {
    EngineChoice engine;
    uint64_t seed;
    bool findings; /* with the assumptions and the worst five minutes */
    bool events;
    bool timeline;
    bool episodes;
    const WorkloadSpec *playback; /* of this one among the spec's; or NULL */
    /* Of Episode pointers from another run, or NULL. Then `episodes` lists only what can overlap these, and
     * the result has no expectations. One that began over a lag before its counterpart is cut short there. */
    const GPtrArray *focus;
    TimeMs sample_ms; /* whole seconds; 0: 1 s, coarser for runs over two hours or of many workloads */
    Cutoff cutoff;
} RecordOptions;

Result *result_of_run(const Spec *spec, const RecordOptions *options, GError **error);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

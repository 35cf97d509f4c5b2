/* What a run reports to its observers. They get plain facts, and may end the run but not change it. */
#pragma once

#include "models/autoscalers/hpa.h"
#include "sim/spec/spec.h"

/* The moments of a pod's start, each TIME_NEVER until it has come. */
typedef struct {
    TimeMs created_ms, scheduled_ms, pulled_ms, started_ms, listening_ms, ready_ms;
} PodTimes;

#define WHOLE_POD SIZE_MAX

/* What the memory in a container was made of. */
typedef struct {
    size_t container; /* an index, or WHOLE_POD */
    double base_bytes, for_requests_bytes, leaked_bytes;
} MemoryParts;

typedef enum {
    EVENT_SCALED,            /* `from`, `to`, `by` or `applied`; neither for a `scale` event */
    EVENT_POD_CREATED,       /* `pod` */
    EVENT_POD_REFUSED,       /* by admission; `text` says why */
    EVENT_POD_UNSCHEDULABLE, /* `pod`; `text` says why */
    EVENT_POD_SCHEDULED,     /* `pod`, `node` */
    EVENT_POD_READY,         /* `pod`, `times`; `first` unless it had been ready before */
    EVENT_POD_UNREADY,       /* `pod` failed its readiness probe */
    EVENT_POD_OOM_KILLED,    /* `pod`'s container passed its limit: `memory`, and `text` */
    EVENT_POD_PROBE_KILLED,  /* `pod`'s container failed a probe; `text` is "startup" or "liveness" */
    EVENT_POD_RESTARTED,     /* `pod`'s container, `waited_ms` after the kill that is its `cause` */
    EVENT_POD_EVICTED,       /* `pod`, `node`, `memory`; `text` says why */
    EVENT_POD_DELETED,       /* `pod`, `deletion` and its `text`; `abrupt` if it had no grace period */
    EVENT_POD_SUCCEEDED,     /* `pod`, a Job's, has done its work and is gone */
    EVENT_POD_UNREACHABLE,   /* `pod`, as its `node` has died; Kubernetes notices after `waited_ms` */
    EVENT_VPA_EVICTED,       /* `pod`, which is deleted next; `text` gives the old and new requests */
    EVENT_VPA_RESIZED,       /* `pod`, in place; likewise */
    EVENT_VPA_RESIZE_HELD,   /* `pod`; `text` says why */
    EVENT_NODE_REQUESTED,    /* `node`; `text` says for what */
    EVENT_NODE_READY,        /* `node` */
    EVENT_NODE_INTERRUPTED,  /* `node` has had its notice */
    EVENT_NODE_DIED,         /* `node`; `text` says why */
    EVENT_NODE_NOT_READY,    /* `node`'s death has been noticed */
    EVENT_NODE_REMOVED,      /* `node`; `text` says why */
    EVENT_NODE_KEPT,         /* `pod`'s budget keeps `node` from being removed; `text` says which */
    EVENT_NO_NODE_HELPS,     /* the node autoscaler leaves `pod` pending; `text` says why */
} EventKind;

/* Why a pod was deleted. */
typedef enum {
    NOT_DELETED,
    DELETED_BY_SCALE_IN,
    DELETED_BY_ROLLOUT,
    DELETED_BY_JOB_FAILURE, /* its Job has passed activeDeadlineSeconds or backoffLimit */
    DELETED_BY_VPA,
    DELETED_BY_PREEMPTION,
    DELETED_BY_NODE_PRESSURE, /* the kubelet's eviction, after EVENT_POD_EVICTED */
    DELETED_BY_KILL_EVENT,    /* `kill_pods` */
    DELETED_BY_NODE_LOSS,     /* some time after its node died */

    /* Its node was drained. */
    DELETED_BY_NODE_SCALE_DOWN, /* the Cluster Autoscaler's */
    DELETED_BY_CONSOLIDATION,   /* Karpenter's */
    DELETED_BY_NODE_EXPIRY,     /* Karpenter's `expireAfter` */
    DELETED_BY_INTERRUPTION,    /* `interrupt_nodes` */
} PodDeletion;

/* Its pointers are valid during the call only. */
typedef struct {
    EventKind kind;
    TimeMs at_ms;
    size_t workload; /* an index, or EVERY_WORKLOAD for what concerns the cluster */
    uint32_t pod;    /* numbered from 1 within its workload */
    const char *node;
    const char *text;
    int32_t from, to;
    const Autoscaler *by;
    bool applied; /* the manifest was applied again */
    const PodTimes *times;
    bool first;
    bool lasting; /* EVENT_NODE_KEPT: it would be so with every replica Ready */
    PodDeletion deletion;
    bool abrupt;
    bool listening, outdated; /* of any `pod`; it is outdated once a rollout is to replace it */
    double starved_cores;     /* of any `pod`: its mean start-up CPU, if contention slowed it; else 0 */
    MemoryParts memory;
    EventKind cause;
    TimeMs waited_ms;
} Event;

/* What a pod is doing. The first five are the steps of a start, in their order. */
typedef enum {
    POD_STATUS_PENDING,  /* it waits for a node */
    POD_STATUS_CREATING, /* its image is pulled and its containers are made */
    POD_STATUS_STARTING, /* its app does not listen yet */
    POD_STATUS_PROBING,  /* it listens, and no readiness probe has passed yet */
    POD_STATUS_READY,
    POD_STATUS_UNREADY, /* it was ready, and has failed its probe since */
    POD_STATUS_DOWN,    /* its container or its node has died */
    POD_STATUS_TERMINATING,
    POD_STATUS_GONE,
} PodStatus;

typedef struct {
    size_t workload;
    uint32_t number;
    TimeMs at_ms;
    PodStatus status;
    const char *node; /* or NULL */
    int64_t cpu_request_milli;
} PodView;

/* A metric's value, in the unit of `hpa_sees`. */
typedef struct {
    double value;    /* NAN if there is none */
    TimeMs taken_ms; /* the mean time of its samples; TIME_NEVER if that is not known */
} MetricSample;

/* A workload's pods and what it has used since time 0. */
typedef struct {
    const WorkloadSpec *spec; /* the version in force */
    int32_t replicas;
    int32_t pods; /* those that exist and are not terminating */
    int32_t ready, pending;
    int32_t refused; /* wanted, and refused by admission */
    bool rolling;    /* pods of an earlier template remain */
    TrafficTotals traffic;
    double backlog;       /* requests that wait; of a queue, also the messages being worked on */
    double cpu_s;         /* of every container, idle and start-up use included */
    double cpu_request_s; /* the integral of running pods' CPU requests, in cores */
    double pod_s;         /* of every pod on a node */
    double ready_s;       /* of the ready ones */
    double replica_s;     /* the integral of spec.replicas */
    double pending_s;     /* time with a pod that waits for a node */
    double refused_s;     /* time with a pod that admission refuses */
    double contended_s;   /* time with a pod that CPU contention slows */
    double cost;          /* of its pods' requests, at the spec's prices */
} WorkloadView;

typedef struct {
    const DependencySpec *spec; /* the version in force */
    TrafficTotals traffic;      /* its `cpu_s` is the time in which it served a request, summed over those */
    ConnectionTotals connections;
} DependencyView;

typedef struct {
    int32_t ready, booting;
    int32_t most; /* ready at one time */
    double node_s;
    double cost;
} NodesView;

typedef struct {
    size_t workload;
    size_t index; /* among the workload's HPAs */
    const AttachedHpa *hpa;
    const HpaFlags *flags;
    const HpaDecision *decision;
    double sees; /* as `hpa_sees` */
} HpaSyncReport;

typedef enum {
    DECISION_USUAL,
    DECISION_PANIC,    /* by a short window, after a jump in its metric */
    DECISION_FALLBACK, /* by a fixed rule, as a metric cannot be read */
} DecisionMode;

/* Of an autoscaler other than the HPA, whether or not it changed anything. */
typedef struct {
    size_t workload;
    const Autoscaler *by;
    TimeMs at_ms;
    int32_t before, after; /* replicas */
    DecisionMode mode;
} Decision;

/* One time that such an autoscaler, or the VPA, does its work. If it decides on replicas, a Decision follows.
 */
typedef struct {
    size_t workload;
    const Autoscaler *by;
    const char *name; /* a literal noun, such as "poll"; part of the public interface */
    TimeMs at_ms;
    TimeMs until_ms; /* when the next of this name comes at the latest */
    bool occasional; /* none need come, and `until_ms` is when it no longer matters */
} Turn;

typedef struct World World;

/* Any function may be NULL. */
typedef struct {
    void *context;
    bool needs_order; /* it must hear of different workloads in the order of time */
    void (*on_event)(void *context, const Event *event);
    void (*pod_changed)(void *context, const PodView *pod); /* also when none of the view has */
    /* By metrics-server; the first is the last one before time 0. */
    void (*scraped)(void *context, const World *world, size_t workload, TimeMs at_ms);
    void (*hpa_synced)(void *context, const World *world, const HpaSyncReport *report);
    void (*decided)(void *context, const World *world, const Decision *decision);
    /* Gives a list of DecisionStep for the turn's arithmetic, or NULL. One observer at most has this. */
    GArray *(*steps_for)(void *context, const World *world, const Turn *turn);
    /* Called at time 0, every `tick_ms` (whole seconds) and at the end, after that moment's events, with all
     * traffic advanced to it. */
    TimeMs tick_ms;
    void (*tick)(void *context, const World *world, TimeMs now_ms);
    /* It needs no tick before that time, and may still get one. */
    TimeMs (*rests_until_ms)(const void *context);
    /* Called before each tick but the first, and maybe in between, with the latencies of the requests that a
     * workload has served since the last call. */
    void (*served)(void *context, size_t workload, const Histogram *latencies);
    /* Asked after each tick. If it says yes, the run ends there, without the tick of its end. */
    bool (*ends_run)(const void *context);
} Observer;

/* For observers, during a call. These cost the same for any number of pods. */
WorkloadView world_workload(const World *world, size_t workload);
CallTotals world_call(const World *world, size_t workload, size_t entry); /* of its `calls` */
DependencyView world_dependency(const World *world, size_t dependency);
NodesView world_nodes(const World *world);
const GArray *world_recommendations(const World *world, size_t workload); /* of VpaRecommendation, or NULL */

/* The names of the ready nodes, in an array that borrows them. */
GPtrArray *world_ready_nodes(const World *world);

/* What metrics-server holds of the first HPA's first metric, over the ready pods. False unless that metric is
 * the CPU or memory of whole pods. Costs in proportion to the pods. */
bool world_served_metric(const World *world, size_t workload, MetricSample *sample);

/* Moves into `latencies` those of the requests that a dependency has served. For one observer only. */
void world_take_dependency_latencies(const World *world, size_t dependency, Histogram *latencies);

/* Costs in proportion to the pods. Rates cover the time since `before`, an earlier view at `before_ms`; p95_s
 * is left NAN. */
Snapshot world_snapshot(const World *world, size_t workload, const WorkloadView *before, TimeMs before_ms);

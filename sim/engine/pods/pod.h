/* A pod's life, from its creation until it is gone.
 *
 * Whoever changes a pod sets its flags and calls pod_update, the one place that derives the rest: readiness,
 * routing, the workload's counts and accounts, and what its requests find. */
#pragma once

#include "models/base/prefetch.h"
#include "models/cluster/probe.h"
#include "models/metrics/kubelet.h"
#include "models/metrics/metrics_server.h"
#include "sim/engine/pods/pod_stats.h"
#include "sim/engine/world.h"

typedef struct ReplicaSet ReplicaSet;
typedef struct VpaPod VpaPod;

typedef enum {
    PROCESS_NOT_STARTED, /* it waits for a node or its image */
    PROCESS_STARTING,
    PROCESS_WARMING,
    PROCESS_SERVING,
    PROCESS_DEAD,
} ProcessState;

typedef enum {
    PROBE_STARTUP,
    PROBE_READINESS,
    PROBE_LIVENESS,
    PROBE_KINDS,
} ProbeKind;

typedef struct {
    Timer timer;
    TimeMs ticker_ms;
    ProbeStreak streak;
    bool awaits_answer; /* to the probe of `sent_ms` */
    bool rests;         /* it has passed, and cannot fail while the traffic is steady */
    TimeMs sent_ms;
} Prober;

/* The requests whose memory a container's runtime holds: now, and at the kubelet's latest sample. */
typedef struct {
    double now, sampled;
} HeldRequests;

/* What the kubelet and metrics-server have of a pod. */
typedef struct {
    KubeletSampler sampler;
    StoredSamples stored;
    TrafficUsage counter; /* at the last stored sample */
    TrafficUsage used;    /* between the pair */
    double *held;         /* at the last stored sample, by container; NULL where the pod's `held` is */
} PodSamples;

struct Pod {
    /* What each scrape and sync reads comes first, and ends with `samples`: see pod_prefetch. */
    Workload *workload;
    const PodTemplate *template;
    const AppSpec *app;
    ProcessState process;
    bool has_traffic;
    TrafficPod traffic; /* if it `has_traffic` */
    TimeMs process_start_ms,
        listens_ms;     /* of the latest start; a busy node puts `listens_ms` off, never forward */
    HeldRequests *held; /* by container; NULL if requests need no memory */
    PodSamples samples;

    /* What sharing out a node reads lies together too. */
    GList node_link;      /* in its node's pods, or among those that wait; the nodes' to use */
    Resources requests;   /* as the scheduler counts them */
    Node *node;           /* NULL while it waits, and without a cluster */
    double granted_cores; /* what a crowded node leaves its requests; else INFINITY */
    double startup_share; /* the part of its start-up CPU that the node gives it now; 1 if all */
    PodStats stats;       /* derived by pod_update */

    size_t workload_index;
    ReplicaSet *set;
    guint place; /* among its workload's pods */
    uint32_t number;
    uint32_t revision; /* pods of one ReplicaSet share it */
    uint64_t uid;
    Node *nominated; /* where it waits for the pods that it has preempted to end */
    PodTimes times;

    GArray
        *startup_shares; /* usage.c's record of `startup_share` in the latest start; NULL while that was 1 */
    TimeMs leaks_since_ms;
    int32_t restarts;
    TimeMs crashed_ms; /* these two are of the latest crash */
    EventKind crash_cause;
    RestartBackoff backoff;
    bool probed_ready, sidecars_ready;
    bool terminating;
    bool stopping; /* it has had SIGTERM */
    TimeMs kill_ms;

    /* Derived by pod_update. */
    bool ready, available, routed;
    TimeMs ready_changed_ms;

    VpaPod *vpa; /* NULL until a VPA has looked at it */

    Prober probers[PROBE_KINDS];
    Timer process_timer, sidecar_timer, available_timer, route_timer, oom_timer, exit_timer;
};

/* Starts to fetch into the processor's cache what a scrape or a sync reads. */
static inline void pod_prefetch(const Pod *pod)
{
    prefetch(pod, offsetof(Pod, samples) + sizeof(PodSamples));
}

static inline bool pod_is_running(const Pod *pod)
{
    return pod->process != PROCESS_NOT_STARTED && pod->process != PROCESS_DEAD;
}

static inline bool pod_is_listening(const Pod *pod)
{
    return pod->process == PROCESS_WARMING || pod->process == PROCESS_SERVING;
}

/* A pod that admission has let through. It waits for a node. */
void pod_create(ReplicaSet *set, const PodTemplate *template);

/* Before time 0: a pod that has been Ready for the app's `pod_age`, if a node has room; else one that waits.
 */
void pod_create_settled(ReplicaSet *set);

/* At the end of a run: frees it and tells nobody. */
void pod_discard(Pod *pod);

void pod_update(Pod *pod);

/* Its ReplicaSet has another version of the spec, with the same template. */
void pod_reconfigure(Pod *pod);

/* Gives a bound pod other requests and limits, which its node and the quotas must have room for. */
void pod_resize(Pod *pod, const PodTemplate *template);

/* Tells the observers, with the pod, its workload and its node filled in. */
void pod_announce(const Pod *pod, Event event);

/* The scheduler has given it pod->node. */
void pod_bind(Pod *pod);

/* Starts a graceful shutdown; its ReplicaSet makes another if it still wants one. The pod is never freed
 * during this call: nodes_release follows from a later event. */
void pod_delete(Pod *pod, PodDeletion deletion);

/* The same, to free its node for a pod of higher priority. */
void pod_preempt(Pod *pod, const Pod *preemptor);

/* The same for node pressure, with the least grace that the kubelet gives, and no preStop. */
void pod_evict(Pod *pod);

/* The same without grace: what the pod holds is lost. */
void pod_kill(Pod *pod, PodDeletion deletion);

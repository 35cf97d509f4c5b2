/* A pod's state.
 *
 * Whoever changes a pod sets its flags and calls pod_update, the one place that derives the rest: readiness,
 * routing, the workload's stats and counters, and what its requests find. */
#pragma once

#include "models/cluster/probe.h"
#include "models/metrics/kubelet.h"
#include "models/metrics/metrics_server.h"
#include "sim/engine/pods/pod_owner.h"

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
        listens_ms;     /* of the latest start; CPU contention puts `listens_ms` off, never forward */
    HeldRequests *held; /* by container; NULL if requests need no memory */
    PodSamples samples;

    /* What a pass of CPU contention reads lies together too. */
    GList node_link;      /* in its node's pods, or among those that wait; the nodes' to use */
    Resources requests;   /* as the scheduler counts them */
    Node *node;           /* NULL while it waits, and without a cluster */
    double granted_cores; /* what CPU contention leaves its requests; else INFINITY */
    double startup_share; /* the part of its start-up CPU that the node gives it now; 1 if all */
    PodStats stats;       /* derived by pod_update */

    size_t workload_index;
    PodOwner *owner;
    guint place; /* among its workload's pods */
    uint32_t number;
    uint32_t revision; /* its owner's */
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
    bool finishing;   /* see pod_finish */
    bool unreachable; /* its node has died; it keeps `probed_ready` until that is noticed */
    bool terminating;
    bool stopping;              /* it has had SIGTERM */
    TimeMs sigterm_ms, kill_ms; /* if it is terminating */

    /* Derived by pod_update. */
    bool ready, available, routed;
    TimeMs ready_changed_ms;

    VpaPod *vpa; /* NULL until a VPA has looked at it */

    Prober probers[PROBE_KINDS];
    Timer process_timer, sidecar_timer, available_timer, route_timer, oom_timer, exit_timer;
};

static inline bool pod_is_running(const Pod *pod)
{
    return pod->process != PROCESS_NOT_STARTED && pod->process != PROCESS_DEAD;
}

static inline bool pod_is_listening(const Pod *pod)
{
    return pod->process == PROCESS_WARMING || pod->process == PROCESS_SERVING;
}

static inline const Probe *container_probe(const Container *container, ProbeKind kind)
{
    const Probe *probes[PROBE_KINDS] = {&container->startup, &container->readiness, &container->liveness};
    return probes[kind];
}

static inline const Probe *pod_main_probe(const Pod *pod, ProbeKind kind)
{
    return container_probe(pod_template_main(pod->template), kind);
}

/* Whether the probe waits in the same queue as the pod's requests. */
static inline bool pod_probe_queues(const Pod *pod, ProbeKind kind)
{
    const Probe *probe = pod_main_probe(pod, kind);
    return pod->app->shared_probes && probe->present && probe->is_request &&
           pod->app->model.kind == SERVER_HTTP;
}

void pod_update(Pod *pod);

/* At the end of its life: takes it out of its workload's and its owner's stats. */
void pod_uncount(Pod *pod);

/* How long its traffic takes to follow a change of its readiness. */
TimeMs pod_endpoint_delay_ms(const Pod *pod);

/* Tells the observers, with the pod, its workload and its node filled in. */
void pod_announce(const Pod *pod, Event event);

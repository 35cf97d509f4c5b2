/* Each deletion event names its cause. Every run here has one thing that deletes pods. */
#include <criterion/criterion.h>

#include "sim/engine/run.h"
#include "test/support/small_run.h"

#define POOL(autoscaler, nodes)                                                                              \
    "cluster = { autoscaler = '" autoscaler "', pools = { { cpu = 4, memory = '4Gi', initial = " #nodes      \
    " } } }, "
#define EVENT(action) "events = { { at = 60, " action " } }"
#define VPA                                                                                                  \
    "{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, "               \
    "spec: {targetRef: {kind: Deployment, name: web}, updatePolicy: {updateMode: Recreate}}}"
#define EXPIRING_POOL                                                                                        \
    "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general}, "                              \
    "spec: {template: {spec: {expireAfter: 10m}}, disruption: {consolidateAfter: Never}}}"
#define PLACEHOLDER                                                                                          \
    "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -1}\n---\n"       \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: spare}, spec: {selector: {matchLabels: {app: " \
    "spare}}, "                                                                                              \
    "template: {metadata: {labels: {app: spare}}, spec: {priorityClassName: low, "                           \
    "containers: [{name: c, image: 'idle:1', resources: {requests: {cpu: 1}}}]}}}}"

static void note_cause(void *causes, const Event *event)
{
    cr_assert_eq(event->kind == EVENT_POD_DELETED, event->deletion != NOT_DELETED);
    *(unsigned *)causes |= event->kind == EVENT_POD_DELETED ? 1U << event->deletion : 0;
}

Test(deletion, names_its_cause)
{
    const SmallRun runs[] = {
        [DELETED_BY_SCALE_IN] = {.scenario = EVENT("scale = 1")},
        [DELETED_BY_ROLLOUT] = {.scenario = EVENT("rollout = true")},
        [DELETED_BY_VPA] = {.manifests = VPA,
                            .resources = "requests: {cpu: 10m, memory: 250Mi}",
                            .app = "load = 1500"},
        [DELETED_BY_PREEMPTION] = {.manifests = PLACEHOLDER,
                                   .scenario = POOL("none", 1) EVENT("scale = 4, workload = 'web'")},
        [DELETED_BY_NODE_PRESSURE] = {.app = "load = 100, memory = '2Gi'", .scenario = POOL("none", 1)},
        [DELETED_BY_KILL_EVENT] = {.scenario = EVENT("kill_pods = 1")},
        [DELETED_BY_NODE_LOSS] = {.scenario = POOL("none", 1) EVENT("kill_nodes = 1")},
        [DELETED_BY_NODE_SCALE_DOWN] = {.scenario = POOL("cluster-autoscaler", 3)},
        [DELETED_BY_CONSOLIDATION] = {.scenario = POOL("karpenter", 3)},
        [DELETED_BY_NODE_EXPIRY] = {.manifests = EXPIRING_POOL},
        [DELETED_BY_INTERRUPTION] = {.scenario = POOL("none", 1) EVENT("interrupt_nodes = 1")},
    };
    for (size_t cause = NOT_DELETED; cause < G_N_ELEMENTS(runs); cause++) {
        if (cause == DELETED_BY_JOB_FAILURE) { /* a Deployment has no Jobs; see scaled_job_test.c */
            continue;
        }
        SmallRun run = runs[cause];
        run.deployment = "replicas: 3";
        run.duration = "15m";
        g_autoptr(Spec) spec = small_run_spec(&run, NULL);
        unsigned causes = 0;
        const Observer observer = {.context = &causes, .on_event = note_cause};
        cr_assert(run_simulate(spec, TRAFFIC_FLOW, 1, &observer, 1, NULL));
        cr_expect_eq(causes, cause == NOT_DELETED ? 0 : 1U << cause, "cause %zu: the set %#x", cause, causes);
    }
}

/* Pods of an owner that is no ReplicaSet. It follows a script, and the expected times add up its steps and
 * the 5 s that a message takes. As in Kubernetes, a pod in a terminal phase counts against no node and no
 * quota. */
#include <criterion/criterion.h>

#include "sim/engine/controllers/pod_creation.h"
#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/run.h"
#include "sim/engine/workload.h"
#include "test/support/small_run.h"

#define TWO_MESSAGES                                                                                         \
    "kind = 'queue', start = 0, startup = 0, workers = 1, cpu_per_request = dist.fixed('5s'), load = "       \
    "curve.burst { at = 1, count = 2 }"

typedef enum {
    STOP,
    CREATE,
    FINISH,
    KILL,
    CRASH,
} Action;

typedef struct {
    int at_s;
    Action action;
    int pod; /* from 0 */
} Step;

typedef struct {
    Pod *pod; /* NULL if it was refused, and once it has ended */
    TimeMs scheduled_ms, ended_ms;
    PodPhase phase;
} JobPod;

typedef struct {
    PodOwner owner; /* first, so that it leads back here */
    const Step *next;
    JobPod pods[4];
    int created, refused, deleted, ended;
    WorkloadView view;
} Job;

static void pod_ended(PodOwner *owner, const Pod *pod, PodPhase phase)
{
    Job *job = (Job *)owner;
    job->ended++;
    for (size_t i = 0; i < G_N_ELEMENTS(job->pods); i++) {
        if (job->pods[i].pod == pod) {
            job->pods[i] = (JobPod){NULL, pod->times.scheduled_ms, workload_now_ms(owner->workload), phase};
        }
    }
}

static const PodOwnerKind JOB = {.pod_ended = pod_ended};

/* An observer's tick stands in for the controller's timer. */
static void tick(void *context, const World *world, TimeMs now_ms)
{
    Job *job = context;
    if (now_ms == 0) {
        job->owner = workload_new_owner(&world->workloads[0], &JOB);
    }
    for (; job->next->action != STOP && job->next->at_s * SECOND_MS == now_ms; job->next++) {
        Pod **pod = &job->pods[job->next->pod].pod;
        if (job->next->action == CREATE) {
            *pod = pod_create(&job->owner);
        } else if (job->next->action == FINISH) {
            pod_finish(*pod);
        } else if (job->next->action == KILL) {
            pod_kill(*pod, DELETED_BY_KILL_EVENT);
        } else {
            WORLD_NOTIFY(world, process_killed, *pod, &(Event){.kind = EVENT_POD_PROBE_KILLED});
        }
    }
    job->view = world_workload(world, 0);
}

static void count_event(void *context, const Event *event)
{
    Job *job = context;
    job->created += event->kind == EVENT_POD_CREATED;
    job->refused += event->kind == EVENT_POD_REFUSED;
    job->deleted += event->kind == EVENT_POD_DELETED;
}

static void run_job(Job *job, TrafficEngine engine, SmallRun run, const Step *script)
{
    run.app = TWO_MESSAGES;
    run.probe = "";
    run.duration = "2m";
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    *job = (Job){.next = script};
    const Observer observer = {
        .context = job, .needs_order = true, .on_event = count_event, .tick_ms = SECOND_MS, .tick = tick};
    cr_assert(run_simulate(spec, engine, 1, &observer, 1, NULL));
}

#define SCRIPT(...) ((const Step[]){__VA_ARGS__, {0}})

static void expect_end(const JobPod *pod, PodPhase phase, int at_s)
{
    cr_expect_eq(pod->phase, phase);
    cr_expect_eq(pod->ended_ms, at_s * SECOND_MS, "at %g s, not %d", time_to_s(pod->ended_ms), at_s);
}

Test(pod_owner, a_pod_succeeds_after_its_message_and_is_not_replaced)
{
    const TrafficEngine engines[] = {TRAFFIC_REQUESTS, TRAFFIC_FLOW};
    for (size_t i = 0; i < G_N_ELEMENTS(engines); i++) {
        Job job;
        run_job(&job, engines[i], (SmallRun){0}, SCRIPT({10, CREATE, 0}, {11, FINISH, 0}));
        expect_end(&job.pods[0], POD_PHASE_SUCCEEDED, 15);
        cr_expect(job.created == 1 && job.ended == 1 && job.deleted == 0);
        cr_expect(job.owner.stats.existing == 0 && job.view.pods == 0);
        cr_expect(job.view.traffic.served == 1 && job.view.backlog == 1 && job.view.traffic.interrupted == 0);
        cr_expect_float_eq(job.view.pod_s, 5, 1e-9);
    }
}

Test(pod_owner, success_frees_the_node_and_the_quota)
{
    const SmallRun one_node_two_pods = {
        .manifests = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 2}}}",
        .scenario =
            "cluster = { autoscaler = 'none', pools = { { cpu = 1.5, memory = '4Gi', initial = 1 } } }"};
    Job job;
    run_job(&job, TRAFFIC_REQUESTS, one_node_two_pods,
            SCRIPT({10, CREATE, 0}, {10, CREATE, 1}, {10, CREATE, 2}, {11, FINISH, 0}, {16, FINISH, 1},
                   {16, CREATE, 3}));
    cr_expect(job.refused == 1 && !job.pods[2].pod && job.created == 3);
    cr_expect_eq(job.pods[1].scheduled_ms, 15 * SECOND_MS);
    expect_end(&job.pods[1], POD_PHASE_SUCCEEDED, 20);
    cr_expect(job.view.traffic.served == 2 && job.view.ready == 1);
}

Test(pod_owner, a_pod_that_is_killed_first_has_failed)
{
    Job job;
    run_job(&job, TRAFFIC_REQUESTS, (SmallRun){0}, SCRIPT({10, CREATE, 0}, {11, FINISH, 0}, {12, KILL, 0}));
    expect_end(&job.pods[0], POD_PHASE_FAILED, 12);
    cr_expect(job.created == 1 && job.ended == 1);
    cr_expect(job.view.traffic.interrupted == 1 && job.view.backlog == 2);
}

Test(pod_owner, a_pod_that_crashes_first_is_restarted_and_works_on)
{
    Job job;
    run_job(&job, TRAFFIC_REQUESTS, (SmallRun){0}, SCRIPT({10, CREATE, 0}, {11, FINISH, 0}, {12, CRASH, 0}));
    cr_expect(job.ended == 0 && job.view.ready == 1);
    cr_expect(job.view.traffic.interrupted == 1 && job.view.traffic.served == 2);
}

Test(pod_owner, replica_sets_neither_count_nor_delete_its_pods)
{
    const SmallRun run = {
        .scenario =
            "events = { { at = 20, scale = 2 }, { at = 30, rollout = true }, { at = 60, scale = 0 } }"};
    Job job;
    run_job(&job, TRAFFIC_REQUESTS, run, SCRIPT({10, CREATE, 0}));
    cr_expect(job.created == 1 + 2 + 2 && job.deleted == 4);
    cr_expect(job.ended == 0 && job.owner.stats.ready == 1 && job.view.pods == 1);
}

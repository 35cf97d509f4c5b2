#include "sim/engine/controllers/job.h"

#include "models/cluster/replica_set.h"
#include "sim/engine/controllers/pod_creation.h"
#include "sim/engine/pods/pod_lifecycle.h"

/* Before a failed pod is replaced. It doubles with each failure. */
#define FIRST_BACKOFF_MS (10 * SECOND_MS)
#define LONGEST_BACKOFF_MS (10 * MINUTE_MS)

typedef struct {
    PodOwner owner;
    Pod *pod; /* or NULL */
    TimeMs created_ms, next_pod_ms;
    int32_t failures, refusals;
    bool finished;
} Job;

struct Jobs {
    Workload *workload;
    GPtrArray *all; /* of Job: those that are not finished, or still have a pod */
    Timer timer;
};

static void pod_ended(PodOwner *owner, const Pod *pod G_GNUC_UNUSED, PodPhase phase)
{
    Job *job = (Job *)owner;
    job->pod = NULL;
    job->finished |= phase == POD_PHASE_SUCCEEDED;
    if (!job->finished) {
        const TimeMs backoff_ms = FIRST_BACKOFF_MS << MIN(job->failures, 16);
        job->next_pod_ms = workload_now_ms(owner->workload) + MIN(backoff_ms, LONGEST_BACKOFF_MS);
        job->failures++;
    }
}

static const PodOwnerKind JOB = {.pod_ended = pod_ended};

static void end_early(Job *job, PodDeletion deletion, const char *why)
{
    job->finished = true;
    if (job->pod) {
        pod_delete_saying(job->pod, deletion, why);
    }
}

static void enforce_limits(Job *job)
{
    const Workload *workload = job->owner.workload;
    const ScaledJobSpec *own = job->owner.spec->scaled_job;
    job->owner.outdated = job->owner.revision != workload->revisions;
    if (workload_now_ms(workload) - job->created_ms >= own->deadline_ms) {
        end_early(job, DELETED_BY_JOB_FAILURE, "its Job has passed activeDeadlineSeconds");
    } else if (job->failures + (job->pod ? job->pod->restarts : 0) > own->backoff_limit) {
        end_early(job, DELETED_BY_JOB_FAILURE, "its Job has passed backoffLimit");
    } else if (job->owner.outdated && !workload->spec->scaled_job->gradual) {
        end_early(job, DELETED_BY_ROLLOUT, "KEDA deletes the Jobs of a ScaledJob that has changed");
    }
}

/* A program that finds the queue empty exits, unless a minimum shows that it is written to wait. */
static bool has_done_taking(const Pod *pod)
{
    const Workload *workload = pod->workload;
    const bool waits = workload->spec->scaled_job->rules.min_jobs > 0;
    return pod_is_listening(pod) && !pod->finishing && !pod->terminating &&
           (traffic_pod_has_taken(workload->traffic, pod->traffic) ||
            (!waits && workload_now_ms(workload) > pod->listens_ms));
}

static void sync_job(Job *job)
{
    const TimeMs now_ms = workload_now_ms(job->owner.workload);
    enforce_limits(job);
    if (job->pod && has_done_taking(job->pod)) {
        pod_finish(job->pod);
    } else if (!job->pod && !job->finished && now_ms >= job->next_pod_ms) {
        job->pod = pod_create(&job->owner);
        job->refusals = job->pod ? 0 : job->refusals + 1;
        job->next_pod_ms = now_ms + (job->pod ? 0 : MAX(replica_set_retry_ms(job->refusals), SECOND_MS));
    }
}

static void sync_all(void *owner)
{
    Jobs *jobs = owner;
    Workload *workload = jobs->workload;
    Clock *clock = &workload->world->clock;
    int32_t running = 0, refused = 0;
    workload_advance(workload);
    for (guint i = 0; i < jobs->all->len && !workload->world->error;) {
        Job *job = jobs->all->pdata[i];
        if (!job->finished) {
            sync_job(job);
        }
        running += !job->finished;
        refused += !job->finished && job->refusals > 0;
        if (job->finished && !job->pod) {
            g_ptr_array_remove_index_fast(jobs->all, i);
        } else {
            i++;
        }
    }
    workload_update_counters(workload);
    workload->refused = refused;
    workload_scale(workload, running, &SCALED_JOB_AUTOSCALER, false);
    if (jobs->all->len > 0) {
        clock_set(clock, &jobs->timer, time_floor(clock->now_ms) + SECOND_MS, PRIORITY_PODS, sync_all, jobs);
    }
}

Jobs *jobs_new(Workload *workload)
{
    Jobs *jobs = g_new(Jobs, 1);
    *jobs = (Jobs){.workload = workload, .all = g_ptr_array_new_with_free_func(g_free)};
    return jobs;
}

void jobs_free(Jobs *jobs)
{
    g_ptr_array_unref(jobs->all);
    g_free(jobs);
}

void jobs_create(Jobs *jobs, int64_t count)
{
    Workload *workload = jobs->workload;
    for (; count > 0; count--) {
        Job *job = g_new(Job, 1);
        *job = (Job){.owner = {.kind = &JOB,
                               .workload = workload,
                               .spec = workload->spec,
                               .revision = workload->revisions},
                     .created_ms = workload_now_ms(workload)};
        g_ptr_array_add(jobs->all, job);
    }
    sync_all(jobs);
}

static bool is_pending(const Job *job, JobPending until)
{
    const Pod *pod = job->pod;
    if (!pod) {
        return true;
    }
    if (until == JOB_PENDING_UNTIL_SCHEDULED) {
        return pod->times.scheduled_ms == TIME_NEVER;
    }
    return until == JOB_PENDING_UNTIL_READY ? !pod->ready : pod->process == PROCESS_NOT_STARTED;
}

JobCounts jobs_count(const Jobs *jobs)
{
    JobCounts counts = {0};
    for (guint i = 0; i < jobs->all->len; i++) {
        const Job *job = jobs->all->pdata[i];
        counts.running += !job->finished;
        counts.pending += !job->finished && is_pending(job, jobs->workload->spec->scaled_job->pending);
    }
    return counts;
}

void jobs_reconfigure(Jobs *jobs)
{
    const Workload *workload = jobs->workload;
    for (guint i = 0; i < jobs->all->len; i++) {
        Job *job = jobs->all->pdata[i];
        if (job->owner.revision == workload->revisions) {
            job->owner.spec = workload->spec;
            if (job->pod) {
                pod_reconfigure(job->pod);
            }
        }
    }
}

/* ScaledJobs. Expected values are arithmetic on the rules of KEDA's executor and of the Job controller. */
#include <criterion/criterion.h>

#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

#define SCALED_JOB                                                                                           \
    "{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: mail}, spec: {maxReplicaCount: 10, "   \
    "jobTargetRef: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: c}]}}}, "          \
    "triggers: [{type: redis, metadata: {listName: todo, listLength: '1'}}]}}"
#define SCENARIO(load, more)                                                                                 \
    "return { duration = '30m', control = { sync_phase = 10, pod_start = 0 }, apps = { mail = { load "       \
    "= " load ", cpu_per_request = '1ms', wait_per_request = dist.fixed(300) } }, " more " }"
#define BURST(count) "curve.burst { at = 5, count = " #count " }"

static Result *run(const char *scenario, char **settings, EngineChoice engine)
{
    g_autoptr(Spec) spec = spec_from_text(SCALED_JOB, scenario, settings);
    return small_run_result(spec, (RecordOptions){.engine = engine});
}

static int64_t created(JobStrategy strategy, double length, JobCounts jobs)
{
    const ScaledJobRules rules = {
        .max_jobs = 10, .most_scaled = 10, .strategy = strategy, .deduction = 1, .running_share = 0.5};
    return scaled_job_decide(&rules, &(JobTriggerReading){length, 1, length > 0}, 1, jobs).created;
}

Test(scaled_job, each_strategy_subtracts_its_own)
{
    const JobCounts jobs = {.running = 4, .pending = 1};
    cr_expect_eq(created(JOB_STRATEGY_DEFAULT, 6, jobs), 6 - 4);
    cr_expect_eq(created(JOB_STRATEGY_CUSTOM, 6, jobs), 6 - 1 - 2);
    cr_expect_eq(created(JOB_STRATEGY_ACCURATE, 6, jobs), 6 - 1);
    cr_expect_eq(created(JOB_STRATEGY_ACCURATE, 50, jobs), 10 - 4);
    cr_expect_eq(created(JOB_STRATEGY_EAGER, 50, jobs), 10 - 4 - 1);
    cr_expect_eq(created(JOB_STRATEGY_EAGER, 0, jobs), 0);
}

Test(scaled_job, only_active_triggers_are_combined)
{
    const JobTriggerReading readings[] = {{8, 4, true}, {5, 1, true}, {99, 1, false}};
    const int64_t wanted[] = {
        [JOB_TRIGGERS_MAX] = 2, [JOB_TRIGGERS_MIN] = 5, [JOB_TRIGGERS_AVG] = 4, [JOB_TRIGGERS_SUM] = 7};
    for (JobTriggerRule rule = 0; rule < G_N_ELEMENTS(wanted); rule++) {
        const ScaledJobRules rules = {.max_jobs = 10, .most_scaled = 10, .triggers = rule};
        cr_expect_eq(scaled_job_decide(&rules, readings, 3, (JobCounts){0}).created, wanted[rule]);
    }
}

Test(scaled_job, each_pod_takes_one_message_and_ends)
{
    for (EngineChoice engine = ENGINE_FLOW; engine <= ENGINE_REQUESTS; engine++) {
        g_autoptr(Result) result = run(SCENARIO(BURST(25), ""), NULL, engine);
        const WorkloadResult *mail = result->workloads;
        cr_expect(mail->served == 25 && mail->replicas_max == 10 && mail->replicas_final == 0);
        cr_expect_float_eq(mail->pod_hours * 3600, 25 * 300, 25 * 2);
    }
}

Test(scaled_job, the_minimum_waits_for_messages)
{
    g_autoptr(Result) result = run(SCENARIO("curve.burst { at = 100, count = 2 }", ""),
                                   TEXT_LIST("keda.minReplicaCount=2"), ENGINE_FLOW);
    cr_expect_float_eq(result->workloads->latency.mean_s, 300, 1);
    cr_expect_eq(result->workloads->replicas_final, 2);
}

Test(scaled_job, a_deadline_shorter_than_the_work_serves_nothing)
{
    g_autoptr(Result) result =
        run(SCENARIO(BURST(1), ""), TEXT_LIST("keda.jobTargetRef.activeDeadlineSeconds=100"), ENGINE_FLOW);
    cr_expect(result->workloads->served == 0 && result->workloads->interrupted > 5);
}

typedef struct {
    int succeeded, failed;
} JobEnds;

static void note_end(void *context, const Event *event)
{
    JobEnds *ends = context;
    ends->succeeded += event->kind == EVENT_POD_SUCCEEDED;
    ends->failed += event->deletion == DELETED_BY_JOB_FAILURE;
}

static JobEnds ends_of(char **settings)
{
    g_autoptr(Spec) spec = spec_from_text(SCALED_JOB, SCENARIO(BURST(3), ""), settings);
    JobEnds ends = {0};
    cr_assert(
        run_simulate(spec, TRAFFIC_FLOW, 1, &(Observer){.context = &ends, .on_event = note_end}, 1, NULL));
    return ends;
}

Test(scaled_job, events_tell_success_from_failure)
{
    const JobEnds done = ends_of(NULL);
    const JobEnds late = ends_of(TEXT_LIST("keda.jobTargetRef.activeDeadlineSeconds=100"));
    cr_expect(done.succeeded == 3 && done.failed == 0);
    cr_expect(late.succeeded == 0 && late.failed >= 3);
}

/* Killed at 101 s, it comes back after the back-off of 10 s, or with no retry at the poll of 130 s. */
Test(scaled_job, a_failed_pod_is_replaced_within_the_backoff_limit)
{
    const char *scenario = SCENARIO(BURST(1), "events = { { at = 101, kill_pods = 1 } }");
    g_autoptr(Result) retried = run(scenario, NULL, ENGINE_FLOW);
    g_autoptr(Result) failed = run(scenario, TEXT_LIST("keda.jobTargetRef.backoffLimit=0"), ENGINE_FLOW);
    cr_expect_float_eq(retried->workloads->latency.mean_s, 111 + 300 - 5, 1);
    cr_expect_float_eq(failed->workloads->latency.mean_s, 130 + 300 - 5, 1);
}

Test(scaled_job, several_pods_a_job_are_withheld)
{
    g_autoptr(Spec) one = spec_from_text(SCALED_JOB, NULL, TEXT_LIST("keda.jobTargetRef.completions=1"));
    g_autoptr(Spec) two = spec_from_text(SCALED_JOB, NULL, TEXT_LIST("keda.jobTargetRef.parallelism=2"));
    cr_expect(one->not_modelled->len == 0 && two->not_modelled->len == 1);
}

/* 10 Jobs every 30 s take a third of a message a second. */
Test(scaled_job, short_jobs_are_limited_by_the_maximum_of_each_poll)
{
    g_autoptr(Spec) spec =
        spec_from_text(SCALED_JOB, "return { duration = '5m', apps = { mail = { load = 2 } } }", NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true});
    bool named = false;
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        named = named || strstr(finding->message, "at most 10 Jobs (maxReplicaCount) every 30s");
        cr_expect_null(strstr(finding->message, "while jobs kept coming"));
    }
    cr_expect(named);
}

/* The first finding is the fault that the case was built with, and what it brought about names it. */
#include <string.h>

#include "sim/study/fixes.h"
#include "sim/study/seed_noise.h"
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

#define SLOW_APP "cpu_per_request = dist.fixed('10ms'), cores = 1, "
#define SCALED(spec)                                                                                         \
    "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: "      \
    "{name: web}, " spec "}}\n"
#define KNATIVE(annotations)                                                                                 \
    "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: "           \
    "{metadata: {annotations: {" annotations                                                                 \
    "}}, spec: {containers: [{image: web, resources: {requests: {cpu: 1}}}]}}}}"

typedef struct {
    Inputs *inputs;
    Spec *spec;
    Result *result;
} Story;

static Story story_of(Inputs *inputs, FixEffort effort)
{
    Story story = {inputs, inputs_resolve(inputs, NULL, NULL), NULL};
    cr_assert(story.spec);
    story.result = small_run_result(story.spec, (RecordOptions){.findings = true, .seed = 1});
    fixes_try(story.result, &(RunSource){.inputs = inputs, .engine = ENGINE_FLOW}, effort);
    return story;
}

static void story_clear(Story *story)
{
    result_free(story->result);
    spec_free(story->spec);
    inputs_free(story->inputs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)

static const Finding *leads(const Story *story, const char *code)
{
    cr_assert_gt(story->result->findings->len, 0);
    const Finding *first = story->result->findings->pdata[0];
    cr_assert_str_eq(first->code, code);
    cr_expect(first->level == LEVEL_WARNING && !first->caused_by);
    cr_assert_eq(first->fix_state, FIX_HELPS, "%s", code);
    return first;
}

static void follows(const Story *story, const char *code, const Finding *cause)
{
    const Finding *symptom = finding_with_code(story->result->findings, code);
    cr_assert(symptom, "no %s", code);
    cr_expect_eq(finding_root_cause(symptom), cause, "%s", code);
}

/* 300 a second at a threshold of 50 take 6 pods, and 2 pods serve 200. */
Test(causes, a_fallback_below_the_load)
{
    const SmallRun run = {
        .manifests =
            SCALED("minReplicaCount: 1, fallback: {failureThreshold: 1, replicas: 2}, triggers: [{type: "
                   "prometheus, metadata: {threshold: '50', query: 'sum(rate(requests[1m]))'}}]"),
        .app = SLOW_APP "load = 290, timeout = 2",
        .scenario = "events = { { at = 60, metrics_outage = '12m' } }",
        .duration = "15m"};
    g_auto(Story) story = story_of(small_run_inputs(&run, NULL), FIXES_QUICK);
    const Finding *cause = leads(&story, "keda-fallback");
    cr_expect(strstr(cause->message, "from 6 to 2 pods"), "%s", cause->message);
    cr_expect_eq(cause->tried->failed, 0);
    follows(&story, "abandoned-work", cause);
    cr_expect_null(finding_with_code(story.result->findings, "overloaded"));
}

Test(causes, an_expiry_gets_no_advice_for_an_hpa)
{
    const SmallRun run = {.scenario = "cluster = { autoscaler = 'karpenter', pools = { { cpu = 4, memory = "
                                      "'8Gi', expireAfter = '5m' } } }"};
    g_auto(Story) story = story_of(small_run_inputs(&run, NULL), FIXES_ALL);
    const Finding *cause = leads(&story, "node-disruption");
    cr_expect_str_eq(cause->settings[0], "cluster.pools[0].expireAfter=Never");
    follows(&story, "node-wait", cause);
    for (guint i = 0; i < story.result->findings->len; i++) {
        g_autofree char *fix = finding_fix_text(story.result->findings->pdata[i]);
        cr_expect_null(strstr(fix, "hpa."), "%s", fix);
    }
}

/* By Little's law 10 jobs a second of 2 s each keep 20 workers, or 5 pods, busy, and leave the queue empty.
 */
Test(causes, a_trigger_that_cannot_see_running_jobs)
{
    SmallRun run = {.manifests =
                        SCALED("minReplicaCount: 1, maxReplicaCount: 12, triggers: [{type: aws-sqs-queue, "
                               "metadata: {queueURL: q, queueLength: '2', scaleOnInFlight: 'false'}}]"),
                    .app = "load = 10, workers = 4, wait_per_request = dist.fixed('2s'), start = 6",
                    .duration = "1h"};
    g_auto(Story) story = story_of(small_run_inputs(&run, NULL), FIXES_QUICK);
    const Finding *cause = leads(&story, "metric-collapses");
    cr_expect(strstr(cause->message, "20 jobs running"), "%s", cause->message);
    follows(&story, "flapping", cause);
    spares(IN_RUN, &run, TEXT_LIST("keda.triggers[0].metadata.scaleOnInFlight='true'"), "metric-collapses");
}

/* A pod serves 100 a second, so the load needs 6. At a target of 100 in flight Knative keeps 1 until a
 * backlog grows. */
Test(causes, knative_swings_under_a_steady_load)
{
    const InputText text = {KNATIVE(""),
                            "return { duration = '40m', apps = { web = { " SLOW_APP
                            "load = 550, startup = 20, probes = 'separate' } } }",
                            {0}};
    g_auto(Story) story = story_of(inputs_from_text(text), FIXES_ALL);
    const Finding *flapping = finding_with_code(story.result->findings, "flapping");
    cr_assert(flapping && flapping->level == LEVEL_WARNING);
    cr_expect(flapping->settings[0] && g_str_has_prefix(flapping->settings[0], "knative."));
}

Test(causes, knative_at_rest_does_not_flap)
{
    const InputText text = {KNATIVE("autoscaling.knative.dev/target: '5'"),
                            "return { duration = '1h', apps = { web = { load = 100, cpu_per_request = '1ms', "
                            "wait_per_request = '350ms' } } }",
                            {0}};
    g_auto(Story) story = story_of(inputs_from_text(text), FIXES_NONE);
    cr_expect_gt(story.result->workloads[0].scale_ups, 20);
    cr_expect_null(finding_with_code(story.result->findings, "flapping"));
}

/* Each wants 6 pods of one core, so both need 3 nodes of 4 cores where the pool allows 1. */
Test(causes, one_full_pool_is_one_fault_with_one_fix)
{
    const InputText text = {TEXT_DEPLOYMENT("a", "requests: {cpu: 1}") TEXT_HPA("a", 1, 6, 70)
                                TEXT_DEPLOYMENT("b", "requests: {cpu: 1}") TEXT_HPA("b", 1, 6, 70),
                            "return { duration = '30m', cluster = { pools = { { cpu = 4, memory = '16Gi', "
                            "max = 1 } } }, apps = { ['*'] = { " SLOW_APP
                            "max_waiting = 50, load = curve.ramp { from = 20, to = 400, over = '20m' } } } }",
                            {0}};
    g_auto(Story) story = story_of(inputs_from_text(text), FIXES_QUICK);
    const Finding *cause = leads(&story, "unschedulable");
    const Finding *other = story.result->findings->pdata[1];
    cr_expect(other->caused_by == cause && other->id == CODE_UNSCHEDULABLE && !other->settings[0]);
    cr_expect_str_eq(cause->settings[0], "cluster.pools[0].max=3");
}

Test(causes, a_limit_at_one_time_does_not_explain_an_overload_at_another)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 20, 50),
                          .app = SLOW_APP "max_waiting = 10, startup = 60, load = curve.steps { {0, 40}, "
                                          "{100, 120}, {200, 40}, {1500, 900}, {1600, 40} }",
                          .scenario = "events = { { at = 60, metrics_outage = '3m' } }",
                          .duration = "30m"};
    g_auto(Story) story = story_of(small_run_inputs(&run, NULL), FIXES_NONE);
    const Finding *outage = finding_with_code(story.result->findings, "metrics-missing");
    cr_assert(outage && outage->level == LEVEL_WARNING);
    const Finding *overload = finding_with_code(story.result->findings, "overloaded");
    cr_expect(overload && !overload->caused_by && overload->start_s > 1500);
}

/* The p95 of M/M/1 is S ln 20 / (1 - rho), here 60 ms. Over 3,000 requests it varies by about a tenth. */
Test(causes, a_brief_warning_holds_up_only_a_run_that_went_badly)
{
    SmallRun run = {
        .resources = "limits: {cpu: 500m}",
        .app = "load = curve.spike { base = 300, peak = 550, at = 600, rise = 0, hold = 60, fall = 0 }",
        .duration = "2h"};
    g_auto(Story) well = story_of(small_run_inputs(&run, NULL), FIXES_QUICK);
    const Finding *warning = finding_with_code(well.result->findings, "throttled");
    cr_expect(warning->level == LEVEL_WARNING && warning->fix_state == FIX_UNTRIED);
    run.scenario = "expect = { p95 = '1s', window = '1m' }";
    g_auto(Story) badly = story_of(small_run_inputs(&run, NULL), FIXES_QUICK);
    leads(&badly, "throttled");
}

Test(causes, a_verdict_on_its_limit_is_within_the_noise)
{
    int noisy = 0;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        for (int clear = 0; clear < 2; clear++) {
            g_autoptr(Spec) spec = small_run_spec(
                &(SmallRun){.app = "load = 50, cpu_per_request = '10ms', cores = 1, arrivals = 'poisson'",
                            .duration = "1m",
                            .scenario = clear ? "expect = { p95 = '200ms' }" : "expect = { p95 = '60ms' }"},
                NULL);
            g_autoptr(Result) result =
                small_run_result(spec, (RecordOptions){.engine = ENGINE_REQUESTS, .seed = 10 * seed});
            seed_noise_judge(result);
            const Expectation *p95 = &g_array_index(result->expectations, Expectation, 0);
            cr_expect(!clear || p95->other_seeds == 0);
            cr_expect_eq(p95->within_noise,
                         p95->other_seeds > 0 && p95->lowest <= p95->limit && p95->highest > p95->limit);
            noisy += p95->within_noise;
        }
    }
    cr_expect_geq(noisy, 3, "three seeds disagree three times in four");
}

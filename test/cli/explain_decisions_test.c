/* `explain --at` on the autoscalers other than the HPA. Expected numbers are worked by hand from the rules of
 * KEDA 2.20, Knative Serving 1.23 and the VPA 1.7, and stand above each test. */
#include <criterion/criterion.h>

#include "test/support/program.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 100m, memory: 250Mi}")
#define KEDA(annotations, fields, trigger)                                                                   \
    WEB "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject,\n"                                          \
        " metadata: {name: web, annotations: {" annotations "}},\n"                                          \
        " spec: {scaleTargetRef: {name: web}, " fields " triggers: [{name: jobs, " trigger "}]}}\n"
#define REDIS "type: redis, metadata: {listLength: '25', activationListLength: '2'}"
/* The trigger's value is `lua`, a function of s.t. */
#define JOBS(lua)                                                                                            \
    "load = 1, metrics = { jobs = { scrape_period = 0, source = function(s) return " lua " end } }"
#define KNATIVE(annotations)                                                                                 \
    "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: {\n"        \
    " metadata: {annotations: {" ANNOTATION("metric", "rps") ANNOTATION("target", "100") annotations         \
        "}},\n"                                                                                              \
        " spec: {containers: [{image: a}]}}}}\n"
#define ANNOTATION(name, value) "autoscaling.knative.dev/" name ": '" value "', "
#define VPA(fields)                                                                                          \
    WEB "---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web},\n"     \
        " spec: {targetRef: {kind: Deployment, name: web}, " fields "}}\n"

/* N requests a second burn N millicores. Syncs come at 10, 25, ... s, and KEDA's polls at 10, 40, ... s. */
static Scratch *with(const char *manifests, const char *app, const char *events)
{
    Scratch *scratch = scratch_new();
    g_autofree char *scenario = g_strdup_printf(
        "return { manifests = { 'app.yaml' }, duration = '20m', events = { %s },\n"
        "  control = { housekeeping = 0, scrape_phase = 3, sync_phase = 10, pod_start = 0 },\n"
        "  apps = { web = { arrivals = 'even', balance = 'round_robin', cpu_per_request = "
        "dist.fixed('1ms'),\n"
        "    %s } } }\n",
        events, app);
    scratch_write(scratch, "app.yaml", manifests);
    scratch_write(scratch, "scenario.lua", scenario);
    return scratch;
}

/* The screen has the phrases, in this order. */
static void expect_at(Scratch *scratch, int at_s, char **phrases)
{
    g_autofree char *arguments = g_strdup_printf("explain scenario.lua --engine flow --at %d", at_s);
    g_auto(Ran) ran = program_run(scratch, 0, arguments);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(spaces, ran.out, -1, 0, " ", 0, NULL);
    for (const char *rest = text; *phrases; phrases++) {
        rest = strstr(rest, *phrases);
        cr_assert(rest, "expected \"%s\" next in:\n%s", *phrases, ran.out);
    }
}

/* 130 / 25 asks for 6. The last active poll is at 70 s, so the cooldown of 300 s ends at the poll of 370 s. A
 * value on the threshold is not above it. */
Test(explain_decisions, keda_polls_cools_down_and_activates)
{
    g_autoptr(Scratch) scratch =
        with(KEDA("", "", REDIS), "start = 6, " JOBS("(s.t < 90 or s.t > 500) and 130 or 2"), "");
    expect_at(scratch, 75,
              TEXT_LIST("The poll by KEDA for web at 1m10s",
                        "jobs is 130, above its activation threshold of 2", "stays at 6",
                        "--at 1m40s shows the next poll", "kubectl get hpa keda-hpa-web"));
    expect_at(
        scratch, 369,
        TEXT_LIST("jobs is 2, not above", "last active at 1m10s; the cooldownPeriod of 5m ends at 6m10s"));
    expect_at(scratch, 370, TEXT_LIST("ended at 6m10s", "scales from 6 to 0"));
    expect_at(scratch, 520, TEXT_LIST("active while scaled down", "scales from 0 to 1"));
}

/* From 60 s reads fail: the poll and the sync at 70 s, the sync at 85 s, and at 100 s the fourth and the
 * fifth, which are over the threshold of 3. The HPA is then told 25 x 4. */
Test(explain_decisions, keda_falls_back_after_the_failure_threshold)
{
    g_autoptr(Scratch) scratch = with(KEDA("", "fallback: {failureThreshold: 3, replicas: 4},",
                                           "type: aws-sqs-queue, metadata: {queueLength: '25'}"),
                                      "start = 1, " JOBS("20"), "{ at = 60, metrics_outage = '10m' }");
    expect_at(scratch, 85,
              TEXT_LIST("The reply by KEDA", "3 failures in a row", "not over the failureThreshold of 3",
                        "the HPA gets an error", "<unknown>"));
    expect_at(scratch, 100,
              TEXT_LIST("is in fallback, and counts as active", "told 25 x 4 = 100", "scales from 1 to 4"));
    g_autoptr(json_t) json = program_json(scratch, 0, "explain scenario.lua --engine flow --at 100");
    cr_expect_str_eq(json_string_value(json_at(json, "decisions.0.autoscaler")), "keda");
    cr_expect_str_eq(json_string_value(json_at(json, "decisions.0.kind")), "poll");
    cr_expect_str_eq(json_string_value(json_at(json, "decisions.0.mode")), "fallback");
    cr_expect_str_eq(json_string_value(json_at(json, "decisions.0.steps.1.step")), "trigger");
    cr_expect_eq(json_number_at(json, "decisions.0.next_s"), 130);
    cr_expect_eq(json_number_at(json, "syncs.0.after"), 4);
}

/* With 6 partitions and a threshold of 10, a lag of 500 is reported as 60. */
Test(explain_decisions, keda_caps_a_lag_and_obeys_a_pause)
{
    g_autoptr(Scratch) kafka =
        with(KEDA("", "", "type: kafka, metadata: {lagThreshold: '10', partitions: '6'}"), JOBS("500"), "");
    expect_at(kafka, 30, TEXT_LIST("jobs is 500", "6 partitions, the HPA is told 60"));
    g_autoptr(Scratch) paused =
        with(KEDA("autoscaling.keda.sh/paused-replicas: '2'", "", REDIS), "load = 1, start = 5", "");
    expect_at(paused, 10, TEXT_LIST("paused-replicas", "scales from 5 to 2"));
}

/* The target is 70. At 62 s two of the buckets hold 1,040 and the others 140: the stable mean is 170, and the
 * panic mean 440. That asks for 7, which is 350% of the 2 ready pods. */
Test(explain_decisions, knative_panics)
{
    g_autoptr(Scratch) scratch =
        with(KNATIVE(ANNOTATION("max-scale", "5")), "load = curve.steps { { 0, 140 }, { 60, 1040 } }", "");
    expect_at(scratch, 63,
              TEXT_LIST("by Knative for web at 1m2s", "100 x 70% = 70 requests a second",
                        "over 1m is 170; / 70 = 2.42857, rounded up to 3",
                        "over 6s is 440; / 70 = 6.28571, rounded up to 7",
                        "7 / 2 ready = 350%, which reaches the panic threshold of 200%", "panic, until 2m2s",
                        "max-scale cuts 7 to 5", "scales from 2 to 5", "--at 1m4s"));
}

/* A mean of 100 asks for 2, and the down rate of 2 keeps 5 of the 10 ready pods. */
Test(explain_decisions, knative_is_held_by_its_rate_and_its_delay)
{
    g_autoptr(Scratch) scratch =
        with(KNATIVE(ANNOTATION("scale-down-delay", "1m")), "load = 100, start = 10", "");
    expect_at(scratch, 2,
              TEXT_LIST("allow 5 to 10000", "stable window's 2 becomes 5", "scales from 10 to 5"));
    expect_at(scratch, 10, TEXT_LIST("allow 2 to 5000", "saw a higher count, so 2 becomes 5", "stays at 5"));
}

/* The stable window is empty from 120 s, when the revision becomes inactive. With a burst capacity of 0 the
 * grace period of 30 s starts only then. */
Test(explain_decisions, knative_scales_to_zero_after_the_grace_period)
{
    g_autoptr(Scratch) scratch = with(KNATIVE(ANNOTATION("target-burst-capacity", "0")),
                                      "load = curve.steps { { 0, 10 }, { 60, 0 } }", "");
    expect_at(scratch, 130, TEXT_LIST("its pods until 2m30s", "stays at 1"));
    expect_at(scratch, 150, TEXT_LIST("nothing keeps a pod", "scales from 1 to 0"));
}

Test(explain_decisions, the_proxy_counts_its_idle_time_from_the_last_request)
{
    g_autoptr(Scratch) scratch =
        with(WEB, "wake = { idle = '2m' }, load = curve.steps { { 0, 10 }, { 59.5, 0 }, { 300, 10 } }", "");
    expect_at(scratch, 179,
              TEXT_LIST("none since 1m ", "2m without a request would end at 3m ", "stays at 1"));
    expect_at(scratch, 180, TEXT_LIST("ended at 3m,", "scales from 1 to 0"));
    expect_at(scratch, 301, TEXT_LIST("activates the workload", "scales from 0 to 1"));
}

Test(explain_decisions, a_functions_answer_is_rounded_up)
{
    g_autoptr(Scratch) scratch = with(WEB, "load = 1, start = 1, autoscaler = function() return 3.2 end", "");
    expect_at(scratch, 12,
              TEXT_LIST("at 10s", "returns 3.2", "rounded up to 4", "scales from 1 to 4", "--at 25s"));
}

/* A steady 500m lies in the bucket that ends at 511m, which the margin makes 587m. */
Test(explain_decisions, the_vpa_recommends)
{
    g_autoptr(Scratch) scratch =
        with(VPA("resourcePolicy: {containerPolicies: [{containerName: app, maxAllowed: {cpu: 550m}}]}"),
             "load = 500", "");
    expect_at(scratch, 600,
              TEXT_LIST("cpu: the 90th percentile is 511m, + 15% = 587m; maxAllowed cuts it to 550m",
                        "the pod's minimum raises it to 250.0Mi", "recommends 550m of cpu for app",
                        "1 pod: the cpu request of app, 100m, is under the lower bound",
                        "fewer pods than minReplicas, 2", "evicts 0 pods"));
}

/* Of four pods, two may be down at a time. The event log tells when the first go. */
Test(explain_decisions, the_vpa_evicts_half_of_the_pods)
{
    g_autoptr(Scratch) scratch = with(VPA(""), "load = 2000, start = 4", "");
    json_decref(program_json(scratch, 0, "run scenario.lua --engine flow --out out"));
    g_autofree char *log = program_file(scratch, "out/events.jsonl");
    const char *eviction = strstr(log, "EvictedByVPA");
    cr_assert(eviction);
    g_autoptr(json_t) event =
        json_loads(g_strrstr_len(log, eviction - log, "{"), JSON_DISABLE_EOF_CHECK, NULL);
    expect_at(scratch, (int)json_number_at(event, "t") + 1,
              TEXT_LIST("2 pods: the cpu request", "; evicted", "2 pods:", "at most half", "evicts 2 pods"));
}

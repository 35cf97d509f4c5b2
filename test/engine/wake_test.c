/* HTTP wake-up. The times follow from its rules: a look each second, `idle` after the last request, and a
 * wake that lasts as long as the pod's start. */
#include "models/autoscalers/wake.h"

#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

#define SERVICE "{apiVersion: v1, kind: Service, metadata: {name: front}, spec: {selector: {app: web}}}\n"
#define ROUTE(annotations)                                                                                   \
    "---\n{apiVersion: gateway.networking.k8s.io/v1beta1, kind: HTTPRoute,\n"                                \
    " metadata: {name: door, annotations: {" annotations                                                     \
    "}}, spec: {rules: [{backendRefs: [{name: front}]}]}}\n"
#define TARGET(value) "itsh.dev/scale-to-zero-target-concurrency: " value
#define WEB TEXT_DEPLOYMENT("web", "")
#define ONE_AT(time) "curve.burst { at = " #time ", count = 1 }"

Test(wake, it_is_awake_for_just_the_idle_time_after_a_request)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    Wake wake = {0};
    int32_t replicas = 1, quiet_s = 0;
    for (TimeMs now_ms = SECOND_MS; now_ms < DAY_MS; now_ms += SECOND_MS) {
        const bool active = g_rand_double(random) < 0.005;
        quiet_s = active ? 0 : quiet_s + 1;
        replicas = wake_look(&wake, 300 * SECOND_MS, now_ms, active, replicas).replicas;
        cr_assert_eq(replicas, quiet_s < 300);
    }
}

Test(wake, both_engines_hold_the_request_that_wakes_it)
{
    const SmallRun run = {.app = "wake = {}, startup = 20, load = " ONE_AT(100), .duration = "10m"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    for (EngineChoice engine = ENGINE_FLOW; engine <= ENGINE_REQUESTS; engine++) {
        g_autoptr(Result) result =
            result_of_run(spec, &(RecordOptions){.engine = engine, .findings = true}, NULL);
        const WorkloadResult *web = result->workloads;
        cr_expect_float_eq(web->served, 1, 1e-6);
        cr_expect_eq(web->wakes, 1);
        cr_expect_eq(web->replicas_final, 0);
        cr_expect_float_eq(web->latency.mean_s, 22.5, 2.5);
        cr_expect_float_eq(web->replicas_mean * 600, 322, 4);
        cr_expect_null(finding_with_code(result->findings, "manual-zero"));
    }
}

Test(wake, kept_awake)
{
    const SmallRun rare = {.app = "wake = {}, load = curve.every { period = '20m' }", .duration = "1h"};
    const SmallRun often = {.app = "wake = {}, load = curve.every { period = '1m' }", .duration = "1h"};
    cured_by(&rare, IN_RUN, &often, "kept-awake", LEVEL_WARNING, "one request every 1m");
    spares(IN_RUN, &(SmallRun){.app = "wake = {}, load = 50", .duration = "1h"}, NULL, "kept-awake");
}

Test(wake, timeout)
{
    const SmallRun run = {.app = "wake = { hold = 20 }, startup = 45, load = " ONE_AT(100)};
    cured_by_its_fix(IN_RUN, &run, "wake-timeout", LEVEL_WARNING, "45s to start");
}

/* Little's law: 200 a second for 200ms each need 40 workers. */
#define CROWD "load = 200, wait_per_request = '200ms', workers = 12, max_waiting = 60, start = 1, "

Test(wake, concurrency_too_high)
{
    cured_by_its_fix(IN_RUN, &(SmallRun){.app = CROWD "wake = {}"}, "concurrency-too-high", LEVEL_WARNING,
                     "full at about 12");
}

/* Without a bound on the line, it grows until the HPA reacts, and all pods but one go again. */
Test(wake, concurrency_too_high_without_a_bound_on_the_line)
{
    const SmallRun run = {.app = "load = 200, wait_per_request = '200ms', workers = 12, start = 1, wake = {}",
                          .duration = "30m"};
    cured_by_its_fix(IN_RUN, &run, "concurrency-too-high", LEVEL_WARNING, "fewer pods than the load needed");
}

Test(wake, the_fixes_of_hpa_findings_are_its_own_settings)
{
    const SmallRun run = {.app = CROWD "wake = { target_concurrency = 8, max = 2 }"};
    g_auto(GStrv) settings = raises(IN_RUN, &run, "at-max-replicas", LEVEL_WARNING, "2");
    cr_expect(g_str_has_prefix(settings[0], "app.wake.max="));
    spares(IN_RUN, &run, settings, "at-max-replicas");
}

Test(wake, a_route_is_followed_through_its_service)
{
    g_autoptr(Spec) spec =
        spec_from_text(SERVICE WEB TEXT_DEPLOYMENT("zoo", "") ROUTE(TARGET("'10'")), NULL, NULL);
    cr_expect_eq(spec->workloads[0].range.by, &WAKE_AUTOSCALER);
    cr_expect_eq(spec->workloads[0].hpas[0].spec.metrics[0].target, 10000);
    cr_expect_eq(spec->workloads[1].range.by, NULL);
    g_autoptr(Spec) any = spec_from_text(SERVICE WEB ROUTE("itsh.dev/scale-to-zero-x: 'no'"), NULL, NULL);
    cr_expect_eq(any->workloads[0].hpas[0].spec.metrics[0].target, 100000);
    g_autoptr(Spec) plain = spec_from_text(WEB ROUTE("team: docs"), "return { duration = 60 }", NULL);
    cr_expect_eq(plain->workloads[0].range.by, NULL);
}

Test(wake, a_route_beside_an_hpa_names_both_outcomes)
{
    const SmallRun run = {.hpa = HPA_ON_CPU(1, 5, 50), .manifests = SERVICE ROUTE(TARGET("'10'"))};
    cured_by_its_fix(IN_CHECK, &run, "two-autoscalers", LEVEL_ERROR, "ScaleToZeroHPAConflict");
    cured_by_its_fix(IN_RUN, &run, "two-autoscalers", LEVEL_ERROR, "ScaleToZeroError");
}

#define HTTP_SCALED_OBJECT(fields)                                                                           \
    "---\n{apiVersion: http.keda.sh/v1alpha1, kind: HTTPScaledObject, metadata: {name: web},\n"              \
    " spec: {scaleTargetRef: {name: web, service: front, port: 80}, " fields "}}\n"
#define INTERCEPTOR_ROUTE(fields)                                                                            \
    "---\n{apiVersion: http.keda.sh/v1beta1, kind: InterceptorRoute, metadata: {name: door},\n"              \
    " spec: {target: {service: front, port: 80}, " fields "}}\n"
#define PUSHED_BY(metadata)                                                                                  \
    "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: own},\n"                       \
    " spec: {scaleTargetRef: {name: web}, triggers: [{type: external-push, metadata: {" metadata "}}]}}\n"
#define CONCURRENCY(target) "concurrency: {targetValue: " #target "}"
#define RATE(target) "requestRate: {targetValue: " #target "}"

static WorkloadResult outcome(const SmallRun *run, EngineChoice engine)
{
    g_autoptr(Spec) spec = small_run_spec(run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = engine});
    return result->workloads[0];
}

/* The add-on's rules: the cooldown, up to one poll of 15s, and with a rate its window of 1m. The request is
 * open, or the rate's samples lag, for up to 3s more. */
Test(add_on, from_the_last_request_to_zero)
{
    for (EngineChoice engine = ENGINE_FLOW; engine <= ENGINE_REQUESTS; engine++) {
        SmallRun run = {.manifests = HTTP_SCALED_OBJECT(""), .app = "load = " ONE_AT(100)};
        const WorkloadResult web = outcome(&run, engine);
        cr_expect_float_eq(web.served, 1, 1e-6);
        cr_expect_float_eq(web.replicas_mean * 600, 309, 9);
        run.manifests = HTTP_SCALED_OBJECT("scalingMetric: {requestRate: {}}");
        run.app = "load = curve.spike { peak = 20, at = 100, hold = 1 }";
        cr_expect_float_eq(outcome(&run, engine).replicas_mean * 600, 360, 18);
    }
}

/* 1200 requests a minute are a rate of 20, which is 4 pods at 5 each; in buckets of 2s it is 40. */
Test(add_on, a_rate_is_for_each_bucket)
{
    SmallRun run = {.manifests = HTTP_SCALED_OBJECT("scalingMetric: {" RATE(5) ", " CONCURRENCY(1) "}"),
                    .app = "load = 20, start = 1"};
    cr_expect_eq(outcome(&run, ENGINE_REQUESTS).replicas_final, 4);
    run.manifests = HTTP_SCALED_OBJECT("scalingMetric: {requestRate: {targetValue: 5, granularity: 2s}}");
    cr_expect_eq(outcome(&run, ENGINE_REQUESTS).replicas_final, 8);
}

Test(add_on, a_route_with_both_gives_two_metrics)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB PUSHED_BY("interceptorRoute: door")
                           INTERCEPTOR_ROUTE("scalingMetric: {" RATE(40) ", " CONCURRENCY(8) "}"),
                       NULL, TEXT_LIST("hpa.target=6", "hpa.maxReplicas=7"));
    const HpaSpec *hpa = &spec->workloads[0].hpas[0].spec;
    cr_assert_eq(hpa->metric_count, 2);
    cr_expect(hpa->metrics[0].target == 6000 && hpa->metrics[1].target == 40000 && hpa->max_replicas == 7);
}

Test(add_on, a_scaled_object_that_names_it_is_no_rival)
{
    spares(IN_CHECK, &(SmallRun){.manifests = HTTP_SCALED_OBJECT("") PUSHED_BY("httpScaledObject: web")},
           NULL, "two-autoscalers");
    g_strfreev(raises(IN_CHECK, &(SmallRun){.hpa = HPA_ON_CPU(1, 5, 50), .manifests = HTTP_SCALED_OBJECT("")},
                      "two-autoscalers", LEVEL_ERROR, "web"));
}

Test(add_on, findings_have_fixes_that_work)
{
    SmallRun run = {.manifests = HTTP_SCALED_OBJECT(""), .app = CROWD};
    cured_by_its_fix(IN_RUN, &run, "concurrency-too-high", LEVEL_WARNING, "target is 100");
    run.manifests = HTTP_SCALED_OBJECT("replicas: {max: 2}, targetPendingRequests: 8");
    cured_by_its_fix(IN_RUN, &run, "at-max-replicas", LEVEL_WARNING, "2");
    run.app = "startup = 45, load = " ONE_AT(100);
    cured_by_its_fix(IN_RUN, &run, "wake-timeout", LEVEL_WARNING, "held for 30s");
    run.manifests = PUSHED_BY("interceptorRoute: door")
        INTERCEPTOR_ROUTE("scalingMetric: {" CONCURRENCY(8) "}, timeouts: {readiness: 20s}");
    cured_by_its_fix(IN_RUN, &run, "wake-timeout", LEVEL_WARNING, "held for 20s");
    run.manifests = PUSHED_BY("interceptorRoute: door")
        INTERCEPTOR_ROUTE("scalingMetric: {" CONCURRENCY(8) "}, coldStart: {placeholder: {}}");
    cured_by_its_fix(IN_CHECK, &run, "never-wakes", LEVEL_ERROR, "placeholder");
    cr_expect_eq(outcome(&run, ENGINE_REQUESTS).wakes, 0);
}

Test(add_on, bad_input)
{
    assert_text_refused((InputText){.manifests = WEB PUSHED_BY("interceptorRoute: door")},
                        "InterceptorRoute/door is not given");
    assert_text_refused((InputText){.manifests = WEB PUSHED_BY("interceptorRoute: door")
                                        INTERCEPTOR_ROUTE("scalingMetric: {}")},
                        "concurrency, requestRate or both");
    assert_text_refused((InputText){.manifests = WEB HTTP_SCALED_OBJECT("scaleDownPeriod: 5")},
                        "scaledownPeriod");
}

Test(wake, bad_input)
{
    assert_text_refused((InputText){.manifests = WEB ROUTE(TARGET("'10'"))}, "Service/front is not given");
    assert_text_refused((InputText){.manifests = SERVICE WEB ROUTE(TARGET("'0'"))}, "a whole number from 1");
    assert_text_refused((InputText){.manifests = SERVICE TEXT_DEPLOYMENT("zoo", "") ROUTE(TARGET("'1'"))},
                        "selects the pods of no workload");
    assert_text_refused((InputText){.manifests = SERVICE WEB ROUTE(TARGET("'10'")),
                                    .scenario = "return { apps = { web = { wake = { idle = 299 } } } }"},
                        "at least 300s");
    assert_text_refused((InputText){.manifests = WEB,
                                    .scenario = "return { apps = { web = { kind = 'queue', wake = {} } } }"},
                        "this is a queue");
    assert_text_refused(
        (InputText){.manifests = WEB,
                    .scenario = "return { events = { { at = 5, set = { ['app.wake.max'] = 2 } } } }"},
        "cannot change during a run");
}

Test(wake, a_monitor_keeps_knative_awake)
{
    g_autoptr(Spec) spec = spec_from_text(
        "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: {spec: "
        "{containers: [{image: 'web:1'}]}}}}",
        "return { duration = '1h', apps = { web = { load = curve.every { period = 30 } } } }", NULL);
    g_autoptr(Result) result =
        result_of_run(spec, &(RecordOptions){.engine = ENGINE_REQUESTS, .findings = true}, NULL);
    cr_expect_not_null(finding_with_code(result->findings, "kept-awake"));
    g_autoptr(Result) flow = small_run_result(spec, (RecordOptions){.findings = true});
    cr_expect_not_null(finding_with_code(flow->findings, "kept-awake"));
    /* Each request of 10 ms falls in the window of the next, though it ends within one step of flow. */
    cr_expect_eq(result->workloads->wakes, 1);
    cr_expect_eq(flow->workloads->wakes, 1);
}

/* ScaledObjects from manifest to result. Expected values follow the rules of KEDA v2.20 and the HPA. */
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"
#include "test/support/timeline.h"

#define OBJECT_WITH(metadata, spec)                                                                          \
    "---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {" metadata                           \
    "}, spec: {scaleTargetRef: {name: web}, " spec "}}\n"
#define SCALED(spec) OBJECT_WITH("name: web", spec)
#define SQS(more) "triggers: [{type: aws-sqs-queue, metadata: {queueURL: '${URL}', " more "}}]"
#define QUERY(text) SCALED("triggers: [{type: prometheus, metadata: {threshold: '10', query: '" text "'}}]")
#define FIXED(value) "load = 1, start = 3, metrics = { m = function() return " #value " end }"
#define ON_M(type, metadata)                                                                                 \
    "triggers: [{type: prometheus, name: m, metricType: " type ", metadata: {" metadata "}}]"
#define ON_CPU "triggers: [{type: cpu, metricType: Utilization, metadata: {value: '50'}}]"
#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1}")

Test(keda_run, a_value_of_130_against_25_on_3_pods)
{
    g_autoptr(Played) average =
        play((SmallRun){.manifests = SCALED(ON_M("AverageValue", "threshold: '25'")), .app = FIXED(130)});
    cr_expect_eq(played_at(average, 11)->replicas, 6);
    g_autoptr(Played) value = play((SmallRun){
        .manifests =
            SCALED("advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {policies: "
                   "[{type: Pods, value: 50, periodSeconds: 15}]}}}}, " ON_M("Value", "threshold: '25'")),
        .app = FIXED(130),
        .duration = "20s"});
    cr_expect_eq(played_at(value, 11)->replicas, 16);
}

Test(keda_run, activation_overrides_scaling)
{
    g_autoptr(Played) run = play(
        (SmallRun){.manifests = SCALED(ON_M("AverageValue", "threshold: '10', activationThreshold: '50'")),
                   .app = FIXED(40)});
    cr_expect_eq(played_at(run, 590)->replicas, 0);
    cured_by_its_fix(IN_RUN,
                     &(SmallRun){.manifests = SCALED(SQS("activationQueueLength: '600'")),
                                 .app = "load = curve.burst { at = 60, count = 600 }"},
                     "never-wakes", LEVEL_WARNING, "here 600");
}

Test(keda_run, an_outage_falls_back_and_wakes_it)
{
    g_autoptr(Played) run =
        play((SmallRun){.manifests = SCALED("fallback: {failureThreshold: 3, replicas: 4}, " SQS("")),
                        .app = "load = 0",
                        .scenario = "events = { { at = 60, metrics_outage = '5m' } }"});
    cr_expect_eq(played_at(run, 90)->replicas, 0);
    cr_expect_eq(played_at(run, 200)->replicas, 4);
}

Test(keda_run, cron_is_a_floor_within_its_window)
{
    g_autoptr(Played) run =
        play((SmallRun){.manifests = SCALED("triggers: [{type: cron, metadata: {timezone: UTC, start: '5 * * "
                                            "* *', end: '15 * * * *', desiredReplicas: '3'}}]"),
                        .app = "load = 0",
                        .duration = "30m"});
    cr_expect_eq(played_at(run, 290)->replicas, 0);
    cr_expect_eq(played_at(run, 890)->replicas, 3);
    cr_expect_eq(played_at(run, 1230)->replicas, 0);
}

Test(keda_run, a_pause_holds_the_replicas)
{
    const SmallRun paused = {
        .manifests =
            OBJECT_WITH("name: web, annotations: {autoscaling.keda.sh/paused-replicas: '2'}", SQS("")),
        .app = "load = 5000, start = 5"};
    g_autoptr(Played) run = play(paused);
    cr_expect_eq(played_at(run, 590)->replicas, 2);
    g_strfreev(raises(IN_CHECK, &paused, "keda-paused", LEVEL_WARNING, "paused"));
}

Test(keda_run, findings_at_zero)
{
    cured_by_its_fix(IN_RUN,
                     &(SmallRun){.manifests = QUERY("sum(rate(requests[1m]))"),
                                 .app = "load = curve.burst { at = 200, count = 100 }"},
                     "nothing-holds-requests", LEVEL_WARNING, "does not hold");
    cured_by_its_fix(IN_CHECK,
                     &(SmallRun){.manifests = SCALED("idleReplicaCount: 1, minReplicaCount: 3, " SQS(""))},
                     "keda-idle-undone", LEVEL_WARNING, "take turns");
}

Test(keda_run, two_autoscalers)
{
    g_strfreev(raises(IN_CHECK, &(SmallRun){.hpa = HPA_ON_CPU(1, 5, 50), .manifests = SCALED(SQS(""))},
                      "two-autoscalers", LEVEL_ERROR, "KEDA refuses the ScaledObject"));
    g_strfreev(raises(IN_CHECK, &(SmallRun){.manifests = SCALED(SQS("")) OBJECT_WITH("name: zeta", SQS(""))},
                      "two-autoscalers", LEVEL_ERROR, "a run keeps web"));
    spares(IN_CHECK,
           &(SmallRun){.manifests =
                           SCALED(SQS("")) "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, "
                                           "metadata: {name: made, ownerReferences: [{kind: ScaledObject, "
                                           "name: web, controller: true}]}, "
                                           "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, "
                                           "name: web}, maxReplicas: 3}}"},
           NULL, "two-autoscalers");
}

Test(keda_run, queries_and_unknown_scalers)
{
    const struct {
        const char *manifests;
        Signal signal;
        double scale;
    } cases[] = {
        {WEB QUERY("sum(rate(http_requests_total{namespace=\"queue\"}[2m]))"), SIGNAL_RPS, 1},
        {WEB QUERY("sum(increase(http_request_duration_seconds_count[5m]))"), SIGNAL_RPS, 300},
        {WEB QUERY("histogram_quantile(0.9, rate(seconds_bucket[1m])) * 1000"), SIGNAL_LATENCY, 1000},
        {WEB QUERY("sum(jobs_pending)"), SIGNAL_BACKLOG, 1},
        {WEB SCALED("triggers: [{type: nats-jetstream, metadata: {activationLagThreshold: '2', lagThreshold: "
                    "'10'}}]"),
         SIGNAL_BACKLOG, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, NULL);
        const AttachedHpa *hpa = spec->workloads[0].hpas;
        cr_expect(hpa->sources[0].signal == cases[i].signal && hpa->sources[0].scale == cases[i].scale,
                  "case %zu", i);
        cr_expect_eq(hpa->spec.metrics[0].target, 10000);
        cr_expect(spec_assumes(spec, "(app.metrics.s0-"));
    }
}

Test(keda_run, version_1_and_hpa_settings)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB "---\n{apiVersion: keda.k8s.io/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: "
            "{scaleTargetRef: "
            "{deploymentName: web}, triggers: [{type: rabbitmq, metadata: {queueLength: '5'}}]}}",
        NULL,
        TEXT_LIST("hpa.minReplicas=2", "hpa.maxReplicas=9", "hpa.target=500m",
                  "hpa.behavior.scaleDown.stabilizationWindowSeconds=60", "keda.cooldownPeriod=7"));
    const WorkloadSpec *web = spec->workloads;
    const HpaSpec *hpa = &web->hpas[0].spec;
    cr_expect(spec_assumes(spec, "converted from keda.k8s.io/v1alpha1"));
    cr_expect(hpa->min_replicas == 2 && hpa->max_replicas == 9 && hpa->metrics[0].target == 500);
    cr_expect(hpa->down.window_ms == 60000 && web->keda->rules.cooldown_ms == 7000);
    cr_expect_eq(web->app.model.kind, SERVER_QUEUE);
}

Test(keda_run, refusals)
{
    const char *const cases[][2] = {
        {WEB SCALED("minReplicaCount: 5, maxReplicaCount: 2, " SQS("")), "at most maxReplicaCount"},
        {WEB SCALED("minReplicaCount: 2, idleReplicaCount: 2, " SQS("")), "less than minReplicaCount"},
        {WEB SCALED("triggers: []"), "at least one trigger"},
        {WEB SCALED("cooldown: 5, " SQS("")), "cooldownPeriod"},
        {WEB SCALED(SQS("queueLength: '${N}'")), "whole number"},
        {WEB SCALED(ON_M("Utilization", "threshold: '5'")), "AverageValue"},
        {WEB SCALED(ON_CPU), "only cpu and memory"},
        {TEXT_DEPLOYMENT("web", "") SCALED("minReplicaCount: 1, " ON_CPU), "has no cpu request"},
        {WEB SCALED("triggers: [{type: redis, name: a, metadata: {}}, {type: kafka, name: a, metadata: {}}]"),
         "no other trigger"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_text_refused((InputText){.manifests = cases[i][0]}, cases[i][1]);
    }
}

#define REDIS SCALED("triggers: [{type: redis, metadata: {listName: q, listLength: '5'}}]")

Test(keda_run, a_list_that_is_kept_empty_lets_it_sleep_under_load)
{
    cured_by_its_fix(IN_RUN, &(SmallRun){.manifests = REDIS, .app = "load = 2", .duration = "1h"},
                     "sleeps-under-load", LEVEL_WARNING, "jobs kept coming");
    spares(IN_RUN,
           &(SmallRun){
               .manifests = REDIS, .app = "load = curve.burst { at = 60, count = 600 }", .duration = "1h"},
           NULL, "sleeps-under-load");
}

Test(keda_run, a_wake_by_the_clock_has_nothing_to_notice)
{
    const SmallRun run = {.manifests = SCALED("triggers: [{type: cron, metadata: {timezone: UTC, start: '20 "
                                              "* * * *', end: '30 * * * *', desiredReplicas: '3'}}]"),
                          .app = "load = 1",
                          .duration = "1h"};
    g_autoptr(Spec) spec = small_run_spec(&run, NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true});
    cr_assert(result->workloads->zero.has_slowest);
    cr_expect_eq(result->workloads->zero.slowest.stage_s[STAGE_AUTOSCALER], 0);
    cr_expect_null(finding_with_code(result->findings, "never-wakes"));
    cr_expect_not_null(finding_with_code(result->findings, "asleep-with-work"));
}

Test(keda_run, constant_factors_scale_a_query)
{
    const struct {
        const char *manifests;
        double scale;
    } cases[] = {
        {WEB QUERY("60 * sum(rate(requests[2m]))"), 60},
        {WEB QUERY("sum(rate(requests[2m])) / 100"), 0.01},
        {WEB QUERY("2 * sum(rate(requests[2m]) * 1e2) / 8 or vector(0)"), 25},
        {WEB QUERY("1000 * sum(rate(t_sum[1m])) / sum(rate(t_count[1m]))"), 1000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, NULL);
        cr_expect_float_eq(spec->workloads[0].hpas[0].sources[0].scale, cases[i].scale, 1e-9, "case %zu", i);
        cr_expect_not(spec_assumes(spec, "not understood"), "case %zu", i);
    }
}

Test(keda_run, doubts_and_slips_come_first)
{
    const char *const cases[][2] = {
        {WEB QUERY("sum(rate(requests[2m])) / count(up)"), "arithmetic"},
        {WEB QUERY("avg(rate(requests[2m]))"), "per pod"},
        {WEB QUERY("sum(rate(container_cpu_usage_seconds_total[2m]))"), "not understood"},
        {WEB QUERY("sum(rate(requests{code=~\"5..\"}[2m]))"), "outcomes"},
        {WEB QUERY("avg(DCGM_FI_DEV_GPU_UTIL)"), "app.metrics.s0-prometheus"},
        {WEB SCALED(SQS("queueLenght: '500'")), "\"queueLenght\" and takes the default queueLength, 5"},
        {WEB SCALED(SQS("activationQueueLenght: '5'")), "default activationQueueLength, 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i][0], NULL, NULL);
        cr_expect(strstr(spec->assumptions->pdata[0], cases[i][1]), "case %zu", i);
    }
}

Test(keda_run, a_guessed_backlog_of_jobs_makes_a_queue)
{
    const struct {
        const char *manifests;
        bool queue;
    } cases[] = {
        {WEB QUERY("sum(rabbitmq_queue_messages)"), true},
        {WEB QUERY("sum(vllm:num_requests_waiting)"), false},
        {WEB "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: "
             "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 0, "
             "maxReplicas: 3, metrics: [{type: External, external: {metric: {name: queue_depth}, target: "
             "{type: AverageValue, averageValue: 5}}}]}}",
         true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, NULL);
        cr_expect_eq(workload_is_queue(spec->workloads), cases[i].queue, "case %zu", i);
        cr_expect_eq(spec_assumes(spec, "kind queue"), cases[i].queue, "case %zu", i);
    }
}

Test(keda_run, an_outdated_type_and_too_few_partitions)
{
    cured_by_its_fix(
        IN_CHECK,
        &(SmallRun){
            .manifests = SCALED(
                "minReplicaCount: 1, triggers: [{type: cpu, metadata: {type: Utilization, value: '60'}}]")},
        "keda-trigger-outdated", LEVEL_ERROR, "2.18");
    g_strfreev(
        raises(IN_RUN,
               &(SmallRun){.manifests = SCALED("triggers: [{type: kafka, metadata: {partitions: '2'}}]"),
                           .app = "load = 30, start = 2, cpu_per_request = '100ms'"},
               "overloaded", LEVEL_WARNING, "has 2 partitions"));
}

Test(keda_run, a_settled_start_has_no_more_consumers_than_partitions)
{
    /* 50 jobs a second at 100 ms need more than 5 pods. */
    g_autoptr(Played) run =
        play((SmallRun){.manifests = SCALED("triggers: [{type: kafka, metadata: {partitions: '3'}}]"),
                        .app = "load = 50, cpu_per_request = '100ms'",
                        .duration = "1m"});
    cr_expect_eq(played_at(run, 0)->replicas, 3);
}

#define FORMULA(text, more)                                                                                  \
    SCALED(                                                                                                  \
        "advanced: {scalingModifiers: {formula: '" text "', target: '1'}}, triggers: ["                      \
        "{type: prometheus, name: a, metadata: {threshold: '1', query: 'sum(rate(requests[1m]))'}}, " more   \
        "]")
#define WINDOW                                                                                               \
    "{type: cron, name: b, metadata: {timezone: UTC, start: '5 * * * *', end: '9 * * * *', "                 \
    "desiredReplicas: '7'}}"

Test(keda_run, a_formula_reads_all_its_triggers)
{
    /* 70 / 20 asks for 4 pods from the start, and the window for 7 more. */
    g_autoptr(Played) run = play((SmallRun){.manifests = FORMULA("a / 20 + b", WINDOW), .app = "load = 70"});
    cr_expect_eq(played_at(run, 0)->replicas, 4);
    cr_expect_eq(played_at(run, 500)->replicas, 11);
    g_autoptr(Played) replaced = play((SmallRun){
        .manifests = FORMULA("a / 20 + b", WINDOW),
        .app = "load = 1, start = 1, metrics = { ['composite-metric'] = function() return 3 end }"});
    cr_expect_eq(played_at(replaced, 500)->replicas, 3);
}

Test(keda_run, a_formula_drops_the_trigger_of_a_container)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB FORMULA("a", "{type: cpu, metricType: Utilization, metadata: {value: '50', containerName: app}}"),
        NULL, NULL);
    const HpaSpec *hpa = &spec->workloads[0].hpas[0].spec;
    cr_expect_eq(hpa->metric_count, 1);
    cr_expect(strstr(hpa->metrics[0].selector, "{scaledobject.keda.sh/name: web,}"));
}

#define ADD_ON(annotations, spec)                                                                            \
    "---\n{apiVersion: http.keda.sh/v1alpha1, kind: HTTPScaledObject, metadata: {name: web, "                \
    "annotations: {" annotations "}}, spec: {scaleTargetRef: {name: web}, " spec "}}\n"

Test(keda_run, what_is_not_understood_withholds_the_verdict)
{
    const struct {
        const char *manifests;
        guint gaps;
    } cases[] = {
        {WEB FORMULA("a + b", WINDOW), 0},
        {WEB FORMULA("[a, b] | sum()", WINDOW), 1},
        {WEB QUERY("sum(rate(requests[2m])) / count(up)"), 1},
        {WEB QUERY("avg(DCGM_FI_DEV_GPU_UTIL)"), 1},
        {WEB SCALED("triggers: [{type: kafka, metadata: {excludePersistentLag: 'true'}}]"), 1},
        {WEB SCALED(SQS("scaleOnDelayed: 'true'")), 0},
        {WEB ADD_ON("", "timeouts: {responseHeader: 500ms}"), 1},
        {WEB ADD_ON("", "timeouts: {responseHeader: 1h}"), 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, NULL);
        cr_expect_eq(spec->not_modelled->len, cases[i].gaps, "case %zu", i);
    }
}

#define HPA_ON_NAME(name)                                                                                    \
    "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: "         \
    "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3, metrics: [{type: " \
    "External, "                                                                                             \
    "external: {metric: {name: " name "}, target: {type: AverageValue, averageValue: 5}}}]}}"

Test(keda_run, shares_and_slots_are_bounded)
{
    const struct {
        const char *manifests;
        double most; /* of one pod with 16 workers */
        OverPods over;
    } cases[] = {
        {WEB QUERY("avg(vllm:gpu_cache_usage_perc)"), 1, OVER_PODS_MEAN},
        {WEB QUERY("100 * avg(vllm:kv_cache_usage_perc)"), 100, OVER_PODS_MEAN},
        {WEB QUERY("sum(DCGM_FI_DEV_GPU_UTIL{pod=~\"web.*\"})"), 100, OVER_PODS_SUM},
        {WEB QUERY("sum(vllm:num_requests_running)"), 16, OVER_PODS_SUM},
        {WEB QUERY("avg(phpfpm_active_processes)"), 16, OVER_PODS_MEAN},
        {WEB HPA_ON_NAME("busy_workers"), 16, OVER_PODS_SUM},
        {WEB HPA_ON_NAME("gpu_duty_cycle"), 100, OVER_PODS_MEAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, TEXT_LIST("app.workers=16"));
        const MetricSource *source = spec->workloads[0].hpas[0].sources;
        cr_expect(source->signal == SIGNAL_WORKER_UTILIZATION && source->scale == cases[i].most &&
                      source->over_pods == cases[i].over,
                  "case %zu", i);
        cr_expect(spec_assumes(spec, "workers that are busy") && spec->not_modelled->len == 0, "case %zu", i);
    }
}

Test(keda_run, options_of_scalers)
{
    const struct {
        const char *manifests;
        int32_t partitions;
        int64_t target;
    } cases[] = {
        {WEB SCALED("triggers: [{type: kafka, metadata: {topic: t, partitionLimitation: '1,2, 10-12,11'}}]"),
         5, 10},
        {WEB SCALED(
             "triggers: [{type: kafka, metadata: {topic: t, partitionLimitation: '2-9', partitions: '6'}}]"),
         4, 10},
        {WEB SCALED(
             "triggers: [{type: kafka, metadata: {topic: t, partitions: '6', allowIdleConsumers: 'true', "
             "ensureEvenDistributionOfPartitions: 'true'}}]"),
         6, 10},
        {WEB SCALED("triggers: [{type: azure-servicebus, metadata: {queueLength: '50'}}]"), 0, 5},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Spec) spec = spec_from_text(cases[i].manifests, NULL, NULL);
        cr_expect_eq(spec->workloads[0].keda->triggers[0].partitions, cases[i].partitions, "case %zu", i);
        cr_expect_eq(spec->workloads[0].hpas[0].spec.metrics[0].target, cases[i].target * 1000, "case %zu",
                     i);
    }
}

Test(keda_run, the_add_on_passes_on_annotations_and_prefers_the_failover_timeout)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB ADD_ON("autoscaling.keda.sh/paused-replicas: '2'",
                   "timeouts: {conditionWait: 5s}, coldStartTimeoutFailoverRef: {timeoutSeconds: 12}"),
        NULL, NULL);
    cr_expect(spec->workloads[0].keda->paused && spec->workloads[0].keda->paused_replicas == 2);
    cr_expect_eq(spec->workloads[0].add_on.hold_ms, 12000);
}

Test(keda_run, a_scaler_that_cannot_connect_never_falls_back)
{
    g_autoptr(Played) run = play((SmallRun){
        .manifests =
            SCALED("fallback: {failureThreshold: 3, replicas: 4}, triggers: [{type: redis, metadata: {}}]"),
        .app = "load = 0",
        .scenario = "events = { { at = 60, metrics_outage = '5m' } }"});
    cr_expect_eq(played_at(run, 300)->replicas, 0);
}

Test(keda_run, activation_compares_the_unrounded_value)
{
    g_autoptr(Played) run =
        play((SmallRun){.manifests = SCALED(ON_M("AverageValue", "threshold: '10'")), .app = FIXED(0.0004)});
    cr_expect_eq(played_at(run, 590)->replicas, 1);
}

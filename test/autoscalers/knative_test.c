/* Expected values are worked out from the rules of Knative Serving 1.23, in docs/knative.md. */
#include <criterion/criterion.h>

#include "models/autoscalers/knative.h"
#include "test/support/finding_cases.h"
#include "test/support/spec_from_text.h"

#define SERVICE(own, annotations, fields)                                                                    \
    "---\n{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: thumbs, labels: {" own "}}, " \
    "spec: {template: {metadata: {annotations: {" annotations                                                \
    "}}, spec: {containers: [{image: 'thumbs:1'}], " fields "}}}}\n"
#define A KNATIVE_PREFIX

static const KnativeSpec USUAL = {.capacity = 100,
                                  .utilization = 0.7,
                                  .window_ms = 60000,
                                  .panic_window_share = 0.1,
                                  .panic_threshold = 2,
                                  .up_rate = 1000,
                                  .down_rate = 2,
                                  .max = 1000,
                                  .initial = 1,
                                  .activation = 1,
                                  .grace_ms = 30000,
                                  .progress_deadline_ms = 600000,
                                  .scales_to_zero = true,
                                  .burst_capacity = 211};

static KnativeDecision decide_once(const KnativeSpec *spec, KnativeMeans means, int32_t ready)
{
    Knative *knative = knative_new(false, ready);
    const KnativeDecision decision = knative_decide(knative, spec, 0, means, ready, ready);
    knative_free(knative);
    return decision;
}

Test(knative, panics_at_twice_the_ready_pods_and_at_most_halves)
{
    const KnativeDecision up = decide_once(&USUAL, (KnativeMeans){150, 400}, 2);
    cr_expect(up.panicking && up.replicas == 6 && up.excess_burst_capacity == -411);
    const KnativeDecision down = decide_once(&USUAL, (KnativeMeans){100, 100}, 10);
    cr_expect(!down.panicking && down.replicas == 5 && down.excess_burst_capacity == 689);
}

Test(knative, rates_count_ready_pods_and_a_panic_lasts_a_stable_window)
{
    KnativeSpec spec = USUAL;
    spec.capacity = spec.up_rate = spec.down_rate = 10;
    spec.utilization = 1;
    Knative *knative = knative_new(false, 1);
    cr_expect_eq(knative_decide(knative, &spec, 0, (KnativeMeans){1000, 1001}, 1, 1).replicas, 10);
    cr_expect_eq(knative_decide(knative, &spec, 0, (KnativeMeans){1000, 1001}, 10, 10).replicas, 100);
    knative_free(knative);
    knative = knative_new(false, 10);
    cr_expect_eq(knative_decide(knative, &spec, 0, (KnativeMeans){100, 1000}, 10, 10).replicas, 100);
    cr_expect_eq(knative_decide(knative, &spec, 30000, (KnativeMeans){1, 1}, 100, 10).replicas, 100);
    cr_expect_eq(knative_decide(knative, &spec, 61000, (KnativeMeans){1, 1}, 100, 10).replicas, 1);
    knative_free(knative);
}

Test(knative, a_mean_starts_afresh_after_a_silent_window)
{
    KnativeSpec weighted = USUAL;
    weighted.weighted = true;
    Knative *knative = knative_new(false, 1);
    knative_record(knative, &USUAL, 1, 10);
    knative_record(knative, &USUAL, 2, 20);
    cr_expect_eq(knative_means(knative, &USUAL, 2).stable, 15);
    cr_expect_float_eq(knative_means(knative, &weighted, 2).stable, 0.2 * 20 + 0.16 * 10, 1e-6);
    cr_expect_eq(knative_means(knative, &USUAL, 62).stable, 0);
    cr_expect(isnan(knative_means(knative, &USUAL, 63).stable));
    knative_record(knative, &USUAL, 62, 4); /* a gap of exactly one window */
    cr_expect_eq(knative_means(knative, &USUAL, 62).stable, 4);
    knative_free(knative);
}

static int seconds_to_zero(const KnativeSpec *spec)
{
    Knative *knative = knative_new(false, 1);
    int second = -100;
    for (int32_t pods = 1; pods > 0 && second < 1000;) {
        second++;
        knative_record(knative, spec, second, second <= 0);
        if (second % 2 == 0) {
            pods = knative_decide(knative, spec, second * SECOND_MS, knative_means(knative, spec, second),
                                  pods, pods)
                       .replicas;
        }
    }
    knative_free(knative);
    return second;
}

Test(knative, the_way_to_zero)
{
    KnativeSpec spec = USUAL;
    cr_expect_eq(seconds_to_zero(&spec), 60);
    spec.burst_capacity = 0;
    cr_expect_eq(seconds_to_zero(&spec), 90);
    spec.retention_ms = 120000;
    cr_expect_eq(seconds_to_zero(&spec), 180);
    spec.scale_down_delay_ms = 100000;
    cr_expect_eq(seconds_to_zero(&spec), 278); /* the last wish for a pod is at 58 s */
}

Test(knative, a_decision_stays_within_the_bounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 500; i++) {
        KnativeSpec spec = USUAL;
        spec.min = g_rand_int_range(random, 0, 5);
        spec.max = spec.min + g_rand_int_range(random, 1, 20);
        const KnativeMeans means = {g_rand_double_range(random, 0, 3000),
                                    g_rand_double_range(random, 0, 3000)};
        const int32_t pods = decide_once(&spec, means, g_rand_int_range(random, 0, 40)).replicas;
        cr_assert(pods >= spec.min && pods <= spec.max);
    }
}

Test(knative, annotations_override_the_config_map)
{
    g_autoptr(Spec) spec = spec_from_text(
        SERVICE("", A "target: '20', " A "minScale: '2'",
                "containerConcurrency: 25") "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: "
                                            "config-autoscaler}, data: {min-scale: '1', stable-window: 2m}}\n"
                                            "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: other}, "
                                            "data: {stable-window: x}}\n",
        NULL, TEXT_LIST("knative.max-scale=30"));
    const WorkloadSpec *thumbs = &spec->workloads[0];
    cr_expect_float_eq(knative_target(thumbs->knative->autoscaler), 14, 1e-9);
    cr_expect_eq(thumbs->knative->autoscaler->window_ms, 120000);
    cr_expect(thumbs->range.min == 2 && thumbs->range.max == 30 && thumbs->app.model.workers == 25);
    assert_text_refused((InputText){.manifests = SERVICE("", A "window: 2s", "")}, "window");
    assert_text_refused((InputText){.manifests = SERVICE("", A "metric: cpu", "")}, "rps");
}

Test(knative, the_hpa_class_makes_an_hpa)
{
    g_autoptr(Spec) spec = spec_from_text(
        SERVICE("", A "class: hpa.autoscaling.knative.dev, " A "target: '60'", ""), NULL, NULL);
    const WorkloadSpec *thumbs = &spec->workloads[0];
    cr_assert(thumbs->hpa_count == 1 && !thumbs->knative->autoscaler);
    cr_expect(thumbs->hpas[0].spec.min_replicas == 1 && thumbs->hpas[0].spec.metrics[0].target == 60);
}

Test(knative, a_misplaced_annotation_has_no_effect_and_is_reported)
{
    g_autoptr(Spec) spec = spec_from_text(SERVICE(A "minScale: '3'", "", ""), NULL, NULL);
    cr_expect_eq(spec->workloads[0].range.min, 0);
    g_autoptr(GPtrArray) findings = findings_in_spec(spec);
    const Finding *finding = finding_with_code(findings, "annotation-ignored");
    cr_assert(finding);
    g_auto(GStrv) settings = fix_settings(finding_likeliest_fix(finding));
    cr_expect_str_eq(settings[0], "knative.min-scale=3");
    g_autoptr(Spec) cured = spec_from_text(SERVICE(A "minScale: '3'", "", ""), NULL, settings);
    g_autoptr(GPtrArray) left = findings_in_spec(cured);
    cr_expect(cured->workloads[0].range.min == 3 && !finding_with_code(left, "annotation-ignored"));
}

Test(knative, the_hpa_class_truncates_all_targets_but_a_percentage)
{
    const struct {
        char *metric;
        int64_t same_as;
    } rows[] = {{"knative.metric=cpu", 61}, {"knative.metric=memory", 60}, {"knative.metric=sessions", 60}};
    const char *service = SERVICE("", A "class: hpa.autoscaling.knative.dev", "");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *whole = g_strdup_printf("knative.target=%d", (int)rows[i].same_as);
        g_autoptr(Spec) a = spec_from_text(service, NULL, TEXT_LIST(rows[i].metric, "knative.target=60.5"));
        g_autoptr(Spec) b = spec_from_text(service, NULL, TEXT_LIST(rows[i].metric, whole));
        cr_expect_eq(a->workloads[0].hpas[0].spec.metrics[0].target,
                     b->workloads[0].hpas[0].spec.metrics[0].target);
    }
}

Test(knative, a_setting_takes_seconds_and_the_shortest_timeout_holds)
{
    g_autoptr(Spec) spec = spec_from_text(SERVICE("", "", "responseStartTimeoutSeconds: 7"), NULL,
                                          TEXT_LIST("knative.window=30"));
    cr_expect_eq(spec->workloads[0].knative->autoscaler->window_ms, 30000);
    cr_expect_eq(spec->workloads[0].app.model.timeout_s, 7);
    cr_expect_eq(spec->workloads[0].pod.grace_ms, 300000);
}

#define WITH_TRAFFIC(targets)                                                                                \
    "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: a}, spec: {traffic: [" targets     \
    "], "                                                                                                    \
    "template: {metadata: {name: a-2}, spec: {containers: [{image: a}]}}}}"

Test(knative, what_scales_otherwise_withholds_the_verdict)
{
    const char *const rows[][2] = {
        {SERVICE("cloud.googleapis.com/location: europe-west1", A "activation-scale: '1'", ""), "Cloud Run"},
        {SERVICE("", "run.googleapis.com/cpu-throttling: 'false', " A "metric: cpu", ""), "Cloud Run"},
        {SERVICE("", A "class: example.com/own, " A "metric: lag", ""), "example.com/own"},
        {WITH_TRAFFIC("{revisionName: a-1, percent: 10}, {latestRevision: true, percent: 90}"), "traffic"},
        {WITH_TRAFFIC("{revisionName: a-1, percent: 0, tag: old}, {revisionName: a-2, percent: 100}"), NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Spec) spec = spec_from_text(rows[i][0], NULL, NULL);
        cr_assert_eq(spec->not_modelled->len, rows[i][1] != NULL, "row %zu", i);
        if (rows[i][1]) {
            cr_expect_str_eq(g_array_index(spec->not_modelled, Unmodelled, 0).what, rows[i][1]);
        }
    }
}

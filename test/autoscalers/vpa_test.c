/* Expected values are worked from the formulas of VPA 1.7.1, which docs/vpa.md gives. */
#include <criterion/criterion.h>

#include "models/autoscalers/vpa_aggregates.h"
#include "models/autoscalers/vpa_updater.h"
#include "models/base/random.h"
#include "test/support/spec_from_text.h"

#define MIB (INT64_C(1) << 20)

static const VpaSpec DEFAULTS = {.mode = VPA_RECREATE, .min_replicas = 2};

static VpaRecommendation steady(int64_t millicores, int64_t bytes, int64_t days)
{
    VpaHistory history = {0};
    VpaPeak peak = {0};
    for (int64_t minute = 0; minute <= days * 1440; minute++) {
        vpa_record_cpu(&history, millicores, minute * MINUTE_MS);
        vpa_record_memory(&history, &peak, bytes, minute * MINUTE_MS);
    }
    VpaRecommendation result = vpa_recommend(&history, &VPA_DEFAULT_POLICY, 1);
    result.container = "app";
    return result;
}

Test(vpa, steady_cpu)
{
    /* Use, target, the bounds after a day, and after eight. */
    const int64_t rows[][6] = {{100, 126, 125, 252, 125, 141},
                               {500, 587, 585, 1174, 586, 660},
                               {1000, 1168, 1165, 2336, 1167, 1314}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const VpaRecommendation day = steady(rows[i][0], 0, 1);
        const VpaRecommendation eight = steady(rows[i][0], 0, 8);
        cr_expect_eq(day.target.of[RESOURCE_CPU], rows[i][1]);
        cr_expect_eq(day.lower.of[RESOURCE_CPU], rows[i][2]);
        cr_expect_eq(day.upper.of[RESOURCE_CPU], rows[i][3]);
        cr_expect_eq(eight.lower.of[RESOURCE_CPU], rows[i][4]);
        cr_expect_eq(eight.upper.of[RESOURCE_CPU], rows[i][5]);
    }
    cr_expect_eq(steady(500, 0, 100).target.of[RESOURCE_CPU], 587);
}

Test(vpa, steady_memory_and_the_floor)
{
    const VpaRecommendation day = steady(1, 500 * MIB, 1);
    cr_expect_eq(day.target.of[RESOURCE_MEMORY], 628694953);
    cr_expect_eq(day.lower.of[RESOURCE_MEMORY] / MIB, 598);
    cr_expect_eq(day.upper.of[RESOURCE_MEMORY] / MIB, 1199);
    cr_expect_eq(day.target.of[RESOURCE_CPU], 25);
    cr_expect_eq(steady(1, 1, 1).target.of[RESOURCE_MEMORY], 250 * MIB);
    cr_expect_eq(steady(500, 0, 0).upper.of[RESOURCE_CPU], INT64_C(100000000000000));
}

Test(vpa, a_kill_is_a_bumped_peak)
{
    const int64_t rows[][2] = {{1000, 1200}, {1, 101}};
    for (size_t i = 0; i < 2; i++) {
        VpaPeak peak = {0};
        vpa_record_oom(&(VpaHistory){0}, &peak, &VPA_DEFAULT_POLICY, rows[i][0] * MIB, 0);
        cr_expect_eq(peak.oom_bytes, rows[i][1] * MIB);
    }
}

Test(vpa, only_the_peak_of_a_day_counts_and_bounds_enclose_the_target)
{
    Random random = random_stream(4);
    VpaHistory history = {0};
    VpaPeak peak = {0};
    int64_t most = 0;
    for (int64_t minute = 0; minute < 300; minute++) {
        const int64_t bytes = (random_below(&random, 20) + minute * 10) * MIB;
        most = bytes > most ? bytes : most;
        vpa_record_memory(&history, &peak, bytes, minute * MINUTE_MS);
        vpa_record_cpu(&history, random_below(&random, 4000), minute * MINUTE_MS);
        const VpaRecommendation got = vpa_recommend(&history, &VPA_DEFAULT_POLICY, 1);
        cr_assert_eq(got.target.of[RESOURCE_MEMORY], steady(0, most, 0).target.of[RESOURCE_MEMORY]);
        cr_assert_leq(got.lower.of[RESOURCE_CPU], got.target.of[RESOURCE_CPU]);
        cr_assert_geq(got.upper.of[RESOURCE_CPU], got.target.of[RESOURCE_CPU]);
    }
}

static Container with_cpu(int64_t request, int64_t limit)
{
    return (Container){.name = "app",
                       .requests = {{request, 250 * MIB, RESOURCE_UNSET}},
                       .limits = {{limit, RESOURCE_UNSET, RESOURCE_UNSET}}};
}

Test(vpa, limits_follow_requests)
{
    const VpaRecommendation recommendation = steady(500, 0, 1);
    /* RequestsOnly, then request and limit before and after. */
    const int64_t rows[][5] = {
        {0, 200, 400, 587, 1174}, {0, 200, -1, 587, -1}, {0, -1, 400, 587, 587}, {1, 200, 400, 400, 400}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        VpaPolicy policy = VPA_DEFAULT_POLICY;
        policy.requests_only = rows[i][0];
        const VpaSpec spec = {.policies = &policy, .policy_count = 1};
        Container container = with_cpu(rows[i][1], rows[i][2]);
        vpa_size_container(&(VpaStatus){&spec, &recommendation, 1, NULL, 0}, &container);
        cr_expect_eq(container.requests.of[RESOURCE_CPU], rows[i][3]);
        cr_expect_eq(container.limits.of[RESOURCE_CPU], rows[i][4]);
    }
}

static bool due(int64_t request, int64_t hours, bool quick_oom)
{
    const VpaRecommendation recommendation = steady(500, 0, 1);
    const Container container = with_cpu(request, RESOURCE_UNSET);
    const PodTemplate pod = {.containers = &container, .container_count = 1};
    return vpa_judge_pod(&(VpaStatus){&DEFAULTS, &recommendation, 1, NULL, 0}, &pod, hours * HOUR_MS,
                         quick_oom)
        .due;
}

Test(vpa, candidates)
{
    cr_expect(due(584, 0, false) && due(1175, 0, false) && due(RESOURCE_UNSET, 0, false));
    cr_expect(!due(1000, 11, false) && due(1000, 12, false) && !due(640, 12, false));
    cr_expect(due(600, 0, true) && !due(587, 0, true));
}

Test(vpa, half_of_the_pods_may_go_in_one_run)
{
    const int64_t rows[][2] = {{1, 0}, {2, 1}, {3, 1}, {10, 5}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        VpaGroup group = {rows[i][0], rows[i][0], rows[i][0], 0};
        while (vpa_permission(&DEFAULTS, &group, false) == VPA_MAY_DISTURB) {
            group.disturbed++;
        }
        cr_expect_eq(group.disturbed, rows[i][1]);
    }
}

Test(vpa, a_container_that_controls_nothing_shares_the_minimum_unless_it_is_off)
{
    for (int off = 0; off <= 1; off++) {
        const VpaPolicy policy = {.container = "proxy", .off = off};
        VpaAggregates *aggregates = vpa_aggregates_new();
        vpa_aggregates_history(aggregates, "app", 1);
        vpa_aggregates_history(aggregates, "proxy", 1);
        g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(VpaRecommendation));
        vpa_aggregates_recommend(aggregates, &(VpaSpec){.policies = &policy, .policy_count = 1}, 0, all);
        cr_expect_eq(g_array_index(all, VpaRecommendation, 0).target.of[RESOURCE_MEMORY],
                     (off ? 250 : 125) * MIB);
        vpa_aggregates_free(aggregates);
    }
}

static VpaAction resize_unless_held(VpaCandidate *pod)
{
    return pod->resizing ? VPA_ACTION_WAITS : VPA_ACTION_RESIZED;
}

/* Of four pods, two may be disturbed in a run. The first two wait for an earlier resize, or do not. */
Test(vpa, held_resizes_and_the_mode_in_place_use_no_tolerance)
{
    const VpaRecommendation recommendation = steady(500, 0, 1);
    const Container container = with_cpu(100, RESOURCE_UNSET);
    const PodTemplate template = {.containers = &container, .container_count = 1};
    const struct {
        VpaMode mode;
        bool held;
        VpaAction last;
    } rows[] = {{VPA_IN_PLACE_OR_RECREATE, false, VPA_ACTION_NONE},
                {VPA_IN_PLACE_OR_RECREATE, true, VPA_ACTION_RESIZED},
                {VPA_IN_PLACE, false, VPA_ACTION_RESIZED}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        VpaCandidate pods[4];
        for (uint32_t n = 0; n < 4; n++) {
            pods[n] = (VpaCandidate){.number = n, .template = &template, .resizing = rows[i].held && n < 2};
        }
        const VpaSpec spec = {.mode = rows[i].mode, .min_replicas = 2};
        vpa_update_group(&(VpaStatus){&spec, &recommendation, 1, NULL, 0}, 4, pods, 4,
                         &(VpaClient){.resize = resize_unless_held});
        cr_expect_eq(pods[3].verdict.action, rows[i].last, "row %zu", i);
    }
}

#define VPA_OF(name, fields)                                                                                 \
    "---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: " name           \
    ", uid: a}, "                                                                                            \
    "spec: {targetRef: {kind: Deployment, name: web}, " fields "}}\n"
#define WEB TEXT_DEPLOYMENT("web", "")
#define RESTARTING                                                                                           \
    TEXT_DEPLOYMENT(                                                                                         \
        "web",                                                                                               \
        "}, resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}], securityContext: {")

Test(vpa, a_setting_that_makes_an_update_policy_gives_it_a_mode)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB VPA_OF("a", ""), NULL, TEXT_LIST("vpa.updatePolicy.minReplicas=1"));
    cr_expect(spec->workloads[0].vpa->mode == VPA_RECREATE && spec->workloads[0].vpa->min_replicas == 1);
}

Test(vpa, only_what_would_change_pods_withholds_the_verdict)
{
    const char *const rows[][2] = {
        {WEB VPA_OF("a", "recommenders: [{name: own}]"), "recommenders"},
        {WEB VPA_OF("a", "recommenders: [{name: default}]"), NULL},
        {WEB VPA_OF("a", "recommenders: [{name: own}], updatePolicy: {updateMode: 'Off'}"), NULL},
        {WEB VPA_OF("a", "startupBoost: {cpu: {type: Factor, factor: 2}}"), "startupBoost"},
        {WEB VPA_OF("a", "") VPA_OF("b", ""), "VerticalPodAutoscaler/b"},
        {RESTARTING VPA_OF("a", "updatePolicy: {updateMode: InPlaceOrRecreate}"), "resizePolicy"},
        {RESTARTING VPA_OF("a", ""), NULL},
        {WEB VPA_OF("a", "") "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: a}, "
                             "spec: {limits: [{type: Pod, max: {cpu: 4}}]}}",
         "LimitRange of type Pod"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Spec) spec = spec_from_text(rows[i][0], NULL, NULL);
        cr_assert_eq(spec->not_modelled->len, rows[i][1] != NULL, "row %zu", i);
        if (rows[i][1]) {
            cr_expect_str_eq(g_array_index(spec->not_modelled, Unmodelled, 0).what, rows[i][1]);
        }
    }
}

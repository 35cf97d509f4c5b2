/* An answer of `tune` passes its drills and keeps its rules. Expected values come from the HPA's arithmetic
 * and the prices in the scenarios. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "sim/study/tune/tune.h"
#include "sim/study/tune/tune_load.h"
#include "test/support/program.h"
#include "test/support/spec_from_text.h"

#define WEB(resources, least, most, target)                                                                  \
    TEXT_DEPLOYMENT("web", resources) TEXT_HPA("web", least, most, target)
#define ONE_CORE "requests: {cpu: 1}, limits: {cpu: 1}"
#define SCENARIO(duration, app, rest)                                                                        \
    "return { duration = '" duration "', apps = { web = { " app " } }, " rest " }"
#define LOOSE "expect = { p95 = '2s' }"
#define MIB (INT64_C(1) << 20)

static const TunePlan DRILLED = {.seeds = 1}, UNDRILLED = {.seeds = 1, .skip_drills = true};

/* `path` NULL takes the default ranges. */
static Tuning *tune(const char *manifests, const char *scenario, const char *path, const char *list,
                    TunePlan plan)
{
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){.manifests = manifests, .scenario = scenario});
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) values = path ? (Value *)yaml_text_option(list, "--vary", &error) : NULL;
    Tuning *tuning = tuning_run(inputs, &(TuneRange){path, values}, path != NULL, &plan, &error);
    cr_assert_not_null(tuning, "%s", error ? error->message : "");
    return tuning;
}

static const WorkloadSpec *best_of(const Tuning *tuning)
{
    cr_assert_not_null(tuning->best);
    return &tuning->best->spec->workloads[0];
}

static int64_t best_request(const Tuning *tuning, ResourceKind kind)
{
    return pod_template_main(&best_of(tuning)->pod)->requests.of[kind];
}

/* Four cores of work. With a minimum of 2 the rise begins on 2 pods, and new ones come too late; 6 pods carry
 * the peak as they are. */
Test(tune_safety, the_search_goes_on_when_the_cheapest_fails_a_drill)
{
    const char *manifests = WEB(ONE_CORE, 10, 20, 90);
    const char *scenario =
        SCENARIO("5m", "load = 40, cpu_per_request = '100ms', startup = '4m'", "expect = { p95 = '3s' }");
    g_autoptr(Tuning) cheapest = tune(manifests, scenario, "hpa.minReplicas", "[2, 8]", UNDRILLED);
    cr_assert_eq(best_of(cheapest)->range.min, 2);
    cr_assert_null(cheapest->drills[DRILL_STEEP_RISE].what);
    g_autoptr(Tuning) safe = tune(manifests, scenario, "hpa.minReplicas", "[2, 8]", DRILLED);
    cr_assert_eq(best_of(safe)->range.min, 8);
    cr_assert_eq(safe->rejected[FLAW_DRILL], 1);
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        cr_assert(safe->drills[kind].what && safe->drills[kind].chosen.passes);
    }
    cr_assert_gt(safe->drills[DRILL_MORE_CPU].today.p95_s,
                 1.1 * candidate_spread(safe->baseline, STAT_P95).mean);
}

/* A killed pod fails what is sent to it, whatever the maximum is. */
Test(tune_safety, a_drill_that_today_misses_too_is_passed_by_doing_no_worse)
{
    g_autoptr(Tuning) tuning = tune(WEB("requests: {cpu: 1}", 2, 9, 90),
                                    SCENARIO("5m", "load = 20", "expect = { failed = '0.001%' }"),
                                    "requests.cpu", "[500m]", DRILLED);
    cr_assert_eq(best_request(tuning, RESOURCE_CPU), 500);
    const TuneDrill *loss = &tuning->drills[DRILL_LOSS];
    cr_assert(!loss->today.meets && !loss->chosen.meets && loss->chosen.passes);
}

Test(tune_safety, memory_stays_above_use_and_is_raised_to_it)
{
    const char *const manifests[] = {WEB("requests: {cpu: 1, memory: 4Gi}", 2, 9, 70),
                                     WEB("requests: {cpu: 1, memory: 128Mi}", 2, 9, 70)};
    for (size_t i = 0; i < G_N_ELEMENTS(manifests); i++) {
        g_autoptr(Tuning) tuning = tune(manifests[i], SCENARIO("5m", "load = 10, memory = '900Mi'", LOOSE),
                                        "requests.memory", "[256Mi, 512Mi, 1Gi, 2Gi]", UNDRILLED);
        cr_assert_eq(best_request(tuning, RESOURCE_MEMORY), 1024 * MIB);
    }
    g_autoptr(Tuning) none = tune(manifests[1], SCENARIO("5m", "load = 10, memory = '900Mi'", LOOSE),
                                  "requests.memory", "[512Mi]", UNDRILLED);
    cr_assert(!none->best && none->flaw == FLAW_MEMORY);
}

/* Two pods that cannot scale use 300m each. */
Test(tune_safety, cpu_stays_above_use)
{
    g_autoptr(Tuning) tuning = tune(WEB("requests: {cpu: 1}", 2, 2, 70), SCENARIO("5m", "load = 60", LOOSE),
                                    "requests.cpu", "[100m, 250m, 400m]", UNDRILLED);
    cr_assert_eq(best_request(tuning, RESOURCE_CPU), 400);
    cr_assert_eq(tuning->rejected[FLAW_CPU], 2);
}

/* One core of work at a target of 20% wants five pods. */
Test(tune_safety, a_maximum_that_holds_the_autoscaler_is_no_saving)
{
    g_autoptr(Tuning) tuning = tune(WEB(ONE_CORE, 1, 12, 20), SCENARIO("5m", "load = 100", LOOSE),
                                    "hpa.maxReplicas", "[3]", UNDRILLED);
    cr_assert_eq(best_of(tuning)->range.max, 12);
    cr_assert_eq(tuning->rejected[FLAW_AT_MAXIMUM], 1);
}

#define WAVES "load = curve.sine { low = 4, high = 16, period = '5m' }, cpu_per_request = '100ms'"

/* Without a window the count follows each wave down, which is cheaper. */
Test(tune_safety, scale_events_rise_only_if_the_goal_needs_or_bounds_them)
{
    const char *manifests = WEB("requests: {cpu: 1}", 1, 30, 20),
               *path = "hpa.behavior.scaleDown.stabilizationWindowSeconds";
    g_autoptr(Tuning) calm = tune(manifests, SCENARIO("30m", WAVES, LOOSE), path, "[0]", DRILLED);
    cr_assert_eq(value_count(calm->best->settings), 0);
    cr_assert_eq(calm->rejected[FLAW_SCALE_EVENTS], 1);
    g_autoptr(Tuning) bounded =
        tune(manifests, SCENARIO("30m", WAVES, "expect = { p95 = '2s', scale_events = 999 }"), path, "[0]",
             DRILLED);
    cr_assert_eq(value_count(bounded->best->settings), 1);
    const double between =
        (candidate_spread(bounded->best, STAT_COST).mean + candidate_spread(calm->best, STAT_COST).mean) / 2;
    g_autofree char *scenario =
        g_strdup_printf(SCENARIO("30m", WAVES, "expect = { p95 = '2s', cost = %f }"), between);
    g_autoptr(Tuning) needed = tune(manifests, scenario, path, "[0]", DRILLED);
    cr_assert(needed->best && value_count(needed->best->settings) == 1);
}

Test(tune_safety, a_quick_search_sizes_resources_and_raises_a_limit_that_is_in_the_way)
{
    const TunePlan plan = {.with_resources = true, .memory_floor_bytes = 600 * MIB, .quick = true};
    g_autoptr(Tuning) tuning =
        tune(WEB("requests: {cpu: 2, memory: 256Mi}, limits: {memory: 512Mi}", 2, 9, 70),
             SCENARIO("10m", "load = 20, memory = '500Mi'", LOOSE), NULL, NULL, plan);
    cr_assert_eq(best_request(tuning, RESOURCE_MEMORY), 608 * MIB);
    cr_assert_geq(pod_template_main(&best_of(tuning)->pod)->limits.of[RESOURCE_MEMORY], 608 * MIB);
    cr_assert(best_request(tuning, RESOURCE_CPU) >= 100 && best_request(tuning, RESOURCE_CPU) <= 300);
    cr_assert_leq(tuning->candidates->len, 100);
}

Test(tune_safety, a_quick_search_sees_the_busiest_day_and_confirms_on_all)
{
    const TunePlan plan = {.quick = true, .skip_drills = true};
    g_autoptr(Tuning) tuning = tune(
        WEB(ONE_CORE, 4, 9, 70),
        SCENARIO(
            "2d",
            "load = curve.spike { base = 5, peak = 20, at = '30h', rise = '1m', hold = '1h', fall = '1m' }",
            LOOSE),
        "hpa.minReplicas", "[2]", plan);
    cr_assert(tuning->searched_from_ms == 18 * HOUR_MS && tuning->searched_ms == DAY_MS);
    cr_assert_float_eq(candidate_spread(tuning->best, STAT_COST).mean,
                       2 * candidate_spread(tuning->candidates->pdata[1], STAT_COST).mean, 1e-6);
}

/* The last day has 3 cores of work, where the others have 0.1: one pod is enough only in the search. */
Test(tune_safety, the_days_that_are_held_out_can_overturn_the_search)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 6, 6);
    g_autoptr(GString) trace = g_string_new("t,rps\n");
    for (int hour = 0; hour < 48; hour++) {
        g_string_append_printf(trace, "%d,%g\n", hour * 3600, hour == 40 ? 3.0 : 0.1);
    }
    scratch_write(scratch, "load.csv", trace->str);
    g_autoptr(json_t) tuned =
        program_json(scratch, 0,
                     "tune app.yaml --load load.csv --set app.cpu_per_request=1s --expect failed=1% --seeds "
                     "1 --drills none "
                     "--set hpa.minReplicas=5 --set hpa.maxReplicas=5 --vary hpa.minReplicas=1,5 --vary "
                     "hpa.maxReplicas=1,5 --set app.start=5");
    cr_assert_eq(json_number_at(tuned, "search.held_out_s"), 86400);
    cr_assert_eq(json_number_at(tuned, "search.duration_s"), json_number_at(tuned, "duration_s") - 86400);
    cr_assert(json_is_true(json_at(tuned, "candidates.1.meets")));
    cr_assert_null(json_object_get(json_at(tuned, "best.settings"), "hpa.maxReplicas"));
}

Test(tune_safety, a_peak_follows_timed_settings_and_a_stretch_keeps_its_bursts)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB(ONE_CORE, 1, 9, 50),
                       SCENARIO("1h", "load = 10 + curve.burst { at = '45m', count = 60 }",
                                "events = { { at = '40m', set = { ['app.load_scale'] = 4 } } }"),
                       NULL);
    const LoadPeak peak = load_peak(spec, 0, 0.5);
    cr_assert(peak.at_ms == 45 * MINUTE_MS && peak.level == 40 && peak.rise_ms == MINUTE_MS);
    g_autoptr(Curve) stretch = load_stretch(spec, 0, 39 * MINUTE_MS, HOUR_MS);
    g_autoptr(GArray) bursts = g_array_new(FALSE, FALSE, sizeof(Impulse));
    double rps[2];
    curve_rates(stretch, &(CurveContext){0}, 59, 2, rps);
    curve_impulses(stretch, &(CurveContext){0}, 0, HOUR_MS, bursts);
    cr_assert(rps[0] == 10 && rps[1] == 40 && bursts->len == 1);
    cr_assert(g_array_index(bursts, Impulse, 0).at_ms == 6 * MINUTE_MS &&
              g_array_index(bursts, Impulse, 0).count == 240);
}

/* Two pods for an hour, which use half a core and 1Gi each, at $1 a core and $1 a GiB. */
Test(tune_safety, use_beyond_the_requests_is_billed)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB("requests: {cpu: 100m, memory: 128Mi}", 2, 2, 50),
        SCENARIO("1h", "load = 100, memory = '1Gi'", "prices = { cpu_hour = 1, gib_hour = 1 }"), NULL);
    g_autoptr(Result) result = result_of_run(spec, &(RecordOptions){.engine = ENGINE_FLOW, .seed = 1}, NULL);
    cr_assert_float_eq(result->cost, 3, 0.02);
    cr_assert_float_eq(result->workloads[0].peak_utilization, 5, 0.2);
}

/* From 3 pods to 2 the ratio must be at most 2/3, so 600Mi at a target of 70% needs 1286Mi. */
Test(tune_safety, a_memory_target_lets_the_hpa_come_down)
{
    const char *manifests = TEXT_DEPLOYMENT(
        "web",
        "requests: {cpu: 1, memory: 2Gi}") "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, "
                                           "metadata: {name: web}, spec: "
                                           "{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "
                                           "web}, minReplicas: 2, maxReplicas: 9, "
                                           "metrics: [{type: Resource, resource: {name: memory, target: "
                                           "{type: Utilization, averageUtilization: 70}}}]}}\n";
    g_autoptr(Tuning) tuning =
        tune(manifests, SCENARIO("5m", "load = 10, memory = '600Mi', start = 2", LOOSE), "requests.memory",
             "[1Gi, 1280Mi, 1296Mi]", UNDRILLED);
    cr_assert_eq(best_request(tuning, RESOURCE_MEMORY), 1296 * MIB);
    cr_assert_eq(tuning->rejected[FLAW_MEMORY_HOLDS], 2);
}

Test(tune_safety, the_default_ranges_keep_a_pod_guaranteed)
{
    g_autoptr(Tuning) tuning =
        tune(WEB("requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}", 2, 9, 70),
             SCENARIO("1m", "load = 10", LOOSE), NULL, NULL, UNDRILLED);
    cr_assert_eq(best_request(tuning, RESOURCE_CPU), 1000);
}

/* Expected values are the defaults and formulas of docs/scenario.md, worked out on paper. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

#define SIZED "requests: {cpu: 500m, memory: 256Mi}"
#define WEB TEXT_DEPLOYMENT("web", SIZED) TEXT_HPA("web", 2, 20, 50)
#define DB TEXT_DEPLOYMENT("db", "")
#define APP(keys) "return { apps = { web = { " keys " } } }"
#define ON_METRIC(name, target)                                                                              \
    TEXT_DEPLOYMENT("web", SIZED)                                                                            \
    "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},\n"              \
    " spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9,\n"          \
    "  metrics: [{type: Pods, pods: {metric: {name: " name "},\n"                                            \
    "   target: {type: AverageValue, averageValue: " target "}}}]}}\n"

#define MIB 1048576.0

static double rate_at(const Spec *spec, size_t workload, int64_t second)
{
    double rps;
    const CurveContext context = {.noise_key = 1, .starts_at_unix_s = spec->starts_at_unix_s};
    curve_rates(spec->workloads[workload].app.model.load, &context, second, 1, &rps);
    return rps;
}

static Spec *with_load(const char *manifests, const char *load)
{
    g_autoptr(GError) error = NULL;
    Spec *spec = spec_try_text((InputText){manifests, NULL, {.load = (char *)load}}, &error);
    cr_assert_not_null(spec, "%s", error->message);
    return spec;
}

static void expect_refused(const char *scenario, const char *words)
{
    assert_text_refused((InputText){.manifests = WEB, .scenario = scenario}, words);
}

Test(scenario, defaults_are_filled_in_and_listed)
{
    g_autoptr(Spec) spec = spec_from_text(WEB, APP("load = 50, startup = '25s'"), NULL);
    const AppSpec *app = &spec->workloads[0].app;
    cr_expect(app->model.cpu_per_request.kind == DIST_EXPONENTIAL &&
              app->model.cpu_per_request.mean_s == 0.01);
    cr_expect(app->model.timeout_s == 30 && app->model.workers == SERVER_UNLIMITED);
    cr_expect(app->start == START_SETTLED && app->pod_age_ms == HOUR_MS && app->startup_ms == 25000);
    cr_expect_eq(app->containers[0].memory.base_bytes, 128 * MIB);
    cr_expect(spec->control.hpa.sync_period_ms == 15000 && spec->control.sync_phase_ms == PHASE_RANDOM);
    cr_expect(spec->duration_ms == 30 * MINUTE_MS && spec->starts_at_unix_s == 1704067200 && !spec->has_date);
    cr_expect(spec_assumes(spec, "cpu_per_request 10ms") && spec_assumes(spec, "sync_period 15s"));
    cr_expect(spec_assumes(spec, "The run lasts 30m") && !spec_assumes(spec, "startup"));
}

Test(scenario, every_key_of_an_app_arrives)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB,
        APP("load = 1, load_scale = 4, arrivals = 'even', cpu_per_request = dist.lognormal { mean = '8ms', "
            "cv = 2 },"
            "wait_per_request = dist.fixed '200ms', workers = 20 / 2, cores = 3, max_waiting = 0, timeout = "
            "'never',"
            "abandoned = 'served', retries = 2, balance = 'least_request', connection_lifetime = '1m',"
            "idle_cpu = '40m', image_pull = 7, startup_cpu = 1.5, warmup = { duration = '2m', slowdown = 3 },"
            "probes = 'shared', start = 5, pod_age = 0, expect = { p99 = '1s', failed = '0.1%', window = "
            "'5m' },"
            "memory = { base = '100Mi', per_request = '4Mi', leak = '1Gi', release = 'never' }"),
        NULL);
    const AppSpec *app = &spec->workloads[0].app;
    const ServerModel *model = &app->model;
    const MemoryUse *memory = &app->containers[0].memory;
    const Expect *expect = &spec->workloads[0].expect;
    cr_expect(model->load_scale == 4 && model->arrivals == ARRIVALS_EVEN && model->workers == 10);
    cr_expect(model->cpu_per_request.kind == DIST_LOGNORMAL && model->cpu_per_request.cv == 2);
    cr_expect(model->wait_per_request.kind == DIST_FIXED && model->wait_per_request.mean_s == 0.2);
    cr_expect(model->max_waiting == 0 && isinf(model->timeout_s) && model->serves_abandoned);
    cr_expect(model->retries == 2 && model->balance == BALANCE_LEAST_REQUEST);
    cr_expect(model->connection_lifetime_s == 60 && app->cores == 3 && app->image_pull_ms == 7000);
    cr_expect(app->startup_cores == 1.5 && app->warmup_ms == 120000 && app->warmup_slowdown == 3);
    cr_expect(app->shared_probes && app->start == START_COUNT && app->start_replicas == 5 &&
              app->pod_age_ms == 0);
    cr_expect_float_eq(app->containers[0].idle_cores, 0.04, 1e-12);
    cr_expect(memory->base_bytes == 100 * MIB && memory->per_request_bytes == 4 * MIB);
    cr_expect(memory->leak_bytes_per_hour == 1024 * MIB && memory->release_half_life_ms == TIME_NEVER);
    cr_expect(expect->limit[STAT_P99] == 1 && expect->limit[STAT_FAILED] == 0.001 && !expect->has[STAT_P50]);
    cr_expect_eq(expect->window_ms, 5 * MINUTE_MS);
}

Test(scenario, a_star_gives_defaults_table_by_table)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB DB,
                       "return { apps = { ['*'] = { startup = 9, memory = { base = '1Mi' } },"
                       "  web = { startup = 3, memory = { leak = '2Mi' } } } }",
                       NULL);
    const AppSpec *db = &spec->workloads[0].app, *web = &spec->workloads[1].app;
    cr_expect(db->startup_ms == 9000 && web->startup_ms == 3000 && !db->model.load);
    cr_expect(web->containers[0].memory.base_bytes == MIB &&
              web->containers[0].memory.leak_bytes_per_hour == 2 * MIB);
    cr_expect(spec_assumes(spec, "db: idle"));
}

Test(scenario, curves_have_their_shapes)
{
    static const struct {
        const char *load;
        int64_t second;
        double rps;
    } POINTS[] = {
        {"12.5", 100, 12.5},
        {"curve.step { from = 1, to = 9, at = '1m' }", 59, 1},
        {"curve.step { from = 1, to = 9, at = '1m' }", 60, 9},
        {"curve.ramp { from = 0, to = 100, at = 10, over = 50 }", 20, 21},
        {"curve.spike { base = 10, peak = 30, at = 100, hold = 20, rise = 10, fall = 20 }", 129, 30},
        {"curve.spike { base = 10, peak = 30, at = 100, hold = 20, rise = 10, fall = 20 }", 130, 29.5},
        {"curve.spike { base = 10, peak = 30, at = 100, hold = 20 }", 120, 10},
        {"curve.steps { { 5, 7 }, { '1m', 2 } }", 4, 0},
        {"curve.steps { { 0, 7 }, { '1m', 2 } }", -1, 7},
        {"curve.sine { low = 2, high = 8, period = '1h' }", 1800, 8},
        {"curve.daily { low = 2, high = 8, peak_at = '06:30' }", 23400, 8},
        {"(3 + curve.step { from = 1, to = 9, at = 5 }) * 10 / 4", 5, 30},
        {"function(t) return t * t end", 12, 144},
        {"curve.step { from = 1, to = 2, at = 5 } * function(t) return t end + 1", 10, 21},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(POINTS); i++) {
        g_autoptr(Spec) spec = with_load(WEB, POINTS[i].load);
        cr_expect_float_eq(rate_at(spec, 0, POINTS[i].second), POINTS[i].rps, 1e-4, "%s", POINTS[i].load);
    }
}

Test(scenario, the_load_option_goes_to_the_autoscaled_or_else_to_all)
{
    g_autoptr(Spec) some = with_load(WEB DB, "7");
    cr_expect(!some->workloads[0].app.model.load && rate_at(some, 1, 0) == 7);
    g_autoptr(Spec) all = with_load(DB, "7");
    cr_expect_eq(rate_at(all, 0, 0), 7);
    assert_text_refused((InputText){WEB, NULL, {.load = "nowhere.csv"}},
                        "--load: there is no file nowhere.csv");
    assert_text_refused((InputText){WEB, NULL, {.load = "-3"}}, "--load: found -3");
    assert_text_refused((InputText){WEB, NULL, {.load = "dist.fixed(1)"}}, "--load");
}

Test(scenario, the_load_option_knows_of_autoscalers_that_later_apps_add)
{
    g_autoptr(Spec) spec = spec_try_text(
        (InputText){DB TEXT_DEPLOYMENT("web", SIZED), APP("wake = true"), {.load = "40"}}, NULL);
    cr_expect_null(spec->workloads[0].app.model.load);
    cr_expect_eq(rate_at(spec, 1, 0), 40);
}

Test(scenario, what_is_used_twice_is_made_once_and_still_wins_over_the_load_option)
{
    g_autoptr(Spec) shared = spec_from_text(
        WEB DB, "local function f() return 3 end return { apps = { db = { load = f }, web = { load = f } } }",
        NULL);
    cr_expect_eq(shared->workloads[0].app.model.load, shared->workloads[1].app.model.load);

    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *trace =
        g_strdup_printf("curve.trace { file = '%s' }", scratch_write(scratch, "t.csv", "t,rps\n0,3\n60,3\n"));
    const char *const loads[] = {trace, "function() return 3 end"};
    for (size_t i = 0; i < G_N_ELEMENTS(loads); i++) {
        g_autofree char *scenario = g_strdup_printf("local own = %s return { apps = { web = { load = own } "
                                                    "}, policies = { p = { ['app.load'] = own } } }",
                                                    loads[i]);
        g_autoptr(Inputs) inputs = inputs_from_text((InputText){WEB, scenario, {.load = "40"}});
        g_autoptr(Spec) spec = inputs_resolve(inputs, inputs_policy(inputs, 0), NULL);
        cr_expect_eq(rate_at(spec, 0, 0), 3);
    }
}

Test(scenario, settings_may_be_curves_and_distributions)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB, NULL,
        TEXT_LIST("web:app.load=curve.step{from=1,to=2,at=5}", "app.cpu_per_request=dist.fixed('4ms')"));
    cr_expect_eq(rate_at(spec, 0, 5), 2);
    cr_expect_eq(spec->workloads[0].app.model.cpu_per_request.kind, DIST_FIXED);
}

Test(scenario, a_trace_lies_beside_it_and_sets_duration_and_date)
{
    g_autoptr(Scratch) scratch = scratch_new();
    scratch_write(scratch, "a/day.csv",
                  "time,requests\n2024-03-01T10:00:00Z,600\n2024-03-01T10:01:00Z,1200\n");
    char *files[] = {
        (char *)scratch_write(scratch, "app.yaml", WEB),
        (char *)scratch_write(scratch, "a/s.lua", APP("load = 2 * curve.trace { file = 'day.csv' }")), NULL};
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = files}, NULL);
    cr_assert_not_null(inputs);
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, NULL);
    cr_expect(spec->duration_ms == 120000 && spec->has_date && spec->starts_at_unix_s == 1709287200);
    cr_expect(rate_at(spec, 0, 60) == 40 && spec->workloads[0].app.trace_step_s == 60);
    cr_expect(spec_assumes(spec, "day.csv: \"requests\" is read as requests per 1m"));
}

static void *resolve(void *inputs)
{
    return inputs_resolve(inputs, NULL, NULL);
}

Test(scenario, threads_share_one_table_of_a_function)
{
    g_autoptr(Inputs) inputs =
        inputs_from_text((InputText){.manifests = WEB, .scenario = APP("load = function(t) return t end")});
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        threads[i] = g_thread_new(NULL, resolve, inputs);
    }
    g_autoptr(Spec) own = resolve(inputs);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
        g_autoptr(Spec) spec = g_thread_join(threads[i]);
        cr_expect_eq(spec->workloads[0].app.model.load, own->workloads[0].app.model.load);
    }
}

Test(scenario, the_surge_is_sized_to_the_autoscaler_and_the_same_under_every_policy)
{
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){
        .manifests = WEB,
        .scenario =
            "return { policies = { a = { ['hpa.target'] = 10, ['control.downscale_stabilization'] = '1h' },"
            "  b = { remove = { 'HorizontalPodAutoscaler/web' } } } }"});
    for (size_t i = 0; i < 3; i++) {
        g_autoptr(Spec) spec = inputs_resolve(inputs, i < 2 ? inputs_policy(inputs, i) : NULL, NULL);
        /* A pod is on target at 250m / 10ms = 25 a second: 0.6 x 2 pods, and 0.9 x 6 pods to two digits. */
        cr_expect(rate_at(spec, 0, 0) == 30 && rate_at(spec, 0, 600) == 140 && rate_at(spec, 0, 1200) == 30);
        cr_expect(spec->duration_ms == 30 * MINUTE_MS && spec_assumes(spec, "made up"));
    }
    g_autoptr(Spec) by_rate = spec_from_text(ON_METRIC("hits", "'100'"), NULL, NULL);
    cr_expect(rate_at(by_rate, 0, 0) == 60 && rate_at(by_rate, 0, 600) == 360);
}

Test(scenario, the_default_memory_is_listed_as_it_is_without_a_request)
{
    g_autoptr(Spec) spec = spec_from_text(
        DB TEXT_HPA("db", 1, 5, 50), NULL,
        TEXT_LIST("hpa.metrics[0].resource={name: memory, target: {type: AverageValue, averageValue: 1Gi}}"));
    cr_expect_eq(spec->workloads[0].app.containers[0].memory.base_bytes, 64 * MIB);
    cr_expect(spec_assumes(spec, "memory steady at 64Mi"));
}

Test(scenario, metrics_are_given_or_assumed)
{
    g_autoptr(Spec) guessed =
        spec_from_text(ON_METRIC("latency_ms", "'100'"), APP("metrics = { other = 'rps' }"), NULL);
    const MetricSource *source = guessed->workloads[0].hpas[0].sources;
    cr_expect(source->assumed && source->signal == SIGNAL_LATENCY && source->scale == 1000);
    cr_expect(spec_assumes(guessed, "latency_ms: taken to be") &&
              spec_assumes(guessed, "metrics.other: no effect"));
    g_autoptr(Spec) given = spec_from_text(
        ON_METRIC("hits", "'1'"),
        APP("metrics = { hits = { source = function(s) return 2 * s.rps end, scrape_period = 30 } }"), NULL);
    source = given->workloads[0].hpas[0].sources;
    cr_assert(!source->assumed && source->signal == SIGNAL_SCRIPT && source->scrape_period_ms == 30000);
    void *session = source->script->open(source->script->program, 1, NULL);
    double result = 0;
    cr_expect(source->script->call(session, source->script->function, "hits", &(Snapshot){.rps = 4}, &result,
                                   NULL));
    cr_expect_eq(result, 8);
    source->script->close(session);
}

Test(scenario, an_injected_sidecar_goes_through_admission)
{
    g_autoptr(Spec) spec = spec_from_text(WEB,
                                          APP("containers = { proxy = { injected = true, limits = { cpu = "
                                              "'200m' }, cpu_per_request = '1ms' } }"),
                                          NULL);
    const WorkloadSpec *web = &spec->workloads[0];
    cr_assert_eq(web->pod.container_count, 2);
    cr_expect_eq(web->pod.containers[1].requests.of[RESOURCE_CPU], 200);
    cr_expect(web->app.containers[1].cpu_per_request_s == 0.001 &&
              web->app.containers[1].memory.base_bytes == 64 * MIB);
}

Test(scenario, many_workloads_take_no_more_lines_than_one)
{
    g_autoptr(GString) manifests = g_string_new(NULL);
    for (int i = 0; i < 40; i++) {
        g_autoptr(GString) one = g_string_new(WEB);
        g_autofree char *name = g_strdup_printf("app%02d", i);
        g_string_replace(one, "web", name, 0);
        g_string_append(manifests, one->str);
    }
    g_autoptr(Spec) one = spec_from_text(WEB, NULL, NULL);
    g_autoptr(Spec) many = spec_from_text(manifests->str, NULL, NULL);
    cr_expect_eq(many->assumptions->len, one->assumptions->len);
    cr_expect(spec_assumes(many, "app00, app01 and 38 more: "));
}

Test(scenario, mistakes_are_named)
{
    expect_refused("return { apps = { web = {\n\n startupp = 5 } } }",
                   "scenario.lua:3: apps.web.startupp: unknown key, did you mean \"startup\"?");
    expect_refused("local scenario = {}", "returns nothing");
    expect_refused("return { apps = { wbe = {} } }", "did you mean \"web\"?");
    expect_refused("return { duration = '401d' }", "400 days");
    expect_refused("return { duration = 1.5 }", "whole seconds");
    expect_refused("return { starts_at = 'Friday' }", "starts_at");
    expect_refused("return { control = { sync_period = 0 } }", "sync_period");
    expect_refused("return { expect = { failed = 5 } }", "percentage");
    expect_refused(APP("load = 1 / 0"), "apps.web.load");
    expect_refused(APP("load = function(t) return 30 - t end"), "load: the function returned -1 at t = 31");
    expect_refused(APP("load = function(t) return 0 / 0 end"), "NaN");
    expect_refused(APP("load = 1e6, load_scale = 1e6"), "over the limit");
    expect_refused(APP("load = curve.steps { { 5, 1 }, { 5, 2 } }"), "a later time");
    expect_refused(APP("load = curve.daily { low = 1, high = 2, peak_at = 14 }"), "time of day");
    expect_refused(APP("load = curve.every { period = 1 } * curve.burst { at = 1, count = 1 }"),
                   "at most one");
    expect_refused(APP("cpu_per_request = '5m'"), "\"5ms\"");
    expect_refused(APP("memory = '512m'"), "512Mi");
    expect_refused(APP("containers = { proxy = {} }"), "no such container");
    expect_refused(APP("metrics = { busy = 'worker_utilization' }"), "`workers`");
    expect_refused(APP("autoscaler = 1"), "a function(state)");
}

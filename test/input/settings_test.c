/* Settings, policies and timed events, as docs/manifests.md and docs/scenario.md describe them. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 500m}") TEXT_HPA("web", 2, 10, 70)
#define API TEXT_DEPLOYMENT("api", "requests: {cpu: 1}") TEXT_HPA("api", 1, 5, 50)
#define CACHE TEXT_DEPLOYMENT("cache", "")

static const HpaSpec *hpa_of(const Spec *spec, size_t workload)
{
    return &spec->workloads[workload].hpas[0].spec;
}

static void setting_refused(const char *manifests, char *setting, const char *words)
{
    assert_text_refused((InputText){manifests, .options.settings = TEXT_LIST(setting)}, words);
}

static void scenario_refused(const char *scenario, const char *words)
{
    assert_text_refused((InputText){.manifests = WEB API, .scenario = scenario}, words);
}

static Spec *under_policy(const Inputs *inputs, size_t index)
{
    g_autoptr(GError) error = NULL;
    Spec *spec = inputs_resolve(inputs, inputs_policy(inputs, index), &error);
    cr_assert_not_null(spec, "%s", error->message);
    return spec;
}

Test(settings, reach_every_document)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB, NULL,
        TEXT_LIST("hpa.maxReplicas=5", "hpa.target=45%", "hpa.behavior.scaleUp.tolerance=0.01",
                  "requests.cpu=250m", "limits.nvidia.com/gpu=1", "deployment.minReadySeconds=9",
                  "app.startup=20s", "control.sync_period=30",
                  "deployment.template.spec.containers[app].resources.limits.memory=1Mi", "prices.cpu_hour=2",
                  "deployment.template.metadata.annotations[karpenter.sh/do-not-disrupt]='true'",
                  "hpa.metrics[1].type=Resource", "hpa.metrics[1].resource.name=memory",
                  "hpa.metrics[1].resource.target={type: AverageValue, averageValue: 1}"));
    const WorkloadSpec *web = spec->workloads;
    const HpaSpec *hpa = hpa_of(spec, 0);
    const Container *app = web->pod.containers;
    cr_expect(hpa->max_replicas == 5 && hpa->metric_count == 2 && hpa->metrics[0].target == 45);
    cr_expect_float_eq(hpa->up.tolerance, 0.01, 1e-12);
    cr_expect(app->requests.of[RESOURCE_CPU] == 250 && app->limits.of[RESOURCE_GPU] == 1);
    cr_expect(app->limits.of[RESOURCE_MEMORY] == 1 << 20 && web->pod.blocks_karpenter);
    cr_expect(web->min_ready_ms == 9000 && web->app.startup_ms == 20000);
    cr_expect(spec->control.hpa.sync_period_ms == 30000 && spec->cluster.prices.cpu_hour == 2);
}

Test(settings, null_unsets_and_makes_nothing)
{
    g_autoptr(Spec) spec = spec_from_text(
        WEB, NULL,
        TEXT_LIST("requests.cpu=null", "hpa.behavior.scaleUp.tolerance=null", "hpa.metrics[0]=null"));
    cr_expect_eq(spec->workloads[0].pod.containers[0].requests.of[RESOURCE_CPU], RESOURCE_UNSET);
    cr_expect_not(hpa_of(spec, 0)->has_behavior);
    cr_expect_eq(hpa_of(spec, 0)->metrics[0].target, 80); /* the API server's default metric */
}

Test(settings, the_target_keeps_its_type)
{
    g_autoptr(Spec) value = spec_from_text(
        WEB, NULL,
        TEXT_LIST("hpa.metrics[0].resource.target={type: AverageValue, averageValue: 1}", "hpa.target=300m"));
    cr_expect(hpa_of(value, 0)->metrics[0].target_type == HPA_TARGET_AVERAGE_VALUE &&
              hpa_of(value, 0)->metrics[0].target == 300);
    g_autoptr(Spec) defaulted = spec_from_text(WEB, NULL, TEXT_LIST("hpa.metrics=[]", "hpa.target=30"));
    cr_expect_eq(hpa_of(defaulted, 0)->metrics[0].target, 30);
}

Test(settings, choose_their_workload)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB API CACHE, "return { apps = { web = { startup = 5 } } }",
                       TEXT_LIST("*:hpa.maxReplicas=7", "web:hpa.maxReplicas=8", "*:app.startup=9"));
    cr_expect(hpa_of(spec, 0)->max_replicas == 7 && hpa_of(spec, 2)->max_replicas == 8);
    cr_expect_eq(spec->workloads[2].app.startup_ms, 9000);

    g_autoptr(Spec) alone = spec_from_text(WEB CACHE, NULL, TEXT_LIST("app.startup=9"));
    cr_expect(alone->workloads[0].app.startup_ms == 0 && alone->workloads[1].app.startup_ms == 9000);
    cr_expect(spec_assumes(alone, "go to web"));
    setting_refused(WEB API, "hpa.target=50", "\"WORKLOAD:\"");
    setting_refused(WEB API, "wbe:hpa.target=50", "did you mean \"web\"?");
    setting_refused(WEB CACHE, "cache:hpa.target=50", "cache has no hpa");
    setting_refused(WEB, "web:control.tolerance=0", "without \"web:\"");
}

Test(settings, mistakes)
{
    setting_refused(
        WEB, "hpa.maxReplica=5",
        "--set: HorizontalPodAutoscaler/web: spec.maxReplica: unknown key, did you mean \"maxReplicas\"?");
    setting_refused(WEB, "hpa.maxReplica=null", "maxReplicas");
    setting_refused(WEB, "hpa.maxReplicas=1", "minReplicas");
    setting_refused(WEB, "hap.target=5", "did you mean \"hpa\"?");
    setting_refused(WEB, "hpa.target", "expected PATH=VALUE");
    setting_refused(WEB, "hpa.target=", "has no value");
    setting_refused(WEB, "hpa=5", "a longer path");
    setting_refused(WEB, "hpa.metrics[2].type=Pods", "an index from 0 to 1");
    setting_refused(WEB, "hpa.metrics.type=Pods", "follows a list");
    setting_refused(WEB, "hpa.metrics[0=1", "not a path");
    setting_refused(WEB, "hpa.=1", "not a path");
    setting_refused(WEB, "hpa.maxReplicas.x=1", "cannot be set inside 10");
    setting_refused(WEB, "hpa.scaleTargetRef.name=api", "cannot change scaleTargetRef");
}

Test(settings, options)
{
    InputText text = {WEB,
                      "return { duration = 60, expect = { p50 = 1 } }",
                      {.duration = "1h30m", .expects = TEXT_LIST("p95=300ms", "failed=1%")}};
    g_autoptr(Spec) spec = spec_try_text(text, NULL);
    cr_assert_not_null(spec);
    cr_expect_eq(spec->duration_ms, 90 * MINUTE_MS);
    cr_expect(spec->expect.limit[STAT_P50] == 1 && spec->expect.limit[STAT_P95] == 0.3 &&
              spec->expect.limit[STAT_FAILED] == 0.01);
    assert_text_refused((InputText){WEB, .options.duration = "401d"}, "--duration");
    assert_text_refused((InputText){WEB, .options.kubernetes = "1.3"}, "from 1.30 to 1.37");
    assert_text_refused((InputText){WEB, .options.feature_gates = "HPAScaleToZero"}, "NAME=true");
    assert_text_refused((InputText){WEB, .options.feature_gates = "HPAScaleToZer=true"},
                        "\"HPAScaleToZero\"");
    assert_text_refused((InputText){WEB, .options.feature_gates = "HPAConfigurableTolerance=false"},
                        "cannot be turned off");
}

Test(policies, change_a_copy)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *option =
        g_strconcat("a-file=", scratch_write(scratch, "small.yaml", TEXT_HPA("web", 1, 3, 60)), NULL);
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){
        WEB,
        "return { policies = {"
        " roomy = { ['hpa.target'] = 30, hpa = { minReplicas = 4 }, events = { { at = 5, scale = 9 } } },"
        " fixed = { remove = { 'HorizontalPodAutoscaler/web' }, ['deployment.replicas'] = 6 } } }",
        {.settings = TEXT_LIST("hpa.maxReplicas=20"), .policies = TEXT_LIST(option)}});
    cr_assert_eq(inputs_policy_count(inputs), 3);
    cr_expect_str_eq(inputs_policy(inputs, 2)->name, "a-file");
    g_autoptr(Spec) fixed = under_policy(inputs, 0);
    g_autoptr(Spec) roomy = under_policy(inputs, 1);
    g_autoptr(Spec) small = under_policy(inputs, 2);
    g_autoptr(Spec) baseline = inputs_resolve(inputs, NULL, NULL);
    g_clear_pointer(&inputs, inputs_free);
    cr_expect(fixed->workloads[0].hpa_count == 0 && fixed->workloads[0].replicas == 6);
    cr_expect(hpa_of(roomy, 0)->metrics[0].target == 30 && hpa_of(roomy, 0)->min_replicas == 4 &&
              hpa_of(roomy, 0)->max_replicas == 20);
    cr_expect(roomy->event_count == 1 && baseline->event_count == 0);
    cr_expect(small->workloads[0].hpa_count == 1 && hpa_of(small, 0)->max_replicas == 3);
    cr_expect(hpa_of(baseline, 0)->metrics[0].target == 70 && hpa_of(baseline, 0)->max_replicas == 20);
    cr_expect_eq(fixed->duration_ms, baseline->duration_ms);
    cr_expect_str_eq(roomy->workloads[0].pod.containers[0].image, "shop:1.4");
}

Test(policies, mistakes)
{
    scenario_refused("return { policies = { baseline = {} } }", "is taken");
    scenario_refused("return { policies = { a = { manifests = { 'nowhere.yaml' } } } }", "nowhere.yaml");
    scenario_refused(
        "return { policies = { a = { manifests = { { apiVersion = 'v1', kind = 'Secret' } } } } }",
        "bears on scaling");
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){
        .manifests = WEB, .scenario = "return { policies = { a = { remove = { 'Deployment/wbe' } } } }"});
    g_autoptr(GError) error = NULL;
    cr_assert_null(inputs_resolve(inputs, inputs_policy(inputs, 0), &error));
    cr_expect_not_null(strstr(error->message, "did you mean \"Deployment/web\"? (under \"a\")"), "%s",
                       error->message);
}

static void *resolve_often(void *inputs)
{
    bool right = true;
    for (int i = 0; i < 200; i++) {
        g_autoptr(Spec) spec = inputs_resolve(inputs, inputs_policy(inputs, (size_t)i % 2), NULL);
        right = right && spec && hpa_of(spec, 0)->metrics[0].target == 30 + i % 2;
    }
    return right ? inputs : NULL;
}

Test(policies, resolve_on_several_threads)
{
    g_autoptr(Inputs) inputs = inputs_from_text((InputText){
        .manifests = WEB,
        .scenario = "return { policies = { a = { ['hpa.target'] = 30 }, b = { ['hpa.target'] = 31 } } }"});
    GThread *other = g_thread_new("resolve", resolve_often, inputs);
    cr_expect_not_null(resolve_often(inputs));
    cr_expect_not_null(g_thread_join(other));
}

Test(events, are_sorted_and_sets_add_up)
{
    g_autoptr(Spec) spec = spec_from_text(WEB API,
                                          "return { duration = '10m', events = {"
                                          " { at = '5m', workload = 'web', set = { ['requests.cpu'] = 2 } },"
                                          " { at = 60, set = { ['web:hpa.target'] = 40 } },"
                                          " { at = 60, workload = 'web', kill_pods = 2 },"
                                          " { at = 0, metrics_outage = '1m' },"
                                          " { at = '1h', workload = '*', rollout = true } } }",
                                          NULL);
    const TimedEvent *events = spec->events;
    cr_assert_eq(spec->event_count, 4);
    cr_expect(events[0].kind == TIMED_METRICS_OUTAGE && events[0].workload == EVERY_WORKLOAD &&
              events[0].duration_ms == 60000);
    cr_expect(events[2].kind == TIMED_KILL_PODS && events[2].workload == 1 && events[2].count == 2);
    cr_expect(hpa_of(spec, 1)->metrics[0].target == 70 &&
              hpa_of(events[1].version, 1)->metrics[0].target == 40);
    cr_expect_eq(hpa_of(events[3].version, 1)->metrics[0].target, 40);
    cr_expect_eq(events[1].version->workloads[1].template_hash, spec->workloads[1].template_hash);
    cr_expect_neq(events[3].version->workloads[1].template_hash, spec->workloads[1].template_hash);
    cr_expect(spec_assumes(spec, "`rollout` event at 1h never happens"));
}

Test(events, mistakes_fail_before_the_run)
{
    scenario_refused("return { events = { { at = 1, scale = 3 } } }", "add workload = NAME");
    scenario_refused("return { events = { { workload = 'web', scale = 3 } } }", "at: missing");
    scenario_refused("return { events = { { at = 1, scale = 3, rollout = true } } }", "found 2 actions");
    scenario_refused("return { events = { { at = 1, kill_pod = 3 } } }", "\"kill_pods\"");
    scenario_refused("return { events = { { at = 1, kill_nodes = 1 } } }", "`cluster`");
    scenario_refused("return { events = { { at = 1, set = { ['web:hpa.maxReplicas'] = 1 } } } }",
                     "minReplicas");
    scenario_refused("return { events = { { at = 1, set = { ['web:app.start'] = 4 } } } }",
                     "cannot change during a run");
}

Test(events, a_set_adds_only_its_own_assumptions)
{
    g_autoptr(Spec) plain = spec_from_text(WEB, NULL, NULL);
    g_autoptr(Spec) spec =
        spec_from_text(WEB,
                       "return { events = { { at = 30, set = { ['hpa.maxReplicas'] = 20 } },"
                       " { at = 60, set = { ['deployment.template.spec.readinessGates'] = { { conditionType "
                       "= 'lb' } } } } } }",
                       NULL);
    cr_expect(spec_assumes(spec, "From 1m on: Not modelled in Deployment/web: readinessGates."));
    cr_expect_eq(spec->assumptions->len, plain->assumptions->len + 1);
}

Test(settings, change_one_part_of_what_all_apps_share)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB API, "return { apps = { ['*'] = { warmup = { duration = 9, slowdown = 2 } } } }",
                       TEXT_LIST("web:app.warmup.slowdown=3", "api:app.startup=null"));
    cr_expect(spec->workloads[0].app.warmup_slowdown == 2 && spec->workloads[1].app.warmup_slowdown == 3);
    cr_expect_eq(spec->workloads[1].app.warmup_ms, 9000);
}

Test(settings, a_load_that_is_set_later_wins_over_the_option)
{
    g_autoptr(Inputs) inputs = inputs_from_text(
        (InputText){WEB,
                    "return { apps = { web = { load = 100 } }, policies = { big = { ['app.load'] = 900 } },"
                    " events = { { at = 30, set = { ['app.load'] = 70 } } } }",
                    {.load = "50"}});
    g_autoptr(Spec) plain = inputs_resolve(inputs, NULL, NULL);
    g_autoptr(Spec) big = inputs_resolve(inputs, inputs_policy(inputs, 0), NULL);
    cr_expect_eq(curve_ceiling(plain->workloads[0].app.model.load), 50);
    cr_expect_eq(curve_ceiling(plain->events[0].version->workloads[0].app.model.load), 70);
    cr_expect_eq(curve_ceiling(big->workloads[0].app.model.load), 900);
}

Test(settings, a_window_needs_a_bound_to_apply_to)
{
    assert_text_refused((InputText){WEB, NULL, {.expects = TEXT_LIST("window=5m")}}, "a window alone");
}

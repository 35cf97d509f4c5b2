/* What is not modelled never passes, and leaves the other workloads their verdicts. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define FILES "web.yaml api.yaml other.yaml s.lua "
#define OBJECT(kind, name, spec)                                                                             \
    "{apiVersion: example.com/v1, kind: " kind ", metadata: {name: " name "}, spec: " spec "}\n"
#define AT_WEB "{kind: Deployment, name: web}"
#define SCALER OBJECT("Scaler", "web", "{scaleTargetRef: " AT_WEB "}")
#define POD "{spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}}"
#define JOB(metadata)                                                                                        \
    "{apiVersion: batch/v1, kind: Job, metadata: {name: j" metadata "}, spec: {template: " POD "}}\n"
#define QUOTA(spec) "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {" spec "}}\n"
#define ARGO(spec)                                                                                           \
    "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {syncPolicy: "         \
    "{automated: {selfHeal: true}}" spec "}}\n"
#define BOUND "expect = { failed = '1%' }"
#define POD_SPEC "web:deployment.template.spec."

static Scratch *namespace_with(const char *other, const char *api, const char *top)
{
    Scratch *scratch = scratch_with_app("web.yaml", 1, 3);
    program_write_app(scratch, "api.yaml", "api", 1, 3);
    scratch_write(scratch, "other.yaml", other);
    g_autofree char *scenario = g_strdup_printf(
        "return { duration = '1m', apps = { web = { load = 5 }, api = { load = 5, %s } }, %s }", api, top);
    scratch_write(scratch, "s.lua", scenario);
    return scratch;
}

static void expect_text(json_t *json, const char *path, const char *text)
{
    cr_expect_str_eq(json_string_value(json_at(json, path)), text, "at %s", path);
}

static void expect_output(Scratch *scratch, int status, const char *arguments, const char *words)
{
    g_auto(Ran) ran = program_run(scratch, status, arguments);
    assert_says(status == 2 ? ran.err : ran.out, words);
}

Test(not_modelled, withholds_only_its_own_workload)
{
    g_autoptr(Scratch) scratch = namespace_with(SCALER, "", BOUND);
    g_autoptr(json_t) result = program_json(scratch, 1, "run " FILES);
    expect_text(result, "not_modelled.0.workload", "web");
    expect_text(result, "workloads.web.verdict", "UNKNOWN");
    expect_text(result, "workloads.api.verdict", "PASS");
    cr_expect(json_is_false(json_at(result, "expectations.0.met")));
    expect_output(scratch, 1, "run " FILES, "UNKNOWN");
    expect_output(scratch, 0, "run " FILES "--workload api", "PASS");
    expect_output(scratch, 1, "run " FILES "--workload web", "UNKNOWN");
    expect_output(scratch, 1, "run " FILES "--set api:app.expect.p95=1ms --fixes none", "FAIL");
}

Test(not_modelled, reaches_callers_and_totals_and_needs_no_expectation)
{
    g_autoptr(Scratch) calling = namespace_with(SCALER, "calls = { { to = 'web' } }", "");
    expect_output(calling, 1, "run " FILES "--workload api", "UNKNOWN");
    g_autoptr(Scratch) total = namespace_with(SCALER, "", "expect = { cost = 100 }");
    expect_output(total, 1, "run " FILES "--workload api", "UNKNOWN");
}

Test(not_modelled, is_accepted_by_name)
{
    g_autoptr(Scratch) scratch = namespace_with(SCALER, "", BOUND);
    expect_output(scratch, 0, "run " FILES "--ignore Scaler --json", "accepted with --ignore");
    expect_output(scratch, 0, "check " FILES "--ignore web:Scaler", "checked");
    expect_output(scratch, 2, "check " FILES "--ignore Scalre", "did you mean \"Scaler\"");
    expect_output(scratch, 2, "check " FILES "--ignore api:Scaler", "web:Scaler");
}

Test(not_modelled, gets_no_fix_patch_or_answer)
{
    g_autoptr(Scratch) scratch = namespace_with(SCALER, "", BOUND);
    g_autoptr(json_t) overloaded =
        program_json(scratch, 1, "run web.yaml other.yaml --load 400 --duration 1m");
    cr_expect_eq(json_array_size(json_at(overloaded, "findings.0.try")), 0);
    expect_output(scratch, 1, "tune " FILES "--workload web", "Nothing was searched");
    expect_output(scratch, 1, "tune " FILES "--workload api --vary web:hpa.target=40,60",
                  "Nothing was searched");
    expect_output(scratch, 1, "capacity " FILES, "--workload api");
    g_autoptr(json_t) tuned = program_json(scratch, 0, "tune " FILES "--seeds 1");
    json_t *paths = json_at(tuned, "search.paths");
    cr_assert_gt(json_array_size(paths), 0);
    for (size_t i = 0; i < json_array_size(paths); i++) {
        cr_expect(g_str_has_prefix(json_string_value(json_array_get(paths, i)), "api:"));
    }
}

Test(not_modelled, counts_in_a_policy_an_event_or_one_shard)
{
#define HOOK POD_SPEC "containers[0].lifecycle.postStart.sleep.seconds"
    g_autoptr(Scratch) policy = namespace_with("", "", BOUND ", policies = { hook = { ['" HOOK "'] = 5 } }");
    g_autoptr(json_t) compared = program_json(policy, 0, "compare " FILES "--seeds 1");
    cr_expect(json_is_true(json_at(compared, "candidates.0.meets")));
    cr_expect(json_is_false(json_at(compared, "candidates.1.meets")));
    expect_text(compared, "not_modelled.0.what", "postStart");
    expect_output(policy, 1, "check " FILES, "UNKNOWN");
    expect_output(policy, 0, "check " FILES "--ignore postStart", "checked");

    g_autoptr(Scratch) event =
        namespace_with("", "", "events = { { at = '30s', set = { ['" HOOK "'] = 5 } } }");
    expect_output(event, 1, "run " FILES, "postStart");

#define SWEEP "sweep " FILES "--seeds 1 --vary " HOOK "=0,5 --json --shard "
    g_auto(Ran) first = program_run(policy, 0, SWEEP "0/2");
    g_auto(Ran) second = program_run(policy, 0, SWEEP "1/2");
    scratch_write(policy, "0.json", first.out);
    scratch_write(policy, "1.json", second.out);
    g_autoptr(json_t) merged = program_json(policy, 0, "merge 0.json 1.json");
    expect_text(merged, "not_modelled.0.what", "postStart");
    cr_expect(json_is_true(json_at(merged, "candidates.0.meets")));
    cr_expect(json_is_true(json_at(merged, "candidates.1.unknown")));
}

Test(not_modelled, is_found_by_shape)
{
    static const struct {
        const char *object, *what; /* NULL: harmless */
    } CASES[] = {
        {OBJECT("Canary", "c", "{targetRef: " AT_WEB "}"), "Canary"},
        {OBJECT("Schedule", "c", "{rules: [{workloadRefs: [" AT_WEB "]}]}"), "Schedule"},
        {OBJECT("NightPolicy", "c", "{targetRef: " AT_WEB ", replicas: 0}"), "NightPolicy"},
        {OBJECT("AccessPolicy", "c", "{targetRef: " AT_WEB "}"), NULL},
        {OBJECT("Canary", "c", "{targetRef: {kind: Service, name: web}}"), NULL},
        {OBJECT("Kustomization", "c", "{healthChecks: [" AT_WEB "], patches: [{target: " AT_WEB "}]}"), NULL},
        {OBJECT("HelmRelease", "c", "{values: {autoscaling: {maxReplicas: 3}}}"), NULL},
        {OBJECT("InferenceService", "m", "{predictor: {maxReplicas: 3}}"), "InferenceService"},
        {OBJECT("CloneSet", "web", "{template: " POD "}"), "CloneSet"},
        {"{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: k}, spec: "
         "{maxReplicas: 3, "
         "scaleTargetRef: {apiVersion: example.com/v1, kind: Broker, name: k}}}",
         "Broker"},
        {"{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: k}, spec: {triggers: [], "
         "scaleTargetRef: {apiVersion: example.com/v1, kind: Broker, name: k}}}",
         "Broker"},
        {ARGO(""), "selfHeal"},
        {ARGO(", ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]"),
         NULL},
        {JOB(""), NULL},
        {JOB("") QUOTA("hard: {pods: 99, cpu: 99}"), NULL},
        {JOB("") QUOTA("hard: {pods: 99, cpu: 9}"), "Job"},
        {OBJECT("CronScaler", "c", "{scaleTargetRef: {kind: HorizontalPodAutoscaler, name: web}}"),
         "CronScaler"},
        {OBJECT("CronScaler", "c", "{scaleTargetRef: {kind: HorizontalPodAutoscaler, name: db}}"), NULL},
        {JOB("") QUOTA("hard: {pods: 9}"), "Job"},
        {JOB(", annotations: {helm.sh/hook: test}") QUOTA("hard: {pods: 9}"), NULL},
        {QUOTA("hard: {pods: 9}, scopes: [NotBestEffort]"), "quota scopes"},
        {QUOTA("hard: {pods: 9}, scopes: [Terminating]"), NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Scratch) scratch = namespace_with(CASES[i].object, "", "");
        g_autoptr(json_t) checked =
            program_json(scratch, CASES[i].what != NULL, "check " FILES "--set web:deployment.replicas=1");
        if (CASES[i].what) {
            expect_text(checked, "not_modelled.0.what", CASES[i].what);
        } else {
            cr_expect_eq(json_array_size(json_at(checked, "not_modelled")), 0, "%s", CASES[i].object);
        }
    }
}

Test(not_modelled, a_workload_of_another_kind_withholds_a_bound_on_each)
{
    g_autoptr(Scratch) scratch = namespace_with(OBJECT("CloneSet", "c", "{template: " POD "}"), "", BOUND);
    g_autoptr(json_t) result = program_json(scratch, 1, "run " FILES);
    cr_expect(json_is_true(json_at(result, "expectations.0.unknown")));
    expect_output(scratch, 0, "run " FILES "--workload web", "PASS");
}

Test(not_modelled, a_workload_of_another_kind_may_have_an_app)
{
    g_autoptr(Scratch) scratch = namespace_with(OBJECT("CloneSet", "c", "{template: " POD "}"), "", "");
    scratch_write(scratch, "s.lua",
                  "return { duration = '1m', apps = { web = { load = 5 }, c = { load = 5 } }, " BOUND " }");
    expect_output(scratch, 1, "run " FILES, "UNKNOWN");
    expect_output(scratch, 0, "run " FILES "--workload web", "PASS");
    scratch_write(scratch, "s.lua", "return { apps = { c = { load = 5, calls = { { to = 'web' } } } } }");
    expect_output(scratch, 1, "check " FILES "--workload web", "the calls of c");
}

/* Whole runs under Karpenter. Expected times add up upstream's default delays. */
#include <criterion/criterion.h>

#include "sim/record/result.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1, memory: 2Gi}")
#define NODE_POOL(template, rest)                                                                            \
    "---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: general},\n"                        \
    " spec: {template: {spec: {" template "}}, " rest "}}\n"
#define TYPES                                                                                                \
    "requirements: [{key: node.kubernetes.io/instance-type, operator: In, "                                  \
    "values: [c6i.4xlarge, c6i.xlarge, m6i.2xlarge]}]"
#define GENERAL WEB NODE_POOL(TYPES, "")
#define SCALE(at, pods) "{ at = " #at ", scale = " #pods " },"

static Result *run(const Spec *spec)
{
    g_autoptr(GError) error = NULL;
    Result *result = result_of_run(spec, &(RecordOptions){.seed = 1, .findings = true}, &error);
    cr_assert(result, "%s", error ? error->message : "");
    return result;
}

static Spec *spec_of(const char *manifests, const char *events, char **settings)
{
    g_autofree char *scenario =
        g_strdup_printf("return { duration = '1h', apps = { web = { load = 1 } }, events = { %s } }", events);
    return spec_from_text(manifests, scenario, settings);
}

/* Within the 10 s between passes, for one large node. */
static void expect_cost(const char *manifests, const char *events, char **settings, double dollar_seconds)
{
    g_autoptr(Spec) spec = spec_of(manifests, events, settings);
    g_autoptr(Result) result = run(spec);
    cr_expect_float_eq(result->cost * 3600, dollar_seconds, 10 * 0.68, "%g, not %g", result->cost * 3600,
                       dollar_seconds);
}

Test(karpenter_run, the_first_pods_are_one_batch)
{
    expect_cost(GENERAL, "", TEXT_LIST("deployment.replicas=10"), 3600 * 0.68);
}

Test(karpenter_run, a_replacement_boots_before_the_old_node_goes)
{
    expect_cost(GENERAL, SCALE(600, 2), TEXT_LIST("deployment.replicas=10"),
                710 * 0.68 + (3600 - 620) * 0.17);
    expect_cost(
        GENERAL, SCALE(600, 2),
        TEXT_LIST("deployment.replicas=10", "nodepool.disruption.consolidateAfter=5m", "cluster.boot=30"),
        950 * 0.68 + (3600 - 920) * 0.17);
}

Test(karpenter_run, what_forbids_consolidation_keeps_the_node)
{
    for (char **setting =
             TEXT_LIST("deployment.template.metadata.annotations[karpenter.sh/do-not-disrupt]='true'",
                       "nodepool[general].disruption.budgets=[{nodes: '0'}]",
                       "cluster.consolidateAfter=Never", "cluster.consolidationPolicy=WhenEmpty");
         *setting; setting++) {
        expect_cost(GENERAL, SCALE(600, 2), TEXT_LIST("deployment.replicas=10", *setting), 3600 * 0.68);
    }
}

/* The run starts on a Monday at 00:00. The replacement is requested 15 to 25 s after the budget ends. */
Test(karpenter_run, a_budget_with_a_schedule_holds_only_in_its_window)
{
    for (char **setting =
             TEXT_LIST("nodepool.disruption.budgets=[{nodes: '0', schedule: '@daily', duration: 30m}]",
                       "nodepool.disruption.budgets=[{nodes: '0', schedule: '30 23 * * sun', duration: 1h}]");
         *setting; setting++) {
        expect_cost(GENERAL, SCALE(600, 2), TEXT_LIST("deployment.replicas=10", *setting),
                    1910 * 0.68 + (3600 - 1820) * 0.17);
    }
    expect_cost(GENERAL, SCALE(600, 2),
                TEXT_LIST("deployment.replicas=10",
                          "nodepool.disruption.budgets=[{nodes: '0', schedule: '0 9 * * *', duration: 8h}]"),
                710 * 0.68 + (3600 - 620) * 0.17);
}

Test(karpenter_run, an_expired_node_goes_before_its_successor_is_ready)
{
    g_autoptr(Spec) spec = spec_of(WEB NODE_POOL(TYPES ", expireAfter: 40m", ""), "", NULL);
    g_autoptr(Result) result = run(spec);
    cr_expect_eq(result->nodes_max, 1);
    cr_assert_gt(result->findings->len, 0);
    bool waited = false;
    for (guint i = 0; i < result->findings->len; i++) {
        waited = waited || g_str_equal(((const Finding *)result->findings->pdata[i])->code, "node-wait");
    }
    cr_expect(waited);
}

static const Finding *unschedulable(const Result *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (g_str_equal(finding->code, "unschedulable")) {
            return finding;
        }
    }
    return NULL;
}

Test(karpenter_run, the_fix_for_a_limit_works)
{
    const char *manifests = WEB NODE_POOL(TYPES, "limits: {cpu: '8', memory: 32Gi, nodes: 2}");
    g_autoptr(Spec) spec = spec_of(manifests, SCALE(60, 40), NULL);
    g_autoptr(Result) result = run(spec);
    cr_assert(unschedulable(result));
    g_auto(GStrv) settings = fix_settings(unschedulable(result)->fixes->pdata[0]);
    g_autoptr(Spec) fixed = spec_of(manifests, SCALE(60, 40), settings);
    g_autoptr(Result) after = run(fixed);
    cr_expect_null(unschedulable(after));
}

Test(karpenter_run, requirements_choose_the_types)
{
    g_autoptr(Spec) spec =
        spec_of(WEB NODE_POOL(
                    "requirements: [{key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m]},"
                    "{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['5']},"
                    "{key: karpenter.k8s.aws/instance-cpu, operator: Lte, values: ['4']},"
                    "{key: karpenter.k8s.aws/instance-size, operator: NotIn, values: [large]},"
                    "{key: karpenter.k8s.aws/instance-cpu-manufacturer, operator: In, values: [intel]}]",
                    ""),
                "", NULL);
    cr_expect(spec_assumes(spec, "among c6i.xlarge, c7i.xlarge, m6i.xlarge, m7i.xlarge, at") &&
              spec_assumes(spec, "spot"));
}

Test(karpenter_run, mistakes_are_named)
{
    static const char *const CASES[][2] = {
        {WEB NODE_POOL(TYPES, "disruption: {consolidateAftr: 1m}"), "consolidateAfter"},
        {WEB NODE_POOL(TYPES, "disruption: {budgets: [{nodes: '120%'}]}"), "percentage"},
        {WEB NODE_POOL(TYPES, "disruption: {budgets: [{nodes: '0', schedule: often, duration: 1h}]}"),
         "weekday"},
        {WEB NODE_POOL(TYPES, "weight: 101"), "weight"},
        {WEB NODE_POOL(TYPES, "replicas: -1"), "replicas"},
        {WEB NODE_POOL("requirements: [{key: kubernetes.io/os, operator: In, values: [windows]}]", ""),
         "no built-in"},
        {WEB NODE_POOL("requirements: [{key: a, operator: Gt, values: [b]}]", ""), "whole number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        assert_text_refused((InputText){.manifests = CASES[i][0]}, CASES[i][1]);
    }
}

/* Expected values are worked by hand from the disruption controller, the eviction API, the scheduler's
 * DefaultPreemption and the Cluster Autoscaler's utilization. */
#include <criterion/criterion.h>

#include "models/cluster/preemption.h"
#include "models/cluster/scale_down.h"
#include "test/support/spec_from_text.h"
#include "test/support/test_cluster.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1}")
#define BUDGET(fields)                                                                                       \
    "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {" fields "}}\n"
#define CLASS(name, fields)                                                                                  \
    "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " name "}, " fields "}\n"

static int32_t allowed(BudgetBound bound, PodCount count, BudgetPods pods)
{
    return disruption_budget_allowed(&(DisruptionBudget){.bound = bound, .count = count}, pods);
}

Test(budget, rounds_both_percentages_up)
{
    cr_expect_eq(allowed(BUDGET_MIN_AVAILABLE, (PodCount){50, true}, (BudgetPods){7, 7}), 7 - 4);
    cr_expect_eq(allowed(BUDGET_MAX_UNAVAILABLE, (PodCount){50, true}, (BudgetPods){7, 7}), 4);
    cr_expect_eq(allowed(BUDGET_MAX_UNAVAILABLE, (PodCount){2, false}, (BudgetPods){7, 4}), 0);
    cr_expect_eq(allowed(BUDGET_UNBOUNDED, (PodCount){0}, (BudgetPods){7, 7}), 0);
}

Test(budget, lets_an_unready_pod_go_while_it_is_met)
{
    DisruptionBudget budget = {.bound = BUDGET_MIN_AVAILABLE, .count = {2, false}};
    cr_expect(disruption_budget_lets_go(&budget, (BudgetPods){3, 2}, false));
    cr_expect_not(disruption_budget_lets_go(&budget, (BudgetPods){3, 2}, true));
    cr_expect_not(disruption_budget_lets_go(&budget, (BudgetPods){3, 1}, false));
    budget.always_evicts_unhealthy = true;
    cr_expect(disruption_budget_lets_go(&budget, (BudgetPods){3, 1}, false));
}

Test(budget, an_empty_selector_takes_every_pod_and_an_absent_one_none)
{
    g_autoptr(Spec) empty = spec_from_text(WEB BUDGET("minAvailable: 1, selector: {}"), NULL, NULL);
    g_autoptr(Spec) absent = spec_from_text(WEB BUDGET("minAvailable: 1"), NULL, NULL);
    cr_expect_eq(empty->workloads[0].pod.budget_count, 1);
    cr_expect_eq(absent->workloads[0].pod.budget_count, 0);
    cr_expect(spec_assumes(absent, "protects nothing"));
}

Test(manifests, what_the_api_server_refuses_is_refused)
{
    const char *cases[][2] = {
        {WEB BUDGET("minAvailable: 1, maxUnavailable: 1"), "one of the two"},
        {WEB BUDGET("minAvailable: 101%"), "at most 100%"},
        {WEB BUDGET("minAvailible: 1"), "minAvailable"},
        {WEB BUDGET("selector: {matchExpressions: [{key: app, operator: In}]}"), "at least one"},
        {WEB CLASS("a", "value: 1000000001"), "value"},
        {WEB CLASS("system-mine", "value: 1"), "reserved"},
        {WEB CLASS("a", "globalDefault: true") CLASS("b", "globalDefault: true"), "only one"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_text_refused((InputText){.manifests = cases[i][0]}, cases[i][1]);
    }
}

Test(priority, the_global_default_goes_to_pods_that_name_no_class)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB CLASS("a", "value: 7, globalDefault: true, preemptionPolicy: Never"), NULL, NULL);
    cr_expect(spec->workloads[0].pod.priority == 7 && spec->workloads[0].pod.never_preempts);
}

Test(daemon_sets, when_ignored_leave_both_sides_of_utilization)
{
    g_autoptr(TestCluster) test = test_cluster_new();
    test_cluster_pool(test, 4000, 16 * GIB, 0);
    test->types[0].daemons = (DaemonLoad){{{1000, 0, 0}}, 1, NULL};
    const NodeInfo *node = test_cluster_node_with(test, 0, test_shape(1, 1500, MIB), 1);
    ClusterAutoscalerOptions options = cluster_autoscaler_defaults(36);
    cr_expect_float_eq(scale_down_utilization(&options, node), 2500.0 / 4000, 1e-12);
    options.ignore_daemons = true;
    cr_expect_float_eq(scale_down_utilization(&options, node), 1500.0 / 3000, 1e-12);
}

Test(preemption, takes_the_lowest_priority_unless_that_breaks_a_budget)
{
    const PodTemplate low = {.priority = -2, .budgets = &(size_t){0}, .budget_count = 1};
    const PodTemplate high = {.priority = -1};
    const PodShape shapes[] = {{1, {{1000, MIB, 0}}, &low, false}, {2, {{1000, MIB, 0}}, &high, false}};
    for (int32_t disruptions = 0; disruptions <= 1; disruptions++) {
        g_autoptr(TestCluster) test = test_cluster_new();
        test_cluster_pool(test, 2000, GIB, 0);
        g_array_append_val(test->snapshot.disruptions_allowed, disruptions);
        NodeInfo *node = test_cluster_node_with(test, 0, shapes[0], 1);
        cluster_bind(&test->snapshot, node, &shapes[1]);
        g_autoptr(GArray) victims = g_array_new(FALSE, FALSE, sizeof(Occupant));
        g_array_append_vals(victims, ((Occupant[]){{.shape = shapes[0]}, {.shape = shapes[1]}}), 2);
        g_auto(Filter) filter = filter_new(&test->snapshot, &shapes[1], (Outlook){0});
        cr_expect_not(preemption_can_help(node, &filter.need, -2));
        const PreemptionCost cost = preemption_choose_victims(&test->snapshot, node, &filter, victims);
        cr_expect(cost.victims == 1 && cost.broken_budgets == 0);
        cr_expect_eq(cost.top_priority, disruptions > 0 ? -2 : -1);
    }
}

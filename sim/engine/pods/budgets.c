#include "sim/engine/pods/budgets.h"

#include "sim/engine/pods/pod_lifecycle.h"
#include "sim/engine/workload.h"

static BudgetPods count_pods(const World *world, const DisruptionBudget *budget)
{
    BudgetPods pods = {0};
    for (size_t i = 0; i < budget->workload_count; i++) {
        const Workload *workload = &world->workloads[budget->workloads[i]];
        pods.replicas += workload->replicas;
        pods.healthy += workload->stats.ready;
    }
    return pods;
}

int32_t budgets_allowed(const World *world, size_t budget)
{
    const DisruptionBudget *spec = &world->spec->budgets[budget];
    return disruption_budget_allowed(spec, count_pods(world, spec));
}

bool budgets_let_go(const Pod *pod)
{
    const PodTemplate *template = pod->template;
    if (template->budget_count == 0 || pod->terminating || pod->process == PROCESS_NOT_STARTED) {
        return true;
    }
    const World *world = pod->workload->world;
    const DisruptionBudget *budget = &world->spec->budgets[template->budgets[0]];
    return template->budget_count == 1 &&
           disruption_budget_lets_go(budget, count_pods(world, budget), pod->ready);
}

bool budgets_evict(Pod *pod, PodDeletion deletion)
{
    const bool allowed = budgets_let_go(pod);
    if (allowed) {
        pod_delete(pod, deletion);
    }
    return allowed;
}

void budgets_announce_kept(const Pod *pod)
{
    const World *world = pod->workload->world;
    const PodTemplate *template = pod->template;
    g_assert(template->budget_count > 0);
    const DisruptionBudget *first = &world->spec->budgets[template->budgets[0]];
    g_autofree char *why =
        template->budget_count == 1
            ? g_strdup_printf("PodDisruptionBudget/%s allows no disruption", first->name)
            : g_strdup_printf("PodDisruptionBudget/%s and %s both select the pod, so it cannot be evicted",
                              first->name, world->spec->budgets[template->budgets[1]].name);
    const int64_t replicas = count_pods(world, first).replicas;
    const bool lasting =
        template->budget_count > 1 || disruption_budget_allowed(first, (BudgetPods){replicas, replicas}) == 0;
    pod_announce(pod, (Event){.kind = EVENT_NODE_KEPT, .text = why, .lasting = lasting});
}

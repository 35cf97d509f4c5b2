/* What must hold in any run, tried on seeded random scenarios through both traffic engines. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/engine/node.h"
#include "sim/engine/workload.h"
#include "sim/record/result.h"
#include "test/support/random_run.h"

enum {
    SCENARIOS = 120
};

static const EngineChoice ENGINES[] = {ENGINE_FLOW, ENGINE_REQUESTS};

static void check_node(const Node *node, const char *inputs)
{
    Resources requested = {{0}};
    for (const GList *link = node->pods.head; link; link = link->next) {
        for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
            requested.of[kind] += ((const Pod *)link->data)->requests.of[kind];
        }
    }
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (requested.of[kind] > node_type(node)->allocatable.of[kind]) {
            cr_assert_fail("%s is overcommitted in:\n%s", node->name, inputs);
        }
    }
}

static void check_second(void *inputs, const World *world, TimeMs now_ms)
{
    const Workload *workload = &world->workloads[0];
    int32_t ready = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        ready += pod->ready && !pod->terminating;
        if (pod->node) {
            check_node(pod->node, inputs);
        }
    }
    const WorkloadView view = world_workload(world, 0);
    const TrafficTotals *totals = &view.traffic;
    const double lost = totals->requests - totals->served - totals->failed - totals->unfinished;
    const bool balanced = fabs(lost) <= 1e-6 * (1 + totals->requests) && totals->unfinished >= -1e-6;
    if (!balanced || ready != view.ready || !isfinite(view.cpu_s + view.cost + totals->latency_sum_s)) {
        cr_assert_fail("the counters are off by %g at %g s in:\n%s", lost, time_to_s(now_ms), (char *)inputs);
    }
}

Test(properties, no_request_is_lost_and_no_node_overcommitted)
{
    for (uint64_t seed = 0; seed < SCENARIOS; seed++) {
        g_autofree char *inputs = NULL;
        g_autoptr(Spec) spec = random_run_spec(seed, &inputs);
        const Observer observer = {.context = inputs, .tick_ms = SECOND_MS, .tick = check_second};
        for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
            cr_assert(run_simulate(spec, run_choose_engine(spec, ENGINES[i]), seed, &observer, 1, NULL));
        }
    }
}

static bool has_every_stat(const Result *result)
{
    const WorkloadResult *web = &result->workloads[0];
    const Latency *latency = &web->latency;
    bool fine = isfinite(result->cost + web->requests + web->served + web->failed + web->unfinished +
                         web->pod_hours + web->replicas_mean);
    fine &=
        web->served < 1 || (latency->mean_s > 0 && latency->p50_s > 0 && latency->p50_s <= latency->p95_s &&
                            latency->p95_s <= latency->p99_s && isfinite(latency->p99_s));
    fine &= web->zero.longest_s <= web->zero.at_zero_s && web->zero.at_zero_s <= result->duration_s;
    fine &= web->is_queue ? web->interrupted >= 0 && web->failed_by[FAILURE_POD_DIED] == 0
                          : web->interrupted == 0;
    for (guint i = 0; i + 1 < web->timeline->len; i++) {
        const Snapshot *row = &g_array_index(web->timeline, Snapshot, i);
        fine &= isfinite(row->rps + row->cpu_cores + row->memory_bytes + row->failed_rps + row->backlog);
    }
    return fine;
}

static bool same_timeline(const Result *a, const Result *b)
{
    const GArray *rows = a->workloads[0].timeline;
    return memcmp(rows->data, b->workloads[0].timeline->data, rows->len * sizeof(Snapshot)) == 0;
}

Test(properties, one_seed_gives_one_result_without_nan_whoever_watches)
{
    for (uint64_t seed = SCENARIOS; seed < UINT64_C(2) * SCENARIOS; seed++) {
        g_autofree char *inputs = NULL;
        g_autoptr(Spec) spec = random_run_spec(seed, &inputs);
        for (size_t i = 0; i < G_N_ELEMENTS(ENGINES); i++) {
            const RecordOptions all = {
                .engine = ENGINES[i], .seed = seed, .findings = true, .events = true, .timeline = true};
            g_autoptr(Result) first = result_of_run(spec, &all, NULL);
            g_autoptr(Result) again = result_of_run(spec, &all, NULL);
            g_autoptr(Result) bare =
                result_of_run(spec, &(RecordOptions){.engine = ENGINES[i], .seed = seed}, NULL);
            cr_assert(first && again && bare, "%s", inputs);
            cr_assert(has_every_stat(first), "engine %zu:\n%s", i, inputs);
            cr_assert(same_timeline(first, again), "engine %zu:\n%s", i, inputs);
            cr_assert_float_eq(first->workloads[0].served, bare->workloads[0].served, 1e-6, "engine %zu:\n%s",
                               i, inputs);
            cr_assert_float_eq(first->cost, bare->cost, 1e-12, "engine %zu:\n%s", i, inputs);
        }
    }
}

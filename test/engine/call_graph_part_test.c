/* flow learns a new state of a few services without simulating the rest of their graph. The expected
 * latencies are those of M/M/1 with arrivals in batches of n: (n + 1) / 2 / (service rate - arrival rate). */
#include <criterion/criterion.h>

#include "sim/engine/workload.h"
#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

#define SERVICE(name) TEXT_DEPLOYMENT(name, "limits: {cpu: 1}")
#define STEP_MS HOUR_MS

/* `back` can serve 200 a second, and is sent 20 in the first hour and 80 in the second. */
static Spec *graph_with_batches_of(int size)
{
    g_autofree char *scenario = g_strdup_printf(
        "local n, db = %d, { to = 'db', per_request = 0.2 }\n"
        "local other = { load = 150, cpu_per_request = '1ms', calls = { db } }\n"
        "return { duration = '2h', dependencies = { db = { time = '2ms', concurrency = 8 } }, apps = {\n"
        "  front = { load = curve.step { from = 20 / n, to = 80 / n, at = '1h' }, cpu_per_request = '1ms',\n"
        "            calls = { { to = 'back', per_request = n, parallel = true }, db } },\n"
        "  back = { cpu_per_request = '5ms' }, one = other, two = other } }",
        size);
    return spec_from_text(SERVICE("back") SERVICE("front") SERVICE("one") SERVICE("two"), scenario, NULL);
}

static void count_simulated(void *context, const World *world, TimeMs now_ms)
{
    *(int *)context += now_ms > STEP_MS && !traffic_is_steady(world->workloads[0].traffic);
}

static void expect_batches_of(int size)
{
    g_autoptr(Spec) spec = graph_with_batches_of(size);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .seed = 1});
    const double expected_s = (size + 1) / 2.0 * (0.2 / (200 - 20) + 0.8 / (200 - 80));
    cr_expect_float_eq(result->workloads[0].latency.mean_s, expected_s, 0.05 * expected_s, "%g, not %g",
                       result->workloads[0].latency.mean_s, expected_s);
    cr_expect_float_eq(result->workloads[0].served, 100 * 3600.0, 0.01 * 100 * 3600);

    int simulated_s = 0;
    const Observer observer = {.context = &simulated_s, .tick_ms = SECOND_MS, .tick = count_simulated};
    cr_assert(run_simulate(spec, TRAFFIC_FLOW, 1, &observer, 1, NULL));
    cr_expect_eq(simulated_s, 0, "%d s of the whole graph were simulated", simulated_s);
}

Test(graph_parts, a_new_load_is_measured_beside_the_run)
{
    expect_batches_of(1);
}

Test(graph_parts, with_the_callers_whose_calls_come_in_batches)
{
    expect_batches_of(4);
}

/* The database stays lightly loaded, while calls in batches of 6 go from next to none of its load to a fifth.
 * In the formula above, n is then the mean over the calls. */
Test(graph_parts, a_point_does_not_serve_once_more_calls_come_in_batches)
{
    g_autoptr(Spec) spec = spec_from_text(
        SERVICE("batch") SERVICE("plain"),
        "return { duration = '1h', dependencies = { db = { time = '2ms', concurrency = 1 } }, apps = {\n"
        "  plain = { load = 80, cpu_per_request = '1ms', calls = { { to = 'db' } } },\n"
        "  batch = { load = curve.step { from = 0.1, to = 3.5, at = '30m' }, cpu_per_request = '1ms',\n"
        "            calls = { { to = 'db', per_request = 6, parallel = true } } } } }",
        NULL);
    double waited_s = 0, calls = 0;
    for (int half = 0; half < 2; half++) {
        const double batched_rps = 6 * (half ? 3.5 : 0.1), rps = 80 + batched_rps;
        waited_s += (80 + batched_rps * (6 + 1) / 2) / (500 - rps);
        calls += rps;
    }
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .seed = 1});
    cr_expect_float_eq(result->dependencies[0].latency.mean_s, waited_s / calls, 0.05 * waited_s / calls,
                       "%g", result->dependencies[0].latency.mean_s);
}

/* No request queues, so the mean is that of its times: 1 ms of CPU in each service, and a wait of 50 ms. A
 * measurement of T seconds that began empty would read E[wait^2] / T too low, which is 2 ms in 12 s. */
Test(graph_parts, a_heavy_tail_is_not_cut_off)
{
    g_autoptr(Spec) spec =
        spec_from_text(TEXT_DEPLOYMENT("back", "") TEXT_DEPLOYMENT("front", ""),
                       "return { duration = '5m', apps = { ['*'] = { cpu_per_request = '1ms', cores = 16, "
                       "timeout = 'never' },\n"
                       "  front = { load = 2000, calls = { { to = 'back' } } },\n"
                       "  back = { wait_per_request = dist.lognormal { mean = '50ms', cv = 3 } } } }",
                       NULL);
    enum {
        SEEDS = 6
    };
    double mean_s = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autoptr(Result) result =
            small_run_result(spec, (RecordOptions){.engine = ENGINE_FLOW, .seed = seed});
        mean_s += result->latency.mean_s / SEEDS;
    }
    cr_expect_float_eq(mean_s, 0.052, 0.02 * 0.052, "%g", mean_s);
}

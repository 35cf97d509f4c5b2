/* Calls through whole runs, on both engines. The expected values are queueing theory and arithmetic. */
#include <criterion/criterion.h>

#include "test/support/random_graph.h"
#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

#define ONE_CORE "limits: {cpu: 1}"
#define THREE TEXT_DEPLOYMENT("a", ONE_CORE) TEXT_DEPLOYMENT("b", ONE_CORE) TEXT_DEPLOYMENT("c", ONE_CORE)
#define INSTANT "cpu_per_request = dist.fixed('0.001ms'), "
#define EACH_ENGINE(engine) for (EngineChoice engine = ENGINE_FLOW; (engine) <= ENGINE_REQUESTS; (engine)++)
#define expect_near(value, expected, share)                                                                  \
    cr_expect_float_eq(value, expected, (share) * (expected), "%g", value)

static Spec *spec_of(const char *fields)
{
    g_autofree char *scenario = g_strdup_printf("return { %s }", fields);
    return spec_from_text(THREE, scenario, NULL);
}

static Result *run_on(const Spec *spec, EngineChoice engine)
{
    return small_run_result(spec, (RecordOptions){.engine = engine, .seed = 1});
}

/* Jackson: each is an M/M/1 queue, with a mean of 1 / (service rate - arrival rate). */
Test(calls, a_chain_adds_up_and_counts_once)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '1h', dependencies = { db = { time = '5ms', concurrency = 1 } }, "
                "apps = { a = { load = 50, calls = { { to = 'b' } } }, "
                "b = { cpu_per_request = '8ms', calls = { { to = 'db' } } } }");
    const double own_s = 1.0 / 50, below_s = 1.0 / 75 + 1.0 / 150;
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->latency.mean_s, own_s + below_s, 0.04);
        expect_near(result->workloads[0].calls[0].latency_share, below_s / (own_s + below_s), 0.04);
        expect_near(result->dependencies[0].latency.mean_s, 1.0 / 150, 0.04);
        expect_near(result->dependencies[0].utilization, 0.25, 0.02);
        cr_expect_eq(result->requests, result->workloads[0].requests);
    }
}

Test(calls, a_callee_with_a_load_of_its_own_counts_only_that)
{
    g_autoptr(Spec) spec = spec_of("duration = '20m', apps = { a = { load = 20, calls = { { to = 'b', "
                                   "timeout = '1ms', optional = true } } }, "
                                   "b = { load = 5, cpu_per_request = dist.fixed('5ms') } }");
    g_autoptr(Result) result = run_on(spec, ENGINE_AUTO);
    expect_near(result->requests, 25 * 1200.0, 0.02);
    cr_expect_eq(result->failed, 0);
}

/* Two workers that are held for 100 ms serve 20 a second. */
Test(calls, a_worker_is_held_through_its_calls)
{
    g_autoptr(Spec) spec = spec_of(
        "duration = '10m', dependencies = { db = { time = dist.fixed('100ms') } }, apps = { a = { " INSTANT
        "load = 100, workers = 2, max_waiting = 10, calls = { { to = 'db' } } } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->workloads[0].served, 20 * 600.0, 0.01);
    }
}

/* Erlang C: a pool of 2 at an offered load of 1 makes a third of the calls wait, for a mean of 1/3 of a call.
 */
Test(calls, a_pool_is_a_queue_with_so_many_servers)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '1h', dependencies = { db = { time = '20ms' } }, apps = { a = { " INSTANT
                "load = 50, calls = { { to = 'db', pool = 2 } } } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->latency.mean_s, 0.02 * 4 / 3, 0.04);
        cr_expect_eq(result->dependencies[0].connections.most_open, 2);
    }
}

/* Erlang B: 2 connections at an offered load of 1 refuse a fifth. */
Test(calls, without_a_pool_each_call_takes_a_connection)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '20m', dependencies = { db = { time = '20ms', max_connections = 2 } }, "
                "apps = { a = { " INSTANT "load = 50, calls = { { to = 'db' } } } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->failed_share, 0.2, 0.04);
        cr_expect_eq(result->workloads[0].failed_by[FAILURE_CALL_FAILED], result->failed);
    }
}

/* Every query outlasts its timeout, so 3 tries at each of two hops make 9. */
Test(calls, retries_multiply_along_a_chain)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '10m', dependencies = { db = { time = dist.fixed('50ms') } }, apps = { "
                "a = { load = 10, calls = { { to = 'b', retries = 2 } } }, b = { " INSTANT
                "calls = { { to = 'db', timeout = '10ms', retries = 2 } } } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->dependencies[0].requests, 9 * result->requests, 0.002);
        cr_expect_eq(result->workloads[0].served, 0);
    }
}

/* The caller of b has gone before b makes its call. */
Test(calls, abandoned_work_still_runs_below_unless_it_is_dropped)
{
    static const char *const ABANDONED[] = {"dropped", "served"};
    for (size_t serves = 0; serves < 2; serves++) {
        g_autofree char *fields = g_strdup_printf(
            "duration = '5m', apps = { a = { load = 5, calls = { { to = 'b', timeout = '10ms', optional = "
            "true } } }, "
            "b = { cpu_per_request = dist.fixed('50ms'), abandoned = '%s', calls = { { to = 'c' } } } }",
            ABANDONED[serves]);
        g_autoptr(Spec) spec = spec_of(fields);
        g_autoptr(Result) result = run_on(spec, ENGINE_AUTO);
        cr_expect_float_eq(result->workloads[2].requests, (double)serves * result->requests, 5);
        cr_expect_eq(result->failed, 0, "the call is optional");
    }
}

/* Each request is dropped after 100 ms, all of which it spent in its call. */
Test(calls, a_dropped_request_has_spent_its_time_in_its_call)
{
    g_autoptr(Spec) spec = spec_of(
        "duration = '5m', dependencies = { db = { time = dist.fixed('1s') } }, apps = { a = { " INSTANT
        "load = 20, timeout = '100ms', abandoned = 'dropped', calls = { { to = 'db' } } } }");
    g_autoptr(Result) result = run_on(spec, ENGINE_AUTO);
    expect_near(result->workloads[0].calls[0].latency_share, 1.0, 0.01);
}

Test(calls, a_message_to_a_queue_is_not_waited_for)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '10m', apps = { a = { " INSTANT "load = 20, calls = { { to = 'b' } } }, "
                "b = { kind = 'queue', cpu_per_request = dist.fixed('100ms') } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        cr_expect_lt(result->latency.p99_s, 0.001);
        expect_near(result->workloads[1].served, 10 * 600.0, 0.01);
        expect_near(result->unfinished, 10 * 600.0, 0.06);
    }
}

Test(calls, an_event_slows_a_dependency)
{
    g_autoptr(Spec) spec =
        spec_of("duration = '40m', dependencies = { db = { time = dist.fixed('4ms') } }, "
                "events = { { at = '20m', set = { ['dependencies.db.time'] = dist.fixed('8ms') } } }, "
                "apps = { a = { " INSTANT "load = 100, calls = { { to = 'db' } } } }");
    EACH_ENGINE(engine)
    {
        g_autoptr(Result) result = run_on(spec, engine);
        expect_near(result->latency.mean_s, 0.006, 0.01);
    }
}

/* 200 x 2 calls of 10 ms are 4 cores, which are 8 pods at half of a core each. */
Test(calls, a_callee_starts_with_the_pods_that_its_callers_need)
{
    g_autoptr(Spec) spec = spec_from_text(THREE TEXT_HPA("b", 1, 20, 50),
                                          "return { duration = 5, apps = { a = { " INSTANT
                                          "load = 200, calls = { { to = 'b', per_request = 2 } } } } }",
                                          NULL);
    g_autoptr(Result) result = run_on(spec, ENGINE_AUTO);
    cr_expect_eq(result->workloads[1].replicas_min, 8);
}

/* Each try reaches its callee or is refused or lost in a pool, and watching a run does not change it. */
Test(calls, random_graphs_lose_no_request)
{
    for (uint64_t seed = 0; seed < 24; seed++) {
        Random random = random_stream(~seed);
        g_autofree char *manifests = NULL;
        g_autofree char *scenario = NULL;
        random_graph(&random, 450, &manifests, &scenario);
        g_autoptr(Spec) spec = spec_from_text(manifests, scenario, NULL);
        const EngineChoice engine = seed % 2 ? ENGINE_FLOW : ENGINE_REQUESTS;
        g_autoptr(Result) result = run_on(spec, engine);
        g_autoptr(Result) watched = small_run_result(
            spec, (RecordOptions){.engine = engine, .seed = 1, .findings = true, .timeline = true});
        cr_expect(watched->requests == result->requests && watched->failed == result->failed, "%s", scenario);
        double tries = 0, lost = 0, arrived = result->dependencies[0].requests;
        for (size_t i = 0; i < result->workload_count; i++) {
            const WorkloadResult *workload = &result->workloads[i];
            cr_expect_eq(workload->requests, workload->served + workload->failed + workload->unfinished);
            cr_expect_geq(workload->unfinished, 0);
            arrived += i > 0 ? workload->requests : 0;
            for (size_t k = 0; k < workload->call_count; k++) {
                const CallTotals *totals = &workload->calls[k].totals;
                tries += totals->tries;
                lost += totals->refused + totals->timed_out + totals->failed;
            }
        }
        const double slack = 0.02 * tries + result->workloads[0].unfinished;
        cr_expect(arrived <= tries + slack && arrived >= tries - lost - slack,
                  "%g of %g tries arrived in\n%s", arrived, tries, scenario);
    }
}

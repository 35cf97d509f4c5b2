/* Where no formula is exact, the expected values come from following every request (bench_requests). Run with
 * --verbose to see each error. */
#include <criterion/criterion.h>

#include "test/support/flow_bench.h"

typedef struct {
    const char *name;
    int pods;
    int32_t cores;
    double rps, surge_rps; /* the surge lasts from 60 s to 120 s of 300 s */
    Dist cpu, io;
    Balance balance;
    int32_t workers, max_waiting; /* 0: unlimited */
    double timeout_s;             /* 0: 30 s */
    bool serves_abandoned;
} Shape;

#define EXPONENTIAL(mean_s)                                                                                  \
    {                                                                                                        \
        DIST_EXPONENTIAL, mean_s, 1                                                                          \
    }
#define FIXED(mean_s)                                                                                        \
    {                                                                                                        \
        DIST_FIXED, mean_s, 0                                                                                \
    }

static const Shape shapes[] = {
    {"fixed cost", 1, 1, 80, .cpu = FIXED(0.01)},
    {"fixed cost, four cores", 1, 4, 320, .cpu = FIXED(0.01)},
    {"skewed cost", 1, 1, 60, .cpu = {DIST_LOGNORMAL, 0.01, 2}},
    {"skewed cost, four cores", 1, 4, 280, .cpu = {DIST_LOGNORMAL, 0.01, 2}},
    {"round robin", 10, 1, 800, .cpu = EXPONENTIAL(0.01), .balance = BALANCE_ROUND_ROBIN},
    {"round robin, fixed cost", 4, 1, 360, .cpu = FIXED(0.01), .balance = BALANCE_ROUND_ROBIN},
    {"least request, 2 pods", 2, 1, 140, .cpu = EXPONENTIAL(0.01), .balance = BALANCE_LEAST_REQUEST},
    {"least request, 10 pods", 10, 1, 650, .cpu = EXPONENTIAL(0.01), .balance = BALANCE_LEAST_REQUEST},
    {"least request, busy", 10, 1, 900, .cpu = EXPONENTIAL(0.01), .balance = BALANCE_LEAST_REQUEST},
    {"least request, surge", 4, 1, 200, 450, .cpu = EXPONENTIAL(0.01), .balance = BALANCE_LEAST_REQUEST},
    {"cores and I/O", 1, 4, 300, .cpu = EXPONENTIAL(0.01), .io = EXPONENTIAL(0.04)},
    {"workers run out", 1, 1, 40, .cpu = EXPONENTIAL(0.01), .io = EXPONENTIAL(0.19), .workers = 10},
    {"cores run out", 1, 1, 70, .cpu = EXPONENTIAL(0.01), .io = EXPONENTIAL(0.04), .workers = 8},
    {"both run out", 1, 2, 120, .cpu = EXPONENTIAL(0.01), .io = EXPONENTIAL(0.03), .workers = 8},
    {"few places", 1, 1, 120, .cpu = EXPONENTIAL(0.01), .max_waiting = 4},
    {"short time-out", 1, 1, 95, .cpu = EXPONENTIAL(0.01), .timeout_s = 0.2},
    {"short time-out, served", 1, 1, 85, .cpu = EXPONENTIAL(0.01), .timeout_s = 0.2,
     .serves_abandoned = true},
    {"surge to capacity", 1, 1, 50, 100, .cpu = EXPONENTIAL(0.01)},
    {"surge past capacity", 1, 1, 50, 120, .cpu = EXPONENTIAL(0.01)},
    {"surge, time-outs", 1, 1, 50, 200, .cpu = EXPONENTIAL(0.01), .timeout_s = 5},
    {"surge, places", 1, 1, 50, 200, .cpu = EXPONENTIAL(0.01), .max_waiting = 200},
    {"surge, both", 1, 1, 50, 200, .cpu = EXPONENTIAL(0.01), .max_waiting = 300, .timeout_s = 2},
    {"surge, collapse", 1, 1, 50, 150, .cpu = EXPONENTIAL(0.01), .timeout_s = 5, .serves_abandoned = true},
    {"surge, slow requests", 1, 1, 0.4, 1.5, .cpu = EXPONENTIAL(1)},
    {"surge, slow I/O", 1, 1, 2, 6, .cpu = EXPONENTIAL(0.01), .io = FIXED(4), .workers = 20},
};

static void compare(const Shape *shape)
{
    const CurvePiece pieces[] = {{0, shape->rps, 0}, {60, shape->surge_rps, 0}, {120, shape->rps, 0}};
    g_autoptr(Curve) load = curve_pieces(pieces, shape->surge_rps > 0 ? 3 : 1);
    Service service = bench_service(load);
    service.cpu_per_request = shape->cpu;
    service.wait_per_request = shape->io.mean_s > 0 ? shape->io : bench_fixed(0);
    service.balance = shape->balance;
    service.workers = shape->workers ? shape->workers : SERVICE_UNLIMITED;
    service.max_waiting = shape->max_waiting ? shape->max_waiting : SERVICE_UNLIMITED;
    service.timeout_s = shape->timeout_s > 0 ? shape->timeout_s : 30;
    service.serves_abandoned = shape->serves_abandoned;

    const BenchFigures flow = bench_flow(&service, shape->pods, shape->cores, 300);
    const int runs = (int)ceil(1500 / shape->rps);
    const BenchFigures wanted = bench_requests(&service, shape->pods, shape->cores, 300, runs);
    const double p50 = flow.p50_s / wanted.p50_s - 1;
    const double p95 = flow.p95_s / wanted.p95_s - 1;
    const double p99 = flow.p99_s / wanted.p99_s - 1;
    const double failed = flow.failed_share - wanted.failed_share;
    cr_log_info("%-24s mean %+4.0f%%  p50 %+4.0f%%  p95 %+4.0f%%  p99 %+4.0f%%  failed %+.2f points",
                shape->name, 100 * (flow.mean_s / wanted.mean_s - 1), 100 * p50, 100 * p95, 100 * p99,
                100 * failed);
    cr_expect(fabs(p50) < 0.15 && fabs(p95) < 0.2 && fabs(p99) < 0.3 && fabs(failed) < 0.01, "%s",
              shape->name);
}

Test(flow_reference, latency_and_failures_are_close_to_those_of_single_requests)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        compare(&shapes[i]);
    }
}

/* What the tests of both traffic engines use to set a case up and to compare its figures. */
#pragma once

#include <criterion/criterion.h>

#include "test/support/flow_bench.h"

#define NEAR(value, wanted, share) expect_near(#value, __LINE__, value, wanted, share)

static inline void expect_near(const char *what, int line, double value, double wanted, double share)
{
    cr_expect(fabs(value - wanted) <= share * fabs(wanted), "line %d: %s is %.9g, not %.9g", line, what,
              value, wanted);
}

/* Nothing in it is left to chance. */
static inline Service exact_service(const Curve *load, double cpu_s)
{
    Service service = bench_service(load);
    service.arrivals = ARRIVALS_EVEN;
    service.balance = BALANCE_ROUND_ROBIN;
    service.cpu_per_request = bench_fixed(cpu_s);
    return service;
}

static inline TrafficTotals totals_at(Traffic *traffic, double at_s)
{
    traffic_advance(traffic, time_from_s(at_s));
    return traffic_totals(traffic);
}

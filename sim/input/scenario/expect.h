/* `expect`, of the scenario or of one app: the upper bounds that decide the verdict. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The field may be absent. */
Expect expect_read(const Field *expect);

/* Whether it bounds latency or failures, which is what a window applies to. */
bool expect_takes_window(const Expect *expect);

/* Refuses a window that no bound has `taken`. */
void expect_check_window(const Field *expect, bool taken);

/* Refuses a bound on nodes in an app, or without a cluster. */
void expect_check_nodes(const Spec *spec, const Field *scenario);

/* A new scenario, in which each app that has `key` in its own `expect` has `bound` there. */
const Value *expect_override_in_apps(const Value *scenario, const char *key, const Field *bound);

/* Marks the bounds that stand in `app`, the entry under the workload's own name, and not under "*". */
void expect_require_requests(Expect *expect, const Value *app);

/* Says how bounds are judged among several workloads. */
void expect_list_assumptions(Spec *spec);

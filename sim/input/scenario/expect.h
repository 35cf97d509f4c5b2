/* `expect`, of the scenario or of one app: the upper bounds that decide the verdict. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The field may be absent. */
Expect expect_read(const Field *expect);

/* Marks the bounds that stand in `app`, the entry under the workload's own name, and not under "*". */
void expect_require_requests(Expect *expect, const Value *app);

/* Says how bounds are judged among several workloads. */
void expect_list_assumptions(Spec *spec);

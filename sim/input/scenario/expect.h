/* `expect`, of the scenario or of one app: the upper bounds that decide the verdict. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/workload.h"

/* The field may be absent. */
Expect expect_read(const Field *expect);

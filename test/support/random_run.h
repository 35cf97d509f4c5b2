/* Random but valid runs, for property tests. One seed gives one run. */
#pragma once

#include "sim/spec/spec.h"

/* `description` is set to the inputs, for the caller to show on a failure and to free. */
Spec *random_run_spec(uint64_t seed, char **description);

/* Running a script for its result, as a value that outlives the Lua state. A table that holds itself, or
 * whose shared parts expand past the limits, is refused. */
#pragma once

#include "sim/input/lua/sandbox.h"

/* What the source returns. Maps have their keys sorted, and an empty table is a map; curves, distributions
 * and functions are opaque values. Trace files are looked for in `folder`. NULL on failure. */
Value *script_evaluate(const Source *source, const char *folder, GError **error);

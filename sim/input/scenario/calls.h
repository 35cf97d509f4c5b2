/* Reads `dependencies` and each app's `calls`. A spec that passes has a call graph without a cycle, and
 * within the limits on depth and fan-out. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Once every app is read, as a call takes its defaults from its callee. `as_written` is the scenario before
 * any setting. */
void calls_read(Spec *spec, const Field *scenario, const Value *as_written);

/* What an unquoted YAML scalar means to kubectl, which follows YAML 1.1: `yes` and `off` are booleans, `010`
 * is 8, `1_000` is a number, and `1:30` and dates are text. */
#pragma once

#include "sim/input/document/value.h"

/* Null, a boolean, text or a number, which may be infinite or NAN. */
Value *yaml_scalar_value(const char *text, Origin origin);

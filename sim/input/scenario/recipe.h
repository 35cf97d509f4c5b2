/* The meaning of `curve.*`, `dist.*` and arithmetic on curves: each makes an opaque value. A new one is a row
 * in lua/constructors.c and a function in recipe.c. */
#pragma once

#include "models/traffic/server_model.h"
#include "sim/input/document/field.h"
#include "sim/input/lua/evaluate.h"

/* Trace files are looked for in `folder`. */
Recipes recipes_in(const char *folder, OpenedFiles *opened);

/* A `dist.*`, or a duration as the mean of an exponential. */
Dist recipe_read_dist(const Field *field);

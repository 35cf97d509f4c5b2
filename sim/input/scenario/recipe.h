/* The meaning of `curve.*`, `dist.*` and arithmetic on curves: each checks its argument and makes an opaque
 * value. A new one is a function and a row of the table in recipe.c. */
#pragma once

#include "models/traffic/server_model.h"
#include "sim/input/document/field.h"

typedef struct {
    const char *folder; /* of trace files */
    uint64_t noises;    /* how many the load has so far: each is independent of the others */
} RecipeContext;

/* "curve.step" and so on; NULL past the last. */
const char *recipe_constructor(size_t index);

/* `name` is a constructor's, "+" or "*". NULL on failure. */
Value *recipe_make(RecipeContext *context, const char *name, const Value *argument, GError **error);

/* A `dist.*`, or a duration as the mean of an exponential. */
Dist recipe_read_dist(const Field *field, double fallback_mean_s);

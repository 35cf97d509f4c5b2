/* Running a script for its result, as a value that outlives the Lua state. A table that holds itself, or
 * whose shared parts expand past the limits, is refused. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/lua/sandbox.h"

/* The caller's way to turn a recipe (see library.h) into an opaque value. */
typedef struct Recipes {
    /* `name` is a constructor's, "+" or "*". NULL on failure; `error` is not NULL. */
    Value *(*make)(struct Recipes *recipes, const char *name, const Value *argument, GError **error);
    Value *(*again)(const Value *made); /* another value for the same thing */
    const char *folder;                 /* of trace files */
    OpenedFiles *opened;                /* gets those; or NULL */
    uint64_t noises;                    /* how many the load has so far: each is independent of the others */
} Recipes;

/* What the source returns. Maps have their keys sorted, and an empty table is a map; curves, distributions
 * and functions are opaque values. NULL on failure. */
Value *evaluate_source(const Source *source, Recipes recipes, GError **error);

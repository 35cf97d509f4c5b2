/* The formula of KEDA's `scalingModifiers`: the part of the expr language that deals with numbers and flat
 * lists of them. Size and depth are bounded, and an evaluation allocates nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct KedaFormula KedaFormula;

typedef struct {
    char *text;       /* for the caller to free */
    bool unsupported; /* KEDA may well accept the formula; else it refuses it */
} KedaFormulaProblem;

/* `names` are those of the triggers. NULL after a problem. Free it with g_free. */
KedaFormula *keda_formula_parse(const char *text, const char *const *names, size_t count,
                                KedaFormulaProblem *problem);

/* `values` are in the order of the names, with NAN for nil. NAN if it fails, as arithmetic on nil does, or
 * gives nil; `is_nil` tells which. A result that is no number, such as 0 / 0, comes as -INFINITY. */
double keda_formula_evaluate(const KedaFormula *formula, const double *values, bool *is_nil);

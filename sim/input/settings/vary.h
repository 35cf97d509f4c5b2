/* `--vary PATH=a,b,c` and `--vary PATH=LOW..HIGH[:STEP]`: the values that a setting is to take.
 *
 * A range is of numbers, durations, quantities or percentages. Its values are written as a user would write
 * them, in a unit that the range itself uses, so `--set` gives the same run. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/document/value.h"

typedef struct {
    char *path;
    /* A list, without repeats. NULL only for a range without a step. */
    const Value *values;
    const Value *shown; /* the same, with a curve or another script as the text that was typed */
    bool is_range;
    /* Of a range, all in `unit`. `step` is 0 if none was given. */
    double low, high, step;
    const char *unit; /* static: "" for plain numbers, else such as "s", "m", "Mi" or "%" */
    bool whole;       /* the ends are whole numbers of the unit, and were written without a decimal point */
} Vary;

/* Takes over the reference to `values`, a list. */
Vary *vary_new_list(const char *path, const Value *values);
void vary_free(Vary *vary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vary, vary_free)

/* An array that owns a Vary for each of `texts`, which ends with NULL or is NULL. No path may come twice. */
GPtrArray *vary_parse_all(char **texts, OpenedFiles *opened, GError **error);

/* The setting for a point of a range, given in its unit. */
Value *vary_value_at(const Vary *range, double number);

/* A value as it would be typed after "=". For the caller to free. */
char *vary_value_text(const Value *value);

/* "hpa.target=50 hpa.minReplicas=2", for a map of paths to values. For the caller to free. */
char *vary_settings_text(const Value *settings);

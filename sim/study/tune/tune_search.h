/* The walk through the combinations of some axes. A small space is tried whole. A larger one is sampled,
 * scanned one axis at a time, and then explored on both sides of the edge where the goal breaks, since the
 * cheapest settings lie along it. No combination runs twice. */
#pragma once

#include "sim/study/tune/tune_axes.h"
#include "sim/study/tune/tune_trial.h"

typedef struct {
    int *at; /* an index for each axis, or AXIS_KEEP */
    Trial *trial;
    bool explored; /* its neighbours were tried */
    bool barred;   /* it may not be chosen */
} Point;

typedef struct {
    const Inputs *inputs;
    const GPtrArray *axes;
    TrialPlan plan;
    double most_strain; /* that counts as meeting the goal */
    GPtrArray *points;  /* in the order tried; the first is the baseline */
    GHashTable *seen;   /* from `at` to its Point, or to NULL if it was refused */
    size_t ran;         /* how many of the points */
    size_t expected;    /* about how many will */
    Progress *progress; /* or NULL */
    size_t invalid;
    GError *refusal; /* of the first invalid one */
} Search;

/* Takes over `baseline`, which has not run. */
Search *search_new(const Inputs *inputs, const GPtrArray *axes, Trial *baseline, const TrialPlan *plan);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

bool search_run(Search *search, GError **error);

/* Bars a point that did not hold on other traffic, where it had `strain`; asks that much more room of the
 * rest, and searches on. */
bool search_retreat(Search *search, Point *point, double strain, GError **error);

/* The cheapest that meets the goal; among equals the one with the fewest scale events, then with the smallest
 * change, less any setting whose effect is noise. If none meets it, the nearest. NULL if all are barred. */
Point *search_choice(const Search *search);

/* Runs `point` with each of its settings taken back. Then `search_without` gives that for one axis, or NULL
 * if it was refused. */
bool search_take_back(Search *search, const Point *point, GError **error);
Point *search_without(const Search *search, const Point *point, size_t axis);

static inline Point *search_point(const Search *search, size_t index)
{
    return search->points->pdata[index];
}

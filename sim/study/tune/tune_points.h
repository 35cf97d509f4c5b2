/* The combinations that a search has met, and how they rank. Each is first proposed and then run, with the
 * others that wait. One that clearly misses the goal is stopped, and runs again only if its figures are
 * needed. Drills are run only for a point that would otherwise lead or be chosen. */
#pragma once

#include "sim/study/tune/tune_drills.h"
#include "sim/study/tune/tune_rules.h"

typedef struct {
    int *at; /* an index for each axis, or AXIS_KEEP */
    Trial *trial;
    bool explored; /* its neighbours were tried */
    bool barred;   /* it may not be chosen */
    bool drilled;
    DrillResults drills;
} Point;

typedef struct {
    const Inputs *inputs;
    const GPtrArray *axes;
    TunePass pass;
    Rules rules;
    Drills *drills; /* borrowed; or NULL */
    bool quick;
    double most_strain; /* that counts as meeting the goal */
    GPtrArray *points;  /* in the order tried; the first is the baseline */
    GHashTable *seen;   /* from `at` to its Point, or to NULL if it was refused */
    size_t ran;         /* how many of the points */
    size_t expected;    /* about how many will */
    size_t invalid;
    GError *refusal; /* of the first invalid one */
} Search;

/* Takes over `baseline`, which has not run. */
Search *search_new(const Inputs *inputs, const GPtrArray *axes, Trial *baseline, const TunePass *pass);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* These queue a combination, unless it is known. One that leaves a range is measured and never chosen. */
void search_propose(Search *search, const int *at);
void search_propose_step(Search *search, const Point *from, size_t axis, int index);

/* Afterwards no leader is a stopped point, so the leaders are those that whole runs would give. */
bool search_run_proposed(Search *search, GError **error);

/* Runs `point` to its end, if it was stopped. */
bool search_complete(Search *search, const Point *point, GError **error);

/* Gives a point that has run its drills, unless it has had them. They may find a flaw. */
bool search_drill(Search *search, Point *point, GError **error);

/* Lets scale events rise if no point fits, and one might then. Returns whether it did. */
bool search_relax(Search *search);

/* `point` with one setting taken back; NULL if that was refused or never proposed. */
Point *search_without(const Search *search, const Point *point, size_t axis);

/* Whether it meets the goal with the room that the search asks for, and has no known flaw. */
bool search_fits(const Search *search, const Point *point);

/* Whether `a` ranks above `b`: by fitting, then by cost if both do, then by strain. */
bool search_prefers(const Search *search, const Point *a, const Point *b);

/* Within the ranges. Only the baseline can lie outside them without being barred. */
bool search_is_inside(const Search *search, const Point *point);

/* The highest in rank that is not barred, of all or of those inside; or NULL. */
Point *search_leader(const Search *search, bool inside);

static inline Point *search_point(const Search *search, size_t index)
{
    return search->points->pdata[index];
}

static inline const Axis *search_axis(const Search *search, size_t index)
{
    return search->axes->pdata[index];
}

static inline int search_axis_length(const Search *search, size_t axis)
{
    return (int)value_count(search_axis(search, axis)->values);
}

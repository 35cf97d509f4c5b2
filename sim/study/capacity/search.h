/* The state of a capacity study under way, which raising the load and lifting limits share. */
#pragma once

#include "sim/study/capacity/capacity_study.h"

enum {
    NO_STEP = -1
};

typedef struct {
    const Inputs *inputs;
    CapacityStudy *study;
    GArray *steps;  /* the multiples to try */
    int today;      /* an index among them */
    GStrv settings; /* the default goal and all lifts so far */
    GArray *open;   /* of CapacityBreak: those at the load that it is getting past */
    size_t lifts;   /* that were made, needed or not */
    size_t breaks;  /* that were filed under a limit */
    GError *error;
} Search;

/* Indices of steps: the goal held at one, and failed at the other. Either may be NO_STEP. */
typedef struct {
    int held, broke;
    double holds_again_at;
} Bracket;

/* NAN for NO_STEP. */
double search_multiple_at(const Search *search, int step);

bool search_goes_on(const Search *search);
RecordOptions search_whole_run(const Search *search, uint64_t seed);

/* False after an error or an interruption. */
bool search_run_all(Search *search, const GPtrArray *runs);

/* That run met the goal, at the highest load so far. */
void search_note_held(Search *search, LoadRun *run);

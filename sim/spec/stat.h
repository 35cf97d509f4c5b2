/* The numbers by which a run is judged: those that `expect` bounds, and those that studies compare. */
#pragma once

#include "sim/spec/format.h"

typedef enum {
    STAT_P50,
    STAT_P95,
    STAT_P99,
    STAT_FAILED,
    STAT_BACKLOG,
    STAT_SCALE_EVENTS,
    STAT_COST,
    STAT_REPLICAS, /* the most at one time, of one workload */
    STAT_NODES,    /* the most at one time */
    STAT_POD_HOURS,
    STAT_KINDS,
} StatKind;

/* `expect` has a key for each kind before this. */
#define BOUNDED_STATS STAT_POD_HOURS

enum {
    COMPARED_STAT_COUNT = 7,
};

typedef struct {
    const char *key;     /* in `expect` */
    const char *field;   /* in a study's result files */
    const char *heading; /* of a column */
    ShortText (*format)(double value);
} StatInfo;

extern const StatInfo STATS[STAT_KINDS];

/* Those in a study's result files, in the order of their columns. */
extern const StatKind COMPARED_STATS[COMPARED_STAT_COUNT];

static inline ShortText format_stat(StatKind kind, double value)
{
    return STATS[kind].format(value);
}

static inline bool stat_is_latency(StatKind kind)
{
    return kind <= STAT_P99;
}

/* Whether it measures what is paid for. */
static inline bool stat_is_spending(StatKind kind)
{
    return kind >= STAT_COST;
}

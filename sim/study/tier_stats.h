/* The figures of each service in a call graph, by which a study shows where a change took effect. Plain data
 * that outlives its spec; a figure that does not exist is NAN. */
#pragma once

#include "sim/study/stats.h"

typedef enum {
    ROLE_FRONT_DOOR,
    ROLE_INTERNAL,
    ROLE_DEPENDENCY,
    ROLE_KINDS,
} TierRole;

extern const char *const TIER_ROLE_NAMES[ROLE_KINDS];

typedef enum {
    TIER_P95,
    TIER_FAILED,
    TIER_REPLICAS, /* this and the next are of workloads, and the rest of dependencies */
    TIER_COST,
    TIER_UTILIZATION,
    TIER_CONNECTIONS,
    TIER_CONNECTIONS_WANTED,
    TIER_STAT_KINDS,
} TierStatKind;

typedef struct {
    const char *field, *heading;
    ShortText (*format)(double value);
} TierStatInfo;

extern const TierStatInfo TIER_STATS[TIER_STAT_KINDS];

typedef struct {
    const char *name; /* interned */
    TierRole role;
    double of[TIER_STAT_KINDS];
} Tier;

bool tier_has_stat(TierRole role, TierStatKind kind);

/* An array of Tier for the services that traffic can reach, callers first. NULL if nothing calls. */
GArray *tiers_of_result(const Result *result);

/* `tiers` may be NULL. Returns NULL if it has no such service. */
const Tier *tiers_find(const GArray *tiers, const char *name);

/* These take what tiers_of_result() gave for each seed of one spec. */
GArray *tiers_mean(const GPtrArray *by_seed);
Difference tiers_difference(const GPtrArray *before, const GPtrArray *after, const char *name,
                            TierStatKind kind);

/* Appends each of `tiers`, which may be NULL, whose name `all` lacks. */
void tiers_collect(GArray *all, const GArray *tiers);

/* Takes NULL too. */
void tiers_free(void *tiers);

/* Every flag, declared once. Parsing, help, the man page and completion are all made from this table. Two
 * flags may share a name if no command takes both. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "sim/cli/offer.h"

typedef enum {
    FLAG_LOAD,
    FLAG_LOAD_COLUMN,
    FLAG_LOAD_VALUES,
    FLAG_LOAD_GAPS,
    FLAG_LOAD_DATES,
    FLAG_LOAD_SCALE,
    FLAG_LOAD_FROM,
    FLAG_OBSERVED,
    FLAG_PROMETHEUS,
    FLAG_NAMESPACE,
    FLAG_CONTEXT,
    FLAG_SINCE,
    FLAG_UNTIL,
    FLAG_REQUESTS_QUERY,
    FLAG_TOKEN_FILE,
    FLAG_HEADER,
    FLAG_CA_FILE,
    FLAG_CLUSTER_LABEL,
    FLAG_WORKLOAD,
    FLAG_DURATION,
    FLAG_SET,
    FLAG_EXPECT,
    FLAG_IGNORE,
    FLAG_POLICY,
    FLAG_VARY,
    FLAG_DRILLS,
    FLAG_CHART,
    FLAG_UP_TO,
    FLAG_SEED,
    FLAG_SEEDS,
    FLAG_ENGINE,
    FLAG_FIXES,
    FLAG_KUBERNETES,
    FLAG_FEATURE_GATES,
    FLAG_JOBS,
    FLAG_SHARD,
    FLAG_SAMPLE,
    FLAG_AT,
    FLAG_FULL,
    FLAG_JSON,
    FLAG_OUT,
    FLAG_OUT_SCENARIO,
    FLAG_EXPORT,
    FLAG_PORT,
    FLAG_HELP,
    FLAG_COUNT,
} FlagId;

typedef uint64_t FlagSet;
#define FLAG(name) (UINT64_C(1) << FLAG_##name)
#define LOAD_FLAGS                                                                                           \
    (FLAG(LOAD) | FLAG(LOAD_COLUMN) | FLAG(LOAD_VALUES) | FLAG(LOAD_GAPS) | FLAG(LOAD_DATES) |               \
     FLAG(LOAD_SCALE) | FLAG(LOAD_FROM))

typedef struct {
    const char *name;
    const char *value; /* what help calls it; NULL for a switch */
    const char *help;
    bool repeatable;
    Offer offer;
} Flag;

extern const Flag FLAGS[FLAG_COUNT];

/* The values of flags; each list ends with NULL. */
extern const char *const FIXES_CHOICES[];  /* by FixEffort */
extern const char *const DRILLS_CHOICES[]; /* "all", then "none" */

static inline bool flag_set_has(FlagSet set, FlagId id)
{
    return (set >> id & 1) != 0;
}

/* Without its dashes. */
static inline const char *flag_bare_name(const Flag *flag)
{
    return flag->name + strlen("--");
}

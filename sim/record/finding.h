/* A finding: something in the manifests or in a run that the user should know, with the numbers behind it and
 * what to do. Codes are part of the public interface. */
#pragma once

#include "sim/spec/spec.h"

typedef enum {
    LEVEL_ERROR,   /* autoscaling cannot work like this */
    LEVEL_WARNING, /* it hurt in this run */
    LEVEL_INFO,
} FindingLevel;

/* Within a level, a workload's findings are in this order. */
typedef enum {
    ROLE_CAUSE,
    ROLE_SYMPTOM, /* it followed from an overload, and made that worse */
    ROLE_MINOR,   /* it accounts for few of the failures */
} FindingRole;

typedef enum {
    FIX_UNTRIED, /* no setting carries it out, or none was run */
    FIX_HELPS,
    FIX_USELESS, /* settings were run, and none helped */
} FixState;

/* A run with a fix, over all workloads. */
typedef struct {
    double failed, failed_share, p95_s, cost;
    bool meets; /* the expectations */
} FixRun;

typedef struct Finding Finding;
struct Finding {
    const char *code;
    FindingLevel level;
    FindingRole role;
    char *workload; /* NULL for the cluster as a whole */
    char *message;
    double start_s; /* when it first did harm; NAN if it is not about a time */
    /* What explains it, in any workload, and earlier in the list; NULL for a root cause. One with the same
     * code is the same fault, as it shows in another workload. */
    const Finding *caused_by;
    FixState fix_state;
    char *fix;       /* in words; NULL if FIX_USELESS */
    char **settings; /* "PATH=VALUE", ending with NULL; empty unless FIX_HELPS */
    FixRun *tried;   /* the run with those; NULL without settings, and under `check` */
};

/* The fix in words, then "Try:" and its settings as flags. For the caller to free. */
char *finding_fix_text(const Finding *finding);

const char *finding_level_name(FindingLevel level);

/* Those that show without a run, worst first: an array of Finding pointers that owns them. */
GPtrArray *findings_in_spec(const Spec *spec);

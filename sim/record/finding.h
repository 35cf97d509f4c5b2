/* A finding: something in the manifests or in a run that the user should know, with the numbers behind it,
 * its cause and what to do. Its settings are shown only once they have been tried (sim/study/fixes.h). */
#pragma once

#include "sim/record/finding_codes.h"
#include "sim/record/periods.h"
#include "sim/spec/spec.h"

typedef enum {
    LEVEL_ERROR,   /* autoscaling cannot work like this */
    LEVEL_WARNING, /* it hurt in this run */
    LEVEL_INFO,
} FindingLevel;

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

/* With `more`, the value is today + more, and `value` is its unit. Workloads that share a limit add their
 * `more`. */
typedef struct {
    char *path, *value;
    double today, more;
} FixSetting;

/* One way to mend a finding. Without settings it is advice, such as a change to the program. */
typedef struct {
    GString *text;
    GArray *settings; /* of FixSetting */
} Fix;

Fix *fix_new(void);
GStrv fix_settings(const Fix *fix); /* as "PATH=VALUE" */

/* Both, with the value of the second where they set the same. */
Fix *fix_join(const Fix *first, const Fix *second);

typedef struct Finding Finding;
struct Finding {
    const char *code;
    FindingLevel level;
    char *workload; /* NULL for the cluster as a whole */
    char *message;
    double start_s; /* when it first did harm; NAN if it is not about a time */
    /* What explains it, in any workload, and earlier in the list; NULL for a root cause. One with the same
     * code is the same fault, as it shows in another workload. */
    const Finding *caused_by;
    FixState fix_state;
    char *fix;       /* in words, or NULL; if FIX_USELESS, only advice that no setting carries out */
    char **settings; /* "PATH=VALUE", ending with NULL; empty unless FIX_HELPS */
    FixRun *tried;   /* the run with those; NULL without settings, and under `check` */

    FindingCode id;
    FindingKind kind;       /* its code's, unless its detector knows better */
    Periods periods;        /* none if it holds throughout */
    double failed;          /* requests that it accounts for */
    double spare_pod_hours; /* that it wasted, where that was measured */
    double extent;          /* how much of it there was, in seconds or times; 0 if it is all or nothing */
    char *shared;           /* the pool, quota or dependency whose fault it is, wherever it shows; or NULL */
    char *callee;           /* the service whose calls it is about, or NULL */
    bool is_brief;          /* it failed no request, and held for too little of the run to set its p95 */
    bool is_link;           /* too mild to be told, unless it leads to or from a finding that is not */
    bool is_slow;           /* the calls to that callee were late, whether or not they also failed */
    GPtrArray *fixes;       /* of Fix, the likeliest first */
};

/* Takes the message. */
Finding *finding_new(FindingCode code, FindingLevel level, const char *workload, char *message);
void finding_free(void *element);

/* The first that has settings, or NULL. */
const Fix *finding_likeliest_fix(const Finding *finding);

/* Sets what is shown: `fix`, which is one of its own or NULL, and its advice. `run` may be NULL. */
void finding_show_fix(Finding *finding, FixState state, const Fix *fix, const FixRun *run);

/* The fix in words, then "Try:" and its settings as flags. For the caller to free. */
char *finding_fix_text(const Finding *finding);

/* Itself, if nothing explains it. */
const Finding *finding_root_cause(const Finding *finding);

const char *finding_level_name(FindingLevel level);

/* Those that show without a run, worst first: an array of Finding pointers that owns them. */
GPtrArray *findings_in_spec(const Spec *spec);

/* What the front ends can ask for: options in, an outcome out. A command never prints or exits.
 *
 * One that returns false has set the error; its outcome may still hold a result, as when a file could not be
 * written after the run. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/formats/screen.h"
#include "sim/record/result.h"
#include "sim/study/fixes.h"
#include "sim/study/runner.h"
#include "sim/study/sweep/sweep.h"

/* Where `scan` gets its measurements, as typed. Each may be NULL. */
typedef struct {
    const char *prometheus, *namespace, *context, *since, *until, *requests_query;
    const char *token_file, *ca_file, *cluster_label;
    char **headers; /* ending with NULL */
} LiveFlags;

typedef struct {
    InputOptions inputs; /* `files` are the operands: at least one, unless the command can do without */
    char **vary;         /* PATH=VALUES, ending with NULL; or NULL */
    char **observed;     /* [SERIES=]FILE, likewise */
    LiveFlags live;
    bool no_drills;    /* --drills none */
    const char *chart; /* the folder of a Helm chart, or NULL */
    EngineChoice engine;
    FixEffort fixes;
    uint64_t seed;
    size_t seeds;         /* 0: the command's default */
    int jobs;             /* 0: one for each core */
    TimeMs sample_ms;     /* 0: by the duration */
    size_t shard, shards; /* `shards` 0: the whole sweep */
    double up_to;         /* the multiple of the load that `capacity` aims for; 0: its default */
    const char *at;       /* as typed, or NULL */
    uint16_t port;        /* of the playground; 0: any that is free */
    bool json;
    const char *out;       /* a folder, or NULL for no files; `init` also takes a file */
    const char *command;   /* that gives this result again, for a shell */
    const char *export_to; /* a folder for lessons, or NULL */
    ScreenStyle style;
    Progress *progress; /* or NULL */
} Options;

/* What a run must record for these options: its findings, and for --out all the rest. */
RecordOptions options_to_record(const Options *options);

/* Before the work: fails if --out is given and the result could not go there, or would replace an input. */
bool options_prepare_result(const Options *options, ResultKind kind, OpenedFiles *opened, GError **error);

/* How many seeds to average over. `tune` has a default of its own. */
size_t options_seeds(const Options *options);

typedef struct {
    GString *text;    /* the result, for standard output */
    GPtrArray *notes; /* lines about it, for standard error */
    bool negative;    /* it worked, and the answer is no: exit status 1 */
} Outcome;

Outcome outcome_new(void);
void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* The outcome of a search that a gap keeps from starting. `format` is that of its JSON. */
void outcome_withhold(Outcome *outcome, const Options *options, const char *format, const Spec *spec);

typedef bool (*CommandFunc)(const Options *options, Outcome *outcome, GError **error);

bool command_scan(const Options *options, Outcome *outcome, GError **error);
bool command_init(const Options *options, Outcome *outcome, GError **error);
bool command_annotations(const Options *options, Outcome *outcome, GError **error);
bool command_run(const Options *options, Outcome *outcome, GError **error);
bool command_compare(const Options *options, Outcome *outcome, GError **error);
bool command_tune(const Options *options, Outcome *outcome, GError **error);
bool command_sweep(const Options *options, Outcome *outcome, GError **error);
bool command_capacity(const Options *options, Outcome *outcome, GError **error);
bool command_merge(const Options *options, Outcome *outcome, GError **error);
bool command_fit(const Options *options, Outcome *outcome, GError **error);
bool command_explain(const Options *options, Outcome *outcome, GError **error);
bool command_check(const Options *options, Outcome *outcome, GError **error);
bool command_replay(const Options *options, Outcome *outcome, GError **error);
bool command_learn(const Options *options, Outcome *outcome, GError **error);

/* What `explain` does when it is given --at. */
bool command_explain_at(const Options *options, Outcome *outcome, GError **error);

/* Gives a sweep as the options ask: on the screen or as JSON, and in files. The folder must be there. */
bool sweep_report(const Sweep *sweep, const Options *options, Outcome *outcome, GError **error);

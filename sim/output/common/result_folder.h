/* The folder that --out names. It holds one command's result, whole, beside any files of the user's.
 *
 * A result takes the place of all files of an earlier one, but for those to take away (patches, a fitted
 * scenario), which only their own command replaces. One that is incomplete never takes the place of another.
 */
#pragma once

#include "sim/output/common/report.h"
#include "sim/output/formats/gnuplot_script.h"

#define SUMMARY_FILE "summary.json"
#define CANDIDATES_FILE "candidates.csv"
#define TIMELINE_FILE "timeline.csv"
#define DEPENDENCIES_FILE "dependencies.csv"
#define EVENTS_FILE "events.jsonl"
#define BACKTEST_FILE "backtest.csv"
#define REPORT_FILE "report.html"
#define COMMENT_FILE "summary.md"
#define MEASUREMENTS_FILE "measurements.csv"
#define FIT_SCENARIO_FILE "scenario.lua"
#define FIT_MANIFESTS_FILE "fitted-manifests.yaml"
#define FIT_LOAD_FILE "measured-load.csv"

typedef enum {
    RESULT_RUN,
    RESULT_COMPARE,
    RESULT_CAPACITY,
    RESULT_SWEEP,
    RESULT_TUNE,
    RESULT_FIT,
    RESULT_SCAN,
    RESULT_SCAN_WORKLOAD, /* in a folder of that of the scan */
} ResultKind;

/* Whether some result has a file or a folder of this name. */
bool result_folder_has_name(const char *name);

/* For before the work, so that none is lost. Makes the folder, and fails if a file of the user's is in the
 * way, or if one of `inputs` would be replaced. Those end with NULL, and need not be paths of files. */
bool result_folder_prepare(const char *folder, ResultKind kind, const char *const *inputs, GError **error);

/* A gnuplot script, for the caller to free. */
typedef char *(*PlotScriptFunc)(const void *plotted, PlotFormat format);

typedef struct {
    ResultKind kind;
    bool partial;             /* the work was interrupted */
    GPtrArray *names, *texts; /* made by result_files_add() */
    PlotScriptFunc script_of; /* NULL: there is nothing to plot */
    const void *plotted;
    Report report; /* written if it has an outline */
} ResultFiles;

/* Takes over the text, and returns it to be filled. The name is one of those above, or a patch's. */
GString *result_files_add(ResultFiles *files, const char *name, GString *text);
void result_files_clear(ResultFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResultFiles, result_files_clear)

/* Writes the files, the plots and the report, and uses up the files. Appends to `notes` a line that says what
 * it wrote, and one if gnuplot is missing. If gnuplot fails, so does this, after it has written the rest. */
bool result_folder_write(const char *folder, ResultFiles *files, GPtrArray *notes, GError **error);

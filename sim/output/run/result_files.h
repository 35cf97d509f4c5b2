/* The files that --out asks for. The results must have their findings, events and timelines. The data is
 * written before the plots, so it is there even if they fail. */
#pragma once

#include "sim/output/formats/plot.h"
#include "sim/output/run/report.h"
#include "sim/study/compare.h"

typedef struct {
    const char *name;
    GString *contents;
} DataFile;

/* A gnuplot script, for the caller to free. */
typedef char *(*PlotScriptFunc)(const void *plot, PlotFormat format);

/* Writes the files, then plot.svg and plot.png, then the report unless it is NULL, and appends to `notes` as
 * those below do. With `script_of` NULL there are no plots. */
bool data_files_write(const char *folder, const DataFile *files, size_t count, PlotScriptFunc script_of,
                      const void *plot, const Report *report, GPtrArray *notes, GError **error);

/* Each appends to `notes` a line that says what it wrote, and one if gnuplot is missing. `command` is for the
 * report. */
bool result_files_write(const char *folder, const Result *result, const char *command, GPtrArray *notes,
                        GError **error);
bool comparison_files_write(const char *folder, const Comparison *comparison, const char *command,
                            GPtrArray *notes, GError **error);

/* A result to pass on: report.html, one page that needs no other file, and summary.md, for a comment on a
 * pull request. Their words are the screen's. Neither holds a date or the folder's path, so the same inputs
 * give the same bytes. */
#pragma once

#include "sim/output/formats/plot.h"
#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

typedef struct {
    const char *name;           /* of the command, such as "run" */
    const char *command;        /* that reproduces it, for a shell */
    GPtrArray *document;        /* of Block; owned */
    const Result *result;       /* the run whose lag and finding codes are shown, or NULL */
    const char *result_caption; /* which run that is, where there are several; else NULL */
    const Result *before;       /* a run whose lag is shown beside it, or NULL */
    const char *before_caption;
    const Plot *timelines; /* for the page's own charts, or NULL */
    bool picture_repeats;  /* gnuplot's picture is of those, and so only for a reader without scripts */
} Report;

/* Gives the report its document, and returns the screen that fills it. */
Screen report_screen(Report *report);
void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* `svg` is gnuplot's picture, or NULL; then `no_plot` stands in its place. */
GString *report_html(const Report *report, const GString *svg, const char *no_plot);
GString *report_markdown(const Report *report);

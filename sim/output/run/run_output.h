/* All that `run` and `check` print and write. The screen has the verdict, its story and then the stats, in
 * about 40 lines unless it is `full`. The names of fields and columns are part of the public interface. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/plot.h"
#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

/* Whether the screen has a chart, for which it needs timelines. Many workloads get only their table. */
bool run_screen_has_chart(const Spec *spec);

void run_screen_draw(Screen *screen, const Result *result);
void check_screen_draw(Screen *screen, const Spec *spec, const GPtrArray *findings, const GArray *gaps,
                       bool withheld);

json_t *json_of_result(const Result *result);
json_t *json_of_check(const Spec *spec, const GPtrArray *findings, const GArray *gaps);

/* In these, `candidate` names the source where there are several; else it is NULL. A timeline's text that is
 * still empty gets the header first. */
void json_append_events(GString *text, const Result *result, const char *candidate);
void csv_append_timeline(GString *text, const Result *result, const char *candidate);
void csv_append_dependency_timeline(GString *text, const Result *result, const char *candidate);

/* It borrows the timelines. */
Plot *plot_of_result(const Result *result);

/* As result_folder_write(). The result must have its findings, events and timelines. */
bool run_files_write(const char *folder, const Result *result, const char *command, GPtrArray *notes,
                     GError **error);

/* All that `compare` prints and writes. A difference that the seeds cannot tell from noise is never put as a
 * gain or a loss. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/plot.h"
#include "sim/output/formats/screen.h"
#include "sim/study/compare.h"

/* The line that leads the screen and the plot. For the caller to free. */
char *compare_headline(const Comparison *comparison);

void compare_screen_draw(Screen *screen, const Comparison *comparison);

json_t *json_of_comparison(const Comparison *comparison);

/* The first seed of each candidate, one over the other. It borrows their timelines. */
Plot *plot_of_comparison(const Comparison *comparison, char *title); /* it takes over the title */

/* As result_folder_write(). Each candidate's example must have its findings, events and timelines. */
bool compare_files_write(const char *folder, const Comparison *comparison, const char *command,
                         GPtrArray *notes, GError **error);

/* What `run` and `check` show in the terminal: the verdict first, and what explains it after. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

/* Whether the screen has a chart, for which it needs timelines. Many workloads get only their table. */
bool run_screen_has_chart(const Spec *spec);

void run_screen_draw(Screen *screen, const Result *result);
void check_screen_draw(Screen *screen, const Spec *spec, const GPtrArray *findings);

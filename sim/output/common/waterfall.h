/* An episode for people: a sentence, and a bar for each stage. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

/* Of result->episodes or result->scale_downs, which may be NULL: pointers to the worst `most`, worst first.
 * With `picked`, only that workload's. */
GPtrArray *waterfall_worst(const GArray *episodes, const char *picked, size_t most);

/* When it began, how long it lasted and how it ended; and what it cost. For the caller to free. */
char *waterfall_title(const Episode *episode);
char *waterfall_cost(const Episode *episode);

void waterfall_draw(Screen *screen, const Episode *episode);

/* The worst episode in one line, from `column` on; nothing if there is none. */
void waterfall_draw_worst(Screen *screen, const Result *result, int column);

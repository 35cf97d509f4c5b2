/* The call graph on the screen of `explain`. Without calls, none of these draws anything. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

/* For each front door that was slow through its calls, the way down to the cause. */
void chain_screen_draw_slow_calls(Screen *screen, const Result *result);

/* The shortages before and after this one along the calls, and their sum. */
void chain_screen_draw_chain(Screen *screen, const Result *result, const Episode *episode);

/* Under a callee's shortage: how long it waited for its callers, and which of them had pods enough. */
void chain_screen_draw_callers(Screen *screen, const Result *result, const Episode *episode);

/* What `compare` shows in the terminal. A difference that the seeds cannot tell from noise is never put as a
 * gain or a loss. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/study/compare.h"

void compare_screen_draw(Screen *screen, const Comparison *comparison);

/* The line that leads the screen and the plot. For the caller to free. */
char *compare_headline(const Comparison *comparison);

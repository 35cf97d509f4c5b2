/* A sweep for the terminal: the verdict, a table, what was skipped and what was assumed. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/study/sweep/sweep.h"

void sweep_screen_draw(Screen *screen, const Sweep *sweep);

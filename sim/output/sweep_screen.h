/* A sweep for the terminal: the verdict, a table, what was skipped and what was assumed. */
#pragma once

#include "sim/output/screen.h"
#include "sim/study/sweep.h"

void sweep_screen_draw(Screen *screen, const Sweep *sweep);

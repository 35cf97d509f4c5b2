/* Lessons in the terminal. A lesson's text is shown only beside the runs that it was written for. */
#pragma once

#include "sim/learn/telling.h"
#include "sim/output/formats/screen.h"

void lesson_screen_list(Screen *screen, const GPtrArray *lessons);
void lesson_screen_draw(Screen *screen, const Telling *telling);

/* Each step under the learner's changes, with its stats beside those of the lesson as it is written. */
void lesson_screen_changed(Screen *screen, const Telling *written, const Telling *changed);

/* All that `tune` prints and writes. The screen, the JSON and the files show one tuning, whole or
 * interrupted, and change nothing in it. */
#pragma once

#include "sim/input/settings/patch.h"
#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/study/tune/tune.h"

/* In each, `patch` is patch_new() of the best candidate's settings, or NULL if there is no best. */

/* `folder` is where the files go, or NULL without --out. */
void tune_screen_draw(Screen *screen, const Tuning *tuning, const Patch *patch, const char *folder);

json_t *json_of_tuning(const Tuning *tuning, const Patch *patch);

/* As result_folder_write(). */
bool tune_files_write(const char *folder, const Tuning *tuning, const Patch *patch, const char *command,
                      GPtrArray *notes, GError **error);

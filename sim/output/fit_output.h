/* All that `fit` prints and writes. */
#pragma once

#include "sim/input/json.h"
#include "sim/output/screen.h"
#include "sim/study/fit.h"

/* `folder` is where the files go, or NULL without --out. */
void fit_screen_draw(Screen *screen, const Fit *fit, const char *folder);

json_t *json_of_fit(const Fit *fit);

/* Appends to `notes` what it wrote. The folder must be there. */
bool fit_files_write(const char *folder, const Fit *fit, GPtrArray *notes, GError **error);

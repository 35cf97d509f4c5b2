/* All that `fit` prints and writes. The screen, the JSON and the files show one finished fit, and change
 * nothing in it. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

/* `folder` is where the files go, or NULL without --out. */
void fit_screen_draw(Screen *screen, const Fit *fit, const Observed *observed, const char *folder);

json_t *json_of_fit(const Fit *fit, const Observed *observed);

/* As result_folder_write(). `inputs` are the user's, without the fitted values. */
bool fit_files_write(const char *folder, const Fit *fit, const Observed *observed, const Inputs *inputs,
                     const char *command, GPtrArray *notes, GError **error);

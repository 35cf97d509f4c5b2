/* The scenario that repeats a backtest, and the two files that it reads. */
#pragma once

#include "sim/input/documents.h"
#include "sim/output/common/result_folder.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

/* The user's scenario with the fitted values laid over it. What cannot be written back, such as a function,
 * is named in `notes`. */
GString *fit_scenario_text(const Fit *fit, const Observed *observed, const Documents *documents,
                           GPtrArray *notes);

/* With --set applied. */
GString *fit_manifests_text(const Documents *documents);

GString *fit_load_text(const Observed *observed);

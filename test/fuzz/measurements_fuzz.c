/* The file is a table of measurements, or what --observed flags take from the file named `input`. */
#include "sim/input/measured/observed_files.h"
#include "test/fuzz/harness.h"

bool fuzz_one(const FuzzInput *input)
{
    const Options *options = &input->options;
    char *table[] = {fuzz_save(input, "input"), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Observed) observed =
        observed_read(options->observed ? options->observed : table, &options->inputs.trace, NULL, &error);
    if (!fuzz_verdict(observed, error)) {
        return false;
    }
    g_assert_true(observed->count >= 2 && observed->step_s > 0 && isfinite(observed->step_s));
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        const double *values = observed->series[kind];
        g_assert_true(values || kind > OBSERVED_REPLICAS);
        for (size_t row = 0; values && row < observed->count; row++) {
            g_assert_true(isnan(values[row]) || (isfinite(values[row]) && values[row] >= 0));
        }
    }
    const double *rps = observed->series[OBSERVED_RPS];
    g_assert_false(isnan(rps[0]) || isnan(rps[observed->count - 1]));
    return true;
}

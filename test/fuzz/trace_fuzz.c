/* The file is a trace in any format, read as the --load-* flags say. */
#include "test/fuzz/harness.h"

enum {
    SECONDS = 300
};

static void add_rates(const Curve *curve, int64_t first_s, double sum_rps[SECONDS])
{
    double rps[SECONDS];
    curve_rates(curve, &(CurveContext){0}, first_s, SECONDS, rps);
    for (size_t i = 0; i < SECONDS; i++) {
        g_assert_true(isfinite(rps[i]) && rps[i] >= 0);
        sum_rps[i] += rps[i];
    }
}

/* The load is the sum of its series, and nothing after its end. */
static void check_rates(const Trace *trace, int64_t first_s)
{
    double whole_rps[SECONDS] = {0}, parts_rps[SECONDS] = {0};
    add_rates(trace->curve, first_s, whole_rps);
    for (guint i = 0; i < trace->series_curves->len; i++) {
        add_rates(trace->series_curves->pdata[i], first_s, parts_rps);
    }
    for (size_t i = 0; i < SECONDS; i++) {
        g_assert_cmpfloat_with_epsilon(whole_rps[i], parts_rps[i], 1e-9 * (1 + whole_rps[i]));
        g_assert_true((double)(first_s + (int64_t)i) < trace->length_s + 1 || whole_rps[i] == 0);
    }
}

bool fuzz_one(const FuzzInput *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) flags = trace_flags_keys(&input->options.inputs.trace);
    const Field keys = field_root(flags, NULL, &error);
    const TraceOptions options = trace_options_read(fuzz_save(input, "input"), &keys);
    g_autoptr(Trace) trace = error ? NULL : trace_read(&options, &error);
    if (!fuzz_verdict(trace, error)) {
        return false;
    }
    g_assert_true(trace->step_s > 0 && isfinite(trace->step_s));
    g_assert_true(trace->length_s > 0 && trace->length_s < time_to_s(TIME_NEVER));
    check_rates(trace, 0);
    check_rates(trace, MAX((int64_t)trace->length_s - SECONDS / 2, 0));
    return true;
}

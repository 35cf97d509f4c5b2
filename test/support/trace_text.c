#include "test/support/trace_text.h"

#include <criterion/criterion.h>
#include <string.h>

#include "test/support/scratch.h"

Trace *trace_try_text(const char *text, TraceFlags flags, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Value) keys = trace_flags_keys(&flags);
    const Field field = field_root(keys, NULL, error);
    const TraceOptions options = trace_options_read(scratch_write(scratch, "load.csv", text), &field);
    return *error ? NULL : trace_read(&options, error);
}

Trace *trace_from_text(const char *text, TraceFlags flags)
{
    g_autoptr(GError) error = NULL;
    Trace *trace = trace_try_text(text, flags, &error);
    cr_assert_not_null(trace, "%s\nin: %s", error->message, text);
    return trace;
}

void expect_trace_refused(const char *text, TraceFlags flags, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_try_text(text, flags, &error);
    cr_assert_null(trace, "accepted: %s", text);
    cr_expect_not_null(strstr(error->message, words), "expected \"%s\" in: %s", words, error->message);
}

double rate_at(const Trace *trace, int64_t second)
{
    double rps;
    curve_rates(trace->curve, &(CurveContext){0}, second, 1, &rps);
    return rps;
}

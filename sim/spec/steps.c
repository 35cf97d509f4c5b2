#include "sim/spec/steps.h"

#include <math.h>

static void step_clear(void *step)
{
    g_free(((DecisionStep *)step)->text);
}

GArray *steps_new(void)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(DecisionStep));
    g_array_set_clear_func(steps, step_clear);
    return steps;
}

void steps_add(GArray *steps, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const DecisionStep step = {label, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(steps, step);
}

void steps_add_replicas(GArray *steps, int32_t replicas, int32_t ready)
{
    steps_add(steps, "replicas", "%d, with %d ready", replicas, ready);
}

void steps_add_result(GArray *steps, int32_t before, int32_t after)
{
    if (after == before) {
        steps_add(steps, "result", "stays at %d", after);
    } else {
        steps_add(steps, "result", "scales from %d to %d", before, after);
    }
}

ShortText steps_time(TimeMs at_ms)
{
    return format_time(ceil(time_to_s(at_ms)));
}

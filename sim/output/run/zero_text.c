#include "sim/output/run/zero_text.h"

#include "sim/output/common/verdict.h"

char *zero_text_summary(const WorkloadResult *workload, double duration_s)
{
    const ZeroStats *zero = &workload->zero;
    if (zero->at_zero_s == 0) {
        return g_strdup("never");
    }
    return g_strdup_printf(
        "for %s (%s), at most %s at a time; %" G_GINT64_FORMAT " activation%s",
        format_duration(zero->at_zero_s).text, format_percent(zero->at_zero_s / duration_s).text,
        format_duration(zero->longest_s).text, workload->wakes, plural((size_t)workload->wakes));
}

char *zero_text_slowest_activation(const ZeroStats *zero)
{
    static const char *const STAGES[ACTIVATION_STAGE_COUNT] = {"noticing", "node", "image", "start-up",
                                                               "probe"};
    GString *text = g_string_new(NULL);
    if (zero->has_slowest) {
        const ActivationTimes *slowest = &zero->slowest;
        g_string_printf(text, "the slowest took %s, from %s", format_duration(slowest->total_s).text,
                        format_time(floor(slowest->start_s)).text);
        for (size_t i = 0; i < ACTIVATION_STAGE_COUNT; i++) {
            g_string_append_printf(text, "%s %s %s", i == 0 ? ":" : ",", STAGES[i],
                                   format_duration(slowest->stage_s[ACTIVATION_STAGES[i]]).text);
        }
    }
    if (zero->unfinished_activation_s > 0) {
        g_string_append_printf(text, "%sone was unfinished, with no ready pod after %s",
                               text->len > 0 ? "; " : "",
                               format_duration(zero->unfinished_activation_s).text);
    }
    return g_string_free(text, text->len == 0);
}

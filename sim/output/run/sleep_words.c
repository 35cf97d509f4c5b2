#include "sim/output/run/sleep_words.h"

#include "sim/output/common/verdict.h"

char *sleep_words_summary(const WorkloadResult *workload, double duration_s)
{
    const Sleep *sleep = &workload->sleep;
    if (sleep->asleep_s == 0) {
        return g_strdup("never asleep");
    }
    return g_strdup_printf(
        "asleep for %s (%s), the longest sleep %s; %" G_GINT64_FORMAT " wake%s",
        words_duration(sleep->asleep_s).text, words_percent(sleep->asleep_s / duration_s).text,
        words_duration(sleep->longest_s).text, workload->wakes, plural((size_t)workload->wakes));
}

char *sleep_words_slowest_wake(const Sleep *sleep)
{
    static const char *const STAGES[WAKE_STAGES] = {"noticing", "node", "image", "start-up", "probe"};
    GString *text = g_string_new(NULL);
    if (sleep->has_slowest) {
        const WakeTimes *wake = &sleep->slowest;
        g_string_printf(text, "the slowest took %s, from %s", words_duration(wake->total_s).text,
                        words_time(floor(wake->start_s)).text);
        for (size_t i = 0; i < WAKE_STAGES; i++) {
            g_string_append_printf(text, "%s %s %s", i == 0 ? ":" : ",", STAGES[i],
                                   words_duration(wake->stage_s[i]).text);
        }
    }
    if (sleep->unfinished_wake_s > 0) {
        g_string_append_printf(text, "%sone was unfinished, with no ready pod after %s",
                               text->len > 0 ? "; " : "", words_duration(sleep->unfinished_wake_s).text);
    }
    return g_string_free(text, text->len == 0);
}

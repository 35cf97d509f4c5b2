#include "sim/output/common/waterfall.h"

#include "sim/output/common/verdict.h"

#include "sim/spec/format.h"

enum {
    TIME_COLUMN = 25,
    BAR_COLUMN = 34,
    BAR_CELLS_MOST = 60,
};

static int worst_first(const void *left, const void *right)
{
    const Episode *a = *(const Episode *const *)left, *b = *(const Episode *const *)right;
    return episode_is_worse(b, a) - episode_is_worse(a, b);
}

GPtrArray *waterfall_worst(const GArray *episodes, const char *picked, size_t most)
{
    GPtrArray *worst = g_ptr_array_new();
    for (guint i = 0; episodes && i < episodes->len; i++) {
        Episode *episode = &g_array_index(episodes, Episode, i);
        if (!picked || g_str_equal(picked, episode->workload)) {
            g_ptr_array_add(worst, episode);
        }
    }
    g_ptr_array_sort(worst, worst_first);
    g_ptr_array_set_size(worst, (gint)MIN(worst->len, most));
    return worst;
}

char *waterfall_title(const Episode *episode)
{
    const char *ending = episode->end == EPISODE_UNFINISHED  ? ", and still at the end of the run"
                         : episode->end == EPISODE_CAUGHT_UP ? ""
                         : episode->surplus                  ? ", until demand rose again"
                                                             : ", until demand fell";
    g_autofree char *pods =
        episode->ready_after == episode->ready_before
            ? g_strdup_printf("%d ready", episode->ready_before)
            : g_strdup_printf("%d to %d ready", episode->ready_before, episode->ready_after);
    return g_strdup_printf("%s at %s: too %s pods for %s%s (%s)", episode->workload,
                           format_time(episode->start_s).text, episode->surplus ? "many" : "few",
                           format_duration(episode->lag_s).text, ending, pods);
}

char *waterfall_cost(const Episode *episode)
{
    if (episode->surplus) {
        return g_strdup_printf("%s spare pod-minutes; as few as %s would have done.",
                               format_number(episode->spare_pod_s / 60).text,
                               format_count(episode->needed, "pod").text);
    }
    return g_strdup_printf(
        "%s arrived; %s failed and %s took over %s. A stage adds up all rounds of scaling.",
        format_count(round(episode->requests), "request").text, format_number(round(episode->failed)).text,
        format_number(round(episode->slow)).text, format_duration(episode->slow_over_s).text);
}

void waterfall_draw(Screen *screen, const Episode *episode)
{
    g_autofree char *title = waterfall_title(episode);
    g_autofree char *cost = waterfall_cost(episode);
    screen_wrap(screen, STYLE_BOLD, 0, "%s", title);
    const double cells_per_s =
        CLAMP(screen->style.width - BAR_COLUMN - 1, 1, BAR_CELLS_MOST) / episode->lag_s;
    const Stage longest = episode_longest_stage(episode);
    double passed_s = 0;
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        if (episode->stage_s[stage] <= 0) {
            continue;
        }
        screen_put(screen, STYLE_PLAIN, "  %s", STAGE_DESCRIPTIONS[stage]);
        screen_move_to(screen, TIME_COLUMN);
        screen_put(screen, STYLE_PLAIN, "%7s", format_duration(episode->stage_s[stage]).text);
        screen_move_to(screen, BAR_COLUMN + (int)lround(passed_s * cells_per_s));
        passed_s += episode->stage_s[stage];
        do {
            screen_put(screen, stage == longest ? STYLE_WARNING : STYLE_PODS, "█");
        } while (screen->column < BAR_COLUMN + lround(passed_s * cells_per_s));
        screen_end_line(screen);
    }
    screen_wrap(screen, STYLE_PLAIN, 2, "%s", cost);
}

void waterfall_draw_worst(Screen *screen, const Result *result, int column)
{
    const char *shown = result->spec->picked ? result->spec->picked : verdict_missing_workload(result);
    g_autoptr(GPtrArray) worst = waterfall_worst(result->episodes, shown, 1);
    if (worst->len == 0) {
        return;
    }
    const Episode *episode = worst->pdata[0];
    const Stage longest = episode_longest_stage(episode);
    const bool named = result->workload_count > 1;
    screen_row(screen, STYLE_PLAIN, "lag", column, "%s%s%s%s at %s (%s: %s); see hpasim explain",
               named ? episode->workload : "", named ? ", " : "",
               episode->end == EPISODE_UNFINISHED ? "over " : "", format_duration(episode->lag_s).text,
               format_time(episode->start_s).text, STAGE_DESCRIPTIONS[longest],
               format_duration(episode->stage_s[longest]).text);
}

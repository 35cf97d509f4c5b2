#include "sim/output/explain/chain_screen.h"

#include "sim/output/explain/explain_output.h"
#include "sim/record/episode_chain.h"
#include "sim/spec/format.h"

enum {
    MOST_NAMED = 3
};

static void draw_path(Screen *screen, const Result *result, size_t workload, const GArray *path)
{
    const SlowCall *last = &g_array_index(path, SlowCall, path->len - 1);
    const WorkloadResult *front = &result->workloads[workload];
    screen_gap(screen);
    screen_wrap(screen, STYLE_BOLD, 0, "%s %s%s because of %s%s.", front->name,
                episode_chain_had_enough(result, workload) ? "had pods enough, and " : "",
                front->failed >= 1 ? "failed requests" : "was slow",
                last->waits_for_pool  ? "a wait for connections to "
                : last->to_dependency ? "the dependency "
                                      : "",
                last->to);
    for (guint i = 0; i < path->len; i++) {
        const SlowCall *call = &g_array_index(path, SlowCall, i);
        screen_wrap(screen, STYLE_PLAIN, 2,
                    "%s calls %s: a mean of %s over the run, %s when nothing waits; %s failed.", call->from,
                    call->to, format_duration(call->mean_s).text, format_duration(call->unloaded_s).text,
                    format_percent(call->failed_share).text);
    }
    if (last->waits_for_pool) {
        screen_wrap(screen, STYLE_PLAIN, 2, "hpasim run says whether the pool is too small or %s too slow.",
                    last->to);
    } else if (last->to_dependency || !workload_is_autoscaled(spec_workload_named(result->spec, last->to))) {
        screen_wrap(screen, STYLE_PLAIN, 2, "No autoscaler scales %s; see the findings of hpasim run.",
                    last->to);
    }
}

void chain_screen_draw_slow_calls(Screen *screen, const Result *result)
{
    const Spec *spec = result->spec;
    for (size_t i = 0; i < spec->workload_count; i++) {
        g_autoptr(GArray) path =
            explain_starts_at(spec, &spec->workloads[i]) ? episode_chain_slow_calls(result, i) : NULL;
        if (path && path->len > 0) {
            draw_path(screen, result, i, path);
        }
    }
}

void chain_screen_draw_chain(Screen *screen, const Result *result, const Episode *episode)
{
    g_autoptr(GArray) chain = episode_chain(result, episode);
    if (chain->len < 2) {
        return;
    }
    const ChainLink *first = &g_array_index(chain, ChainLink, 0);
    bool unfinished = first->episode->end == EPISODE_UNFINISHED;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Along the calls, from %s: %s was late by %s",
                    format_time(first->episode->start_s).text, first->episode->workload,
                    format_duration(first->added_s).text);
    for (guint i = 1; i < chain->len; i++) {
        const ChainLink *link = &g_array_index(chain, ChainLink, i);
        if (link->added_s > 0) {
            g_string_append_printf(text, ", then %s by %s more", link->episode->workload,
                                   format_duration(link->added_s).text);
        } else {
            g_string_append_printf(
                text, ", and %s by %s within that time", link->episode->workload,
                format_duration(link->episode->lag_s - link->episode->stage_s[STAGE_UPSTREAM]).text);
        }
        unfinished |= link->episode->end == EPISODE_UNFINISHED;
    }
    screen_gap(screen);
    screen_wrap(screen, STYLE_BOLD, 0, "%s; in all %s%s.", text->str, unfinished ? "over " : "",
                format_duration(episode_chain_lag_s(chain)).text);
}

void chain_screen_draw_callers(Screen *screen, const Result *result, const Episode *episode)
{
    if (episode->stage_s[STAGE_UPSTREAM] > 0) {
        screen_wrap(screen, STYLE_PLAIN, 2,
                    "For %s, callers with too few pods kept the load from %s and its autoscaler.",
                    format_duration(episode->stage_s[STAGE_UPSTREAM]).text, episode->workload);
    }
    g_autoptr(GPtrArray) bystanders = episode->surplus ? NULL : episode_chain_bystanders(result, episode);
    if (bystanders && bystanders->len > 0) {
        g_autofree char *names = format_list(bystanders, MOST_NAMED, "");
        screen_wrap(screen, STYLE_PLAIN, 2, "Meanwhile %s had pods enough, and depended on %s.", names,
                    episode->workload);
    }
}

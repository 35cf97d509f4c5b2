#include "sim/output/common/verdict.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/explain/chain_screen.h"
#include "sim/output/explain/explain_output.h"
#include "sim/record/recorders.h"
#include "sim/spec/format.h"
#include "sim/spec/shell.h"

static void draw_remedy(Screen *screen, const Result *result, const Episode *episode, const Remedy *remedy)
{
    if (remedy->tried == 0) {
        screen_wrap(screen, STYLE_PLAIN, 2,
                    "There is no setting to try here; see the findings of hpasim run.");
        return;
    }
    if (!remedy->setting) {
        screen_wrap(screen, STYLE_PLAIN, 2,
                    "No single setting was found to help (%zu tried); see the findings of hpasim run.",
                    remedy->tried);
        return;
    }
    g_autoptr(GString) flag = g_string_new("--set");
    shell_append_word(flag, remedy->setting);
    screen_line(screen, STYLE_GOOD, "  Best of %zu tried: %s", remedy->tried, flag->str);
    const Episode *after = &remedy->after;
    g_autofree char *left =
        episode->surplus
            ? g_strdup_printf("%s spare pod-minutes", format_number(after->spare_pod_s / 60).text)
            : g_strdup_printf("%s failed, %s slow", format_number(round(after->failed)).text,
                              format_number(round(after->slow)).text);
    screen_wrap(screen, STYLE_PLAIN, 4,
                "Run again with it: %s, %s. The whole run has too %s pods of %s for %s (was %s), costs %s "
                "(was %s) and fails %s requests (was %s).",
                format_duration(after->lag_s).text, left, episode->surplus ? "many" : "few",
                episode->workload, format_duration(remedy->all_after.lag_s).text,
                format_duration(remedies_all_like(episode, result).lag_s).text,
                format_money(remedy->cost).text, format_money(result->cost).text,
                format_number(round(remedy->failed)).text,
                format_number(round(remedies_failed_requests(result))).text);
    if (!episode->surplus && remedy->p95_s > result->latency.p95_s / 2 && after->slow < episode->slow / 10 &&
        episode->slow > result->requests / 20) {
        screen_wrap(screen, STYLE_WARNING, 4, "Requests stay slow all the same: p95 is %s (was %s).",
                    format_duration(remedy->p95_s).text, format_duration(result->latency.p95_s).text);
    }
    if (g_str_has_prefix(remedy->setting, "control.")) {
        screen_wrap(screen, STYLE_PLAIN, 4,
                    "That is a flag of the cluster's own components, which most managed clusters do not let "
                    "you change.");
    }
}

static void draw_kind(Screen *screen, const Explanation *explanation, bool surplus)
{
    const Result *result = explanation->result;
    g_autoptr(GPtrArray) all = explain_worst(result, surplus, SIZE_MAX);
    screen_gap(screen);
    if (all->len == 0) {
        screen_wrap(screen, STYLE_PLAIN, 0, "%s",
                    surplus ? "No scale-down was late." : "There were always enough ready pods.");
        return;
    }
    screen_wrap(screen, STYLE_PLAIN, 0, "%s %s%s.",
                surplus ? "Fewer pods would have done" : "The ready pods were too few for the load",
                all->len == 1 ? "once" : format_count(all->len, "time").text,
                all->len > 1 ? ", the worst first" : "");
    if (!surplus) {
        chain_screen_draw_chain(screen, result, all->pdata[0]);
    }
    guint shown = 0;
    for (guint i = 0; i < explanation->worst->len; i++) {
        const Episode *episode = explanation->worst->pdata[i];
        if (episode->surplus == surplus) {
            screen_gap(screen);
            waterfall_draw(screen, episode);
            chain_screen_draw_callers(screen, result, episode);
            draw_remedy(screen, result, episode, &g_array_index(explanation->remedies, Remedy, i));
            shown++;
        }
    }
    for (; screen->style.full && shown < all->len; shown++) {
        screen_gap(screen);
        waterfall_draw(screen, all->pdata[shown]);
        chain_screen_draw_callers(screen, result, all->pdata[shown]);
    }
    if (shown < all->len) {
        screen_wrap(screen, STYLE_FAINT, 0, "And %u more: --full shows all.", all->len - shown);
    }
}

void explain_screen_draw(Screen *screen, const Explanation *explanation)
{
    const Result *result = explanation->result;
    const Spec *spec = result->spec;
    g_autofree char *setting = verdict_setting(result);
    screen_wrap(screen, STYLE_BOLD, 0, "%s, seed %" G_GUINT64_FORMAT, setting, result->seed);
    chain_screen_draw_slow_calls(screen, result);
    size_t followed = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        followed += workload_is_autoscaled(&spec->workloads[i]) &&
                    explain_covers(spec, spec->workloads[i].name, false);
    }
    if (followed == 0) {
        screen_wrap(screen, STYLE_PLAIN, 0,
                    "No autoscaler sets the replicas, so there is no lag to explain.");
        return;
    }
    if (episodes_step_ms(spec) > SECOND_MS) {
        screen_wrap(screen, STYLE_FAINT, 0, "In so large a run, times are in steps of %s.",
                    format_ms(episodes_step_ms(spec)).text);
    }
    draw_kind(screen, explanation, false);
    draw_kind(screen, explanation, true);
    if (screen->style.full) {
        screen_list(screen, "Assumptions", STYLE_FAINT, result->assumptions);
    } else if (result->assumptions->len > 0) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_FAINT, 0, "This rests on %s: --full lists them.",
                    format_count(result->assumptions->len, "assumption").text);
    }
}

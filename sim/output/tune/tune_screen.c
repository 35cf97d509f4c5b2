/* What `tune` shows in the terminal. Results of the search and of the fresh seeds never share a table. */
#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/tune/tune_output.h"
#include "sim/output/tune/tune_text.h"
#include "sim/record/blame.h"
#include "sim/spec/services.h"
#include "sim/study/tune/tune_goal.h"

static const StatKind SHOWN[] = {STAT_COST, STAT_P95, STAT_P99, STAT_FAILED, STAT_SCALE_EVENTS};

static void add_mean(Table *table, const Candidate *candidate, StatKind kind)
{
    table_add(table, STYLE_PLAIN, "%s", format_stat(kind, candidate_spread(candidate, kind).mean).text);
}

static void add_difference(Table *table, StatKind kind, Difference difference)
{
    const char *instead = difference_without_stat(difference);
    if (instead) {
        table_add(table, STYLE_FAINT, "%s", instead);
    } else {
        table_add(table, STYLE_PLAIN, "%c%s%s", difference.mean < 0 ? '-' : '+',
                  format_stat(kind, fabs(difference.mean)).text,
                  difference.change == CHANGE_UNKNOWN ? "?" : "");
    }
}

static void add_seeds_met(Table *table, const Candidate *candidate)
{
    const size_t met = candidate_seeds_met(candidate);
    table_add(table, met == candidate->seeds ? STYLE_GOOD : STYLE_BAD, "%zu of %zu", met, candidate->seeds);
}

static void draw_whose_stats(Screen *screen, const Spec *spec)
{
    if (goal_picked_callee(spec)) {
        const WorkloadSpec *front = goal_shown_workload(spec);
        screen_wrap(screen, STYLE_FAINT, 2,
                    "Latency and failures are those at the front %s%s, and the cost is of all workloads; the "
                    "other results are %s's own.",
                    front ? "door, " : "doors", front ? front->name : "", spec->picked);
    } else if (spec_picked_among_several(spec)) {
        screen_wrap(screen, STYLE_FAINT, 2, "The cost is of all workloads; the other results are %s's own.",
                    spec->picked);
    } else if (spec->workload_count > 1 && spec_has_calls(spec)) {
        screen_wrap(screen, STYLE_FAINT, 2,
                    "Latency and failures are those at the front doors; the other results are of all "
                    "workloads together.");
    } else if (spec->workload_count > 1) {
        screen_wrap(screen, STYLE_FAINT, 2,
                    "The results are of all workloads together; the goal judges each by itself.");
    }
}

static void add_month_row(Table *table, const Candidate *before, const Candidate *after, bool both)
{
    const double runs = cost_per_month(1, time_to_s(before->spec->duration_ms));
    table_add(table, STYLE_PLAIN, "a month (" MONTH_BASIS ")");
    table_add(table, STYLE_PLAIN, "%s", format_money(runs * candidate_spread(before, STAT_COST).mean).text);
    if (both) {
        Difference difference = stats_difference(before->by_seed, after->by_seed, after->seeds, STAT_COST);
        difference.mean *= runs;
        table_add(table, STYLE_PLAIN, "%s",
                  format_money(runs * candidate_spread(after, STAT_COST).mean).text);
        add_difference(table, STAT_COST, difference);
    }
}

static void draw_stats(Screen *screen, const Tuning *tuning)
{
    const Candidate *before = tuning->baseline;
    const Candidate *after = tuning_chosen(tuning);
    const bool both = tune_changes_something(tuning);
    g_autofree char *setting = verdict_setting(after->example);
    screen_heading(screen, "%s, %zu fresh seed%s", setting, after->seeds, plural(after->seeds));
    g_autoptr(Table) table = table_new(both ? "lrrr" : "lr");
    table_add_heading(table, "");
    table_add_heading(table, "today");
    if (both) {
        table_add_heading(table, tuning->best ? "tuned" : "nearest miss");
        table_add_heading(table, "change");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        table_add(table, STYLE_PLAIN, "%s", STATS[SHOWN[i]].heading);
        add_mean(table, before, SHOWN[i]);
        if (both) {
            add_mean(table, after, SHOWN[i]);
            add_difference(table, SHOWN[i],
                           stats_difference(before->by_seed, after->by_seed, after->seeds, SHOWN[i]));
        }
        if (SHOWN[i] == STAT_COST) {
            add_month_row(table, before, after, both);
        }
    }
    table_add(table, STYLE_PLAIN, "seeds that meet the goal");
    add_seeds_met(table, before);
    if (both) {
        add_seeds_met(table, after);
        table_add(table, STYLE_PLAIN, "%s", "");
    }
    table_draw(table, screen);
    draw_whose_stats(screen, before->spec);
}

static void draw_misses(Screen *screen, const Tuning *tuning)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; tuning->missed && i < tuning->missed->len; i++) {
        const Expectation *missed = &g_array_index(tuning->missed, Expectation, i);
        g_autofree char *subject = verdict_expectation_subject(missed);
        g_ptr_array_add(lines, g_strdup_printf("%s: %s on its worst seed, against a limit of %s", subject,
                                               verdict_expectation_value(missed).text,
                                               format_stat(missed->kind, missed->limit).text));
    }
    screen_list(screen, tuning->out_of_reach ? "What today's settings miss" : "What the nearest still misses",
                STYLE_BAD, lines);
}

static void draw_effects(Screen *screen, const Tuning *tuning)
{
    if (!tuning->effects || tuning->effects->len == 0) {
        return;
    }
    static const StatKind COLUMNS[] = {STAT_COST, STAT_P95, STAT_SCALE_EVENTS};
    screen_heading(screen, "Which settings mattered: the change if one alone is taken back");
    g_autoptr(Table) table = table_new("wrrrl");
    table_add_heading(table, "");
    for (size_t c = 0; c < G_N_ELEMENTS(COLUMNS); c++) {
        table_add_heading(table, STATS[COLUMNS[c]].heading);
    }
    table_add_heading(table, "");
    for (guint i = 0; i < tuning->effects->len; i++) {
        const TuneEffect *effect = &g_array_index(tuning->effects, TuneEffect, i);
        table_add(table, STYLE_PLAIN, "%s", effect->path);
        for (size_t c = 0; c < G_N_ELEMENTS(COLUMNS); c++) {
            add_difference(table, COLUMNS[c],
                           effect->valid ? effect->back[COLUMNS[c]] : (Difference){.mean = NAN});
        }
        table_add(table, STYLE_WARNING, "%s",
                  !effect->valid                   ? "required by the others"
                  : effect->needed && tuning->best ? "required to meet the goal"
                                                   : "");
    }
    table_draw(table, screen);
}

static void add_score(Table *table, const DrillScore *score, bool is_today)
{
    table_add(table, STYLE_PLAIN, "%s", format_stat(STAT_P95, score->p95_s).text);
    table_add(table, STYLE_PLAIN, "%s", format_stat(STAT_FAILED, score->failed).text);
    if (score->meets && score->passes) {
        table_add(table, STYLE_GOOD, "meets");
    } else {
        table_add(table, score->passes ? STYLE_WARNING : STYLE_BAD, "%s",
                  is_today        ? "misses"
                  : score->passes ? "no worse"
                                  : "fails");
    }
}

static void draw_drills(Screen *screen, const Tuning *tuning)
{
    const bool both = tune_changes_something(tuning);
    g_autoptr(Table) table = table_new(both ? "wrrlrrl" : "wrrl");
    table_add_heading(table, "");
    for (int side = 0; side <= both; side++) {
        table_add_heading(table, STATS[STAT_P95].heading);
        table_add_heading(table, STATS[STAT_FAILED].heading);
        table_add_heading(table, side == 0 ? "today" : tuning->best ? "tuned" : "nearest");
    }
    bool any = false;
    for (DrillKind kind = 0; kind < DRILL_KINDS; kind++) {
        const TuneDrill *drill = &tuning->drills[kind];
        if (drill->what) {
            any = true;
            table_add(table, STYLE_PLAIN, "%s", drill->what);
            add_score(table, &drill->today, true);
            if (both) {
                add_score(table, &drill->chosen, false);
            }
        }
    }
    if (any) {
        screen_heading(screen, "Drills at the peak: meet the goal, or do no worse than today");
        table_draw(table, screen);
    }
}

static char *format_headroom(TuneHeadroom headroom)
{
    if (headroom.scale == 0) {
        return g_strdup("at no load that was tried");
    }
    return g_strdup_printf("up to %s%s times the load", headroom.at_least ? "at least " : "",
                           format_number(headroom.scale).text);
}

static void draw_headroom(Screen *screen, const Tuning *tuning)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    if (tune_changes_something(tuning) && !isnan(tuning->best_headroom.scale)) {
        g_autofree char *words = format_headroom(tuning->best_headroom);
        g_ptr_array_add(lines, g_strdup_printf("%s settings meet the goal %s.",
                                               tuning->best ? "The tuned" : "The nearest", words));
    }
    if (!isnan(tuning->baseline_headroom.scale)) {
        g_autofree char *words = format_headroom(tuning->baseline_headroom);
        g_ptr_array_add(lines, g_strdup_printf("Today's settings meet the goal %s.", words));
    }
    const TuneDrill *rise = &tuning->drills[DRILL_STEEP_RISE];
    if (lines->len > 0) {
        sentences_add(lines, "That is the same curve multiplied, and no sudden rise: %s%s.",
                      !rise->what          ? "none was tried"
                      : rise->chosen.meets ? "the goal also holds when the "
                                           : "the goal is missed when the ",
                      rise->what ? rise->what : "");
    }
    g_autofree char *heading =
        g_strdup_printf("More load of the same shape (%s seeds, cost and scale events aside)",
                        tuning->headroom_is_fresh ? "fresh" : "the search's");
    screen_list(screen, heading, STYLE_PLAIN, lines);
}

/* For a miss that no finding explains: how far any of the settings got. */
static char *format_lowest_p95(const Tuning *tuning)
{
    double lowest_s = NAN;
    for (guint i = 0; i < tuning->candidates->len; i++) {
        lowest_s = fmin(lowest_s, candidate_spread(tuning->candidates->pdata[i], STAT_P95).mean);
    }
    GString *text = g_string_new("No finding blames the autoscaler or the cluster.");
    if (!isnan(lowest_s) && tune_today(tuning)->spec->workload_count == 1) {
        g_string_append_printf(text, " At any cost, the lowest p95 of a whole run was %s.",
                               format_duration(lowest_s).text);
    }
    g_string_append(text, " Try other ranges with --vary, or look at the app and the goal.");
    return g_string_free(text, FALSE);
}

/* The warnings; but for misses among several workloads, the cause of each and then the warnings of those that
 * missed. The array borrows them. */
static GPtrArray *findings_to_show(const Tuning *tuning)
{
    const Result *example = tuning_chosen(tuning)->example;
    const guint misses = example->workload_count > 1 ? tuning->missed->len : 0;
    GPtrArray *shown = g_ptr_array_new();
    for (guint m = 0; m < misses; m++) {
        const Finding *cause =
            blame_finding(example->findings, &g_array_index(tuning->missed, Expectation, m));
        if (cause && !g_ptr_array_find(shown, cause, NULL)) {
            g_ptr_array_add(shown, (void *)cause);
        }
    }
    for (guint i = 0; i < example->findings->len; i++) {
        Finding *finding = example->findings->pdata[i];
        bool bears = misses == 0 || !finding->workload;
        for (guint m = 0; m < misses && !bears; m++) {
            const char *judged = g_array_index(tuning->missed, Expectation, m).judged;
            bears = !judged || g_str_equal(judged, finding->workload);
        }
        if (bears && finding->level != LEVEL_INFO && !g_ptr_array_find(shown, finding, NULL)) {
            g_ptr_array_add(shown, finding);
        }
    }
    return shown;
}

static void draw_findings(Screen *screen, const Tuning *tuning)
{
    g_autoptr(GPtrArray) findings = findings_to_show(tuning);
    g_autoptr(GPtrArray) lines = tune_service_limits(tuning);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        const bool advises = finding->fix && *finding->fix;
        g_ptr_array_add(lines,
                        g_strdup_printf("%s%s%s: %s%s%s", finding->code, finding->workload ? " in " : "",
                                        finding->workload ? finding->workload : "", finding->message,
                                        advises ? " Advice, not run: " : "", advises ? finding->fix : ""));
    }
    if (!tuning->best && !tuning->out_of_reach && tuning->flaw == FLAW_NONE && lines->len == 0) {
        g_ptr_array_add(lines, format_lowest_p95(tuning));
    }
    screen_list(screen, tuning->best ? "Findings that remain" : "What limits it", STYLE_PLAIN, lines);
}

static void draw_made_up_load(Screen *screen, const Tuning *tuning)
{
    g_autofree char *flags = tune_made_up_flags(tuning);
    if (flags) {
        screen_heading(
            screen, "A made-up load is resized when the autoscaler changes. To run the same one again, add");
        screen_code(screen, 0, flags);
    }
}

static void draw_search(Screen *screen, const Tuning *tuning)
{
    g_autoptr(GString) paths = g_string_new(NULL);
    for (guint i = 0; i < tuning->paths->len; i++) {
        g_string_append_printf(paths, "%s%s", i > 0 ? ", " : "", (const char *)tuning->paths->pdata[i]);
    }
    screen_gap(screen);
    screen_wrap(screen, STYLE_FAINT, 0,
                "Tried %u combination%s on %zu seed%s with the %s engine, varying %s.",
                tuning->candidates->len, plural(tuning->candidates->len), tuning->search_seeds,
                plural(tuning->search_seeds), engine_name(tuning->engine), paths->str);
    if (tuning->stopped > 0) {
        screen_wrap(screen, STYLE_FAINT, 0, "Stopped %zu of them early, far from the goal.", tuning->stopped);
    }
    for (FlawKind kind = 0; kind < FLAW_KINDS; kind++) {
        if (tuning->rejected[kind] > 0) {
            screen_wrap(screen, STYLE_FAINT, 0, "Rejected %zu whose settings meet the goal but %s%s.",
                        tuning->rejected[kind], tune_flaw_phrase(kind),
                        kind == FLAW_DRILL          ? " (--drills none)"
                        : kind == FLAW_SCALE_EVENTS ? " (--expect scale_events=N)"
                                                    : "");
        }
    }
    if (tuning->invalid > 0) {
        screen_wrap(screen, STYLE_FAINT, 0, "Skipped %zu more as invalid.", tuning->invalid);
    }
}

static void draw_front(Screen *screen, const Tuning *tuning)
{
    screen_heading(screen, "Of those tried so far, none beats these in both cost and p95");
    g_autoptr(Table) table = table_new("rrrrrrr");
    table_add_heading(table, "");
    for (size_t c = 0; c < G_N_ELEMENTS(SHOWN); c++) {
        table_add_heading(table, STATS[SHOWN[c]].heading);
    }
    table_add_heading(table, "meets");
    for (guint i = 0; i < tuning->front->len; i++) {
        const Candidate *candidate = tuning->front->pdata[i];
        table_add(table, STYLE_PLAIN, "%u", i + 1);
        for (size_t c = 0; c < G_N_ELEMENTS(SHOWN); c++) {
            add_mean(table, candidate, SHOWN[c]);
        }
        add_seeds_met(table, candidate);
    }
    table_draw(table, screen);
    draw_whose_stats(screen, tune_today(tuning)->spec);
    screen_heading(screen, "Their settings");
    for (guint i = 0; i < tuning->front->len; i++) {
        screen_row(screen, STYLE_PLAIN, format_number(i + 1).text, 6, "%s",
                   ((const Candidate *)tuning->front->pdata[i])->name);
    }
}

static void draw_partial(Screen *screen, const Tuning *tuning)
{
    if (tuning->front->len > 0) {
        draw_front(screen, tuning);
    }
    screen_fold(screen);
    draw_search(screen, tuning);
    screen_list(screen, "Notes", STYLE_PLAIN, tuning->notes);
    screen_list(screen, "Assumptions", STYLE_FAINT, tune_today(tuning)->spec->assumptions);
}

/* A reviewer reads from the top. A terminal ends with the patch instead, where the eye is. */
static void draw_cause_and_change(Screen *screen, const Tuning *tuning, const Patch *patch)
{
    g_autofree char *cause = verdict_cause_text(tuning->baseline->example);
    if (cause) {
        screen_row(screen, STYLE_BOLD, "cause", 0, "%s", cause);
    }
    g_autoptr(GPtrArray) changes = patch ? patch_change_lines(patch) : g_ptr_array_new();
    for (guint i = 0; i < changes->len; i++) {
        screen_row(screen, STYLE_BOLD, i == 0 ? "change" : "", 0, "%s", (const char *)changes->pdata[i]);
    }
}

void tune_screen_draw(Screen *screen, const Tuning *tuning, const Patch *patch, const char *folder)
{
    g_autofree char *headline = tune_headline(tuning);
    const GArray *gaps = tune_today(tuning)->spec->not_modelled;
    g_autoptr(GString) text = g_string_new(headline);
    gaps_append_summary(text, gaps);
    screen_verdict(screen, tuning->best ? STYLE_BOLD : STYLE_BAD, NULL, text->str);
    gaps_draw(screen, gaps);
    if (tuning->partial) {
        draw_partial(screen, tuning);
        return;
    }
    if (screen->document) {
        draw_cause_and_change(screen, tuning, patch);
    }
    draw_stats(screen, tuning);
    screen_fold(screen);
    if (!tuning->best) {
        patch_settings_draw(screen, "The nearest miss", tuning->nearest->settings);
        draw_misses(screen, tuning);
    }
    draw_drills(screen, tuning);
    draw_findings(screen, tuning);
    draw_effects(screen, tuning);
    draw_headroom(screen, tuning);
    g_autoptr(GPtrArray) gates = tune_gate_warnings(tuning);
    screen_list(screen, "Feature gates", STYLE_WARNING, gates);
    screen_list(screen, "Notes", STYLE_PLAIN, tuning->notes);
    if (patch) {
        patch_screen_draw(screen, patch, folder);
    }
    draw_made_up_load(screen, tuning);
    if (!tuning->out_of_reach) {
        draw_search(screen, tuning);
    }
    screen_list(screen, "Assumptions", STYLE_FAINT, tuning_chosen(tuning)->spec->assumptions);
}

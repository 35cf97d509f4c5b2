#include "sim/output/capacity/capacity_output.h"
#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/spec/shell.h"
#include "sim/study/capacity/default_goal.h"

enum {
    TEXT_COLUMN = 4,
    MOST_ASSUMPTIONS = 3,
};

static ShortText times(double multiple)
{
    ShortText text = {"-"};
    if (!isnan(multiple)) {
        g_snprintf(text.text, sizeof text.text, "%gx", multiple);
    }
    return text;
}

char *capacity_flags(const CapacityStudy *study, const char *separator)
{
    const LoadRun *reached = study->reached;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "--load-scale %.15g --engine %s --seed %" G_GUINT64_FORMAT,
                    reached->multiple * study->load_scale, engine_name(reached->result->engine),
                    reached->result->seed);
    for (char **setting = reached->settings; *setting; setting++) {
        g_string_append_printf(text, "%s--set", separator);
        shell_append_word(text, *setting);
    }
    return g_string_free(text, FALSE);
}

static const CapacityLimit *limit_at(const CapacityStudy *study, size_t index)
{
    return study->limits->pdata[index];
}

/* "at-max-replicas (web)" */
static char *limit_name(const CapacityLimit *limit)
{
    const CapacityBreak *first = capacity_break(limit, 0);
    const StatKind missed = load_run_miss(first->failed)->kind;
    g_autofree char *bound = g_strconcat("the bound on ", STATS[missed].key, NULL);
    const char *what = limit->code                       ? limit->code
                       : first->settings                 ? "too few pods"
                       : expect_is_about_service(missed) ? "an unexplained miss"
                                                         : bound;
    return limit->where ? g_strdup_printf("%s (%s)", what, limit->where) : g_strdup(what);
}

/* The limit that ended the search, or NULL. */
static const CapacityLimit *unlifted_limit(const CapacityStudy *study)
{
    for (guint i = 0; i < study->limits->len; i++) {
        const CapacityLimit *limit = limit_at(study, i);
        if (!capacity_break(limit, limit->breaks->len - 1)->settings) {
            return limit;
        }
    }
    return NULL;
}

static void append_start(GString *text, const CapacityStudy *study)
{
    if (!load_run_meets(study->today)) {
        g_string_append(text, "It misses the goal at today's load already. ");
    }
    if (study->limits->len == 0) {
        if (study->reached) {
            g_string_append_printf(text, "As it is, it holds at %s the load.",
                                   times(study->reached->multiple).text);
        }
        return;
    }
    const CapacityBreak *first = capacity_break(limit_at(study, 0), 0);
    g_autofree char *name = limit_name(limit_at(study, 0));
    if (isnan(first->holds_at)) {
        g_string_append_printf(text, "As it is, it fails at %s the load%s: %s.", times(first->fails_at).text,
                               first->seed != study->plan.seed ? " on some seeds" : "", name);
    } else {
        g_string_append_printf(text, "As it is, it holds at %s the load and fails at %s: %s.",
                               times(first->holds_at).text, times(first->fails_at).text, name);
    }
}

static bool needs_settings(const CapacityStudy *study)
{
    return study->reached && g_strv_length(study->reached->settings) > g_strv_length(study->default_goal);
}

static void append_end(GString *text, const CapacityStudy *study)
{
    if (needs_settings(study)) {
        g_string_append_printf(
            text, " With the settings below it holds at %s%s.", times(study->reached->multiple).text,
            study->seeds_met > 0 && study->seeds_met < study->plan.seeds ? " on some seeds" : "");
    }
    const CapacityLimit *last = unlifted_limit(study);
    if (study->end == CAPACITY_INTERRUPTED) {
        g_string_append(text, " The search was interrupted.");
    } else if (last) {
        g_autofree char *name = limit_name(last);
        const ShortText at = times(capacity_break(last, last->breaks->len - 1)->fails_at);
        if (study->end == CAPACITY_TOO_MANY_LIFTS) {
            g_string_append_printf(text, " The search gave up at %s, after %d lifts.", at.text,
                                   CAPACITY_MOST_LIFTS);
        } else if (study->end == CAPACITY_OVER_BUDGET) {
            g_string_append_printf(text, " At %s it still serves the load, but exceeds %s.", at.text, name);
        } else {
            g_string_append_printf(text, " At %s no setting that was tried gets past %s.", at.text, name);
        }
    }
}

static char *goal_text(const CapacityStudy *study)
{
    g_autoptr(GPtrArray) bounds = g_ptr_array_new_with_free_func(g_free);
    const GArray *expectations = study->today->result->expectations;
    for (guint i = 0; i < expectations->len; i++) {
        const Expectation *bound = &g_array_index(expectations, Expectation, i);
        const bool windowed = !isnan(bound->window_s);
        sentences_add(bounds, "%s%s%s at most %s%s%s", STATS[bound->kind].key, bound->workload ? " of " : "",
                      bound->workload ? bound->workload : "", format_stat(bound->kind, bound->limit).text,
                      windowed ? " in every " : "", windowed ? format_duration(bound->window_s).text : "");
    }
    return format_list(bounds, 6, "");
}

static void draw_unbounded_harm(Screen *screen, const CapacityStudy *study)
{
    const GPtrArray *findings = study->reached ? study->reached->result->findings : NULL;
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->level != LEVEL_INFO && !finding->caused_by && finding->kind.harms & HARMS_LATENCY) {
            screen_wrap(screen, STYLE_WARNING, 0, "At %s the goal holds in spite of %s%s%s: %s",
                        times(study->reached->multiple).text, finding->code, finding->workload ? " in " : "",
                        finding->workload ? finding->workload : "", finding->message);
            return;
        }
    }
}

static void draw_verdict(Screen *screen, const CapacityStudy *study)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_start(text, study);
    append_end(text, study);
    gaps_append_summary(text, study->today->result->spec->not_modelled);
    screen_verdict(screen, capacity_study_succeeded(study) ? STYLE_BOLD : STYLE_WARNING, NULL, text->str);
    draw_unbounded_harm(screen, study);
    g_autofree char *goal = goal_text(study), *setting = verdict_setting(study->today->result);
    screen_wrap(screen, STYLE_FAINT, 0, "The goal: %s.%s", goal,
                *study->default_goal
                    ? " No `expect` bounds the service, so it is the default: " DEFAULT_GOAL_TEXT "."
                    : "");
    screen_wrap(screen, STYLE_FAINT, 0, "%s; %s.", setting, format_count((double)study->runs, "run").text);
}

static void add_figures(Table *table, const CapacityStudy *study, const LoadRun *run)
{
    const Result *result = run ? run->result : NULL;
    double pods = result ? 0 : NAN;
    for (size_t i = 0; result && i < result->workload_count; i++) {
        pods += result->workloads[i].replicas_max;
    }
    table_add(table, STYLE_PLAIN, "%s", format_number(pods).text);
    if (study->today->spec->cluster.present) {
        table_add(table, STYLE_PLAIN, "%s", format_number(result ? (double)result->nodes_max : NAN).text);
    }
    table_add(table, STYLE_PLAIN, "%s", format_money(result ? result->cost : NAN).text);
    table_add(table, STYLE_PLAIN, "%s",
              format_money(result ? cost_per_month(result->cost, result->duration_s) : NAN).text);
}

static void add_state_row(Table *table, const CapacityStudy *study, const LoadRun *run, const char *label)
{
    table_add(table, STYLE_PLAIN, "%s", "");
    table_add(table, STYLE_GOOD, "%s", load_run_meets(run) ? times(run->multiple).text : "");
    table_add(table, STYLE_BAD, "%s", load_run_meets(run) ? "" : times(run->multiple).text);
    table_add(table, STYLE_FAINT, "%s", label);
    add_figures(table, study, run);
}

static void draw_table(Screen *screen, const CapacityStudy *study)
{
    const bool has_nodes = study->today->spec->cluster.present;
    g_autoptr(Table) table = table_new(has_nodes ? "rrrwrrrr" : "rrrwrrr");
    const char *const headings[] = {
        "", "holds", "fails", "what gives way", "pods", has_nodes ? "nodes" : NULL, "cost", "a month"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        if (headings[i]) {
            table_add_heading(table, headings[i]);
        }
    }
    add_state_row(table, study, study->today, "today");
    for (guint i = 0; i < study->limits->len; i++) {
        const CapacityBreak *first = capacity_break(limit_at(study, i), 0);
        g_autofree char *name = limit_name(limit_at(study, i));
        table_add(table, STYLE_BOLD, "%u", i + 1);
        table_add(table, STYLE_GOOD, "%s", times(first->holds_at).text);
        table_add(table, STYLE_BAD, "%s", times(first->fails_at).text);
        table_add(table, STYLE_PLAIN, "%s", name);
        add_figures(table, study, first->past);
    }
    if (study->reached && (study->reached->multiple != 1 || needs_settings(study))) {
        add_state_row(table, study, study->reached, needs_settings(study) ? "with all settings" : "as it is");
    }
    screen_gap(screen);
    table_draw(table, screen);
    screen_wrap(screen, STYLE_FAINT, 0, "%sA month is " MONTH_BASIS "%s.",
                study->limits->len ? "Each limit is met with those before it lifted, and its figures are "
                                     "what it takes to get past it. "
                                   : "",
                study->today->spec->dependency_count ? ", and no cost includes a dependency" : "");
}

static void draw_outcome(Screen *screen, const CapacityBreak *one)
{
    if (!isnan(one->holds_again_at)) {
        screen_wrap(screen, STYLE_WARNING, TEXT_COLUMN,
                    "It held again at %s, so near here the goal is met or missed by chance.",
                    times(one->holds_again_at).text);
    }
    if (one->settings) {
        for (char **setting = one->settings; *setting; setting++) {
            g_autoptr(GString) flag = g_string_new("--set");
            shell_append_word(flag, *setting);
            screen_code(screen, TEXT_COLUMN, flag->str);
        }
        return;
    }
    for (guint i = 0; one->finding && i < one->finding->fixes->len; i++) {
        const Fix *fix = one->finding->fixes->pdata[i];
        if (fix->settings->len == 0) {
            screen_wrap(screen, STYLE_PLAIN, TEXT_COLUMN, "Advice, which was not run: %s", fix->text->str);
        }
    }
}

static void draw_break(Screen *screen, const CapacityStudy *study, const CapacityBreak *one,
                       const char *label)
{
    const Expectation *miss = load_run_miss(one->failed);
    g_autofree char *subject = verdict_expectation_subject(miss);
    g_autofree char *seed = one->seed != study->plan.seed
                                ? g_strdup_printf(" on seed %" G_GUINT64_FORMAT, one->seed)
                                : g_strdup("");
    const char *unexplained = one->settings ? "No finding's fix helps, and more pods do."
                              : expect_is_about_service(miss->kind) ? "No finding explains it."
                                                                    : "";
    screen_row(screen, STYLE_BOLD, label, TEXT_COLUMN, "At %s%s, %s is %s, against %s. %s",
               times(one->fails_at).text, seed, subject, verdict_expectation_value(miss).text,
               format_stat(miss->kind, miss->limit).text, one->finding ? one->finding->message : unexplained);
    draw_outcome(screen, one);
}

/* Without --full, a repeat that was lifted is only named. */
static void draw_limit(Screen *screen, const CapacityStudy *study, size_t index)
{
    const CapacityLimit *limit = limit_at(study, index);
    g_autofree char *label = g_strdup_printf("%zu", index + 1);
    g_autoptr(GPtrArray) repeats = g_ptr_array_new_with_free_func(g_free);
    draw_break(screen, study, capacity_break(limit, 0), label);
    for (guint i = 1; i < limit->breaks->len && !screen->style.full; i++) {
        const CapacityBreak *one = capacity_break(limit, i);
        if (one->settings && (i == 1 || one->fails_at != capacity_break(limit, i - 1)->fails_at)) {
            sentences_add(repeats, "%s", times(one->fails_at).text);
        }
    }
    if (repeats->len > 0) {
        g_autofree char *list = format_list(repeats, repeats->len, "");
        screen_wrap(screen, STYLE_FAINT, TEXT_COLUMN, "Lifted further at %s.", list);
    }
    for (guint i = 1; i < limit->breaks->len; i++) {
        if (screen->style.full || !capacity_break(limit, i)->settings) {
            draw_break(screen, study, capacity_break(limit, i), "+");
        }
    }
}

static void draw_flags(Screen *screen, const CapacityStudy *study)
{
    screen_heading(screen, "To run %s the load", times(study->reached->multiple).text);
    g_autofree char *flags = capacity_flags(study, " \\\n  ");
    screen_code(screen, 2, flags);
    if (study->end != CAPACITY_INTERRUPTED) {
        screen_wrap(screen, study->seeds_met == study->plan.seeds ? STYLE_GOOD : STYLE_WARNING, 2,
                    "This met the goal on %zu of %s.%s", study->seeds_met,
                    format_count((double)study->plan.seeds, "seed").text,
                    needs_settings(study) ? " Cheaper settings may too: `tune` looks for them." : "");
    }
}

static void draw_assumptions(Screen *screen, const Result *today)
{
    const GPtrArray *all = today->assumptions;
    if (screen->style.full) {
        screen_list(screen, "Assumptions", STYLE_FAINT, all);
        return;
    }
    g_autoptr(GPtrArray) heaviest = g_ptr_array_new();
    for (AssumptionWeight weight = ASSUMPTION_OMISSION; weight > ASSUMPTION_ORDINARY; weight--) {
        for (guint i = 0; i < all->len && heaviest->len < MOST_ASSUMPTIONS; i++) {
            if (spec_weight_of(today->spec, all->pdata[i]) == weight) {
                g_ptr_array_add(heaviest, all->pdata[i]);
            }
        }
    }
    screen_list(screen, "Assumptions", STYLE_FAINT, heaviest);
    screen_gap(screen);
    screen_wrap(screen, STYLE_FAINT, 0, "--full lists every lift, and all %s.",
                format_count(all->len, "assumption").text);
}

void capacity_screen_draw(Screen *screen, const CapacityStudy *study)
{
    draw_verdict(screen, study);
    draw_table(screen, study);
    if (study->limits->len > 0) {
        screen_heading(screen, "What gives way, and what gets past it");
    }
    for (guint i = 0; i < study->limits->len; i++) {
        draw_limit(screen, study, i);
    }
    if (study->reached) {
        draw_flags(screen, study);
    }
    screen_fold(screen);
    draw_assumptions(screen, study->today->result);
}

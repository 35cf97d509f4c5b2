#include <string.h>

#include "models/base/round.h"
#include "sim/output/common/gap_output.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/tier_output.h"
#include "sim/output/common/verdict.h"
#include "sim/output/compare/compare_output.h"
#include "sim/output/compare/policy_text.h"
#include "sim/spec/services.h"
#include "sim/study/compare_workloads.h"

#define SPREAD_LEAST 1e-4 /* of the mean; a smaller one is not shown */

enum {
    CHANGES_MOST = 12,
    MISSES_MOST = 5,
    NAME_COLUMN_MOST = 24,
};

typedef struct {
    StatKind kind;
    const char *lower, *higher;
} Shown;

static const Shown SHOWN[] = {
    {STAT_COST, "costs less", "costs more"},
    {STAT_P95, "has a lower p95", "has a higher p95"},
    {STAT_FAILED, "fails fewer requests", "fails more requests"},
    {STAT_SCALE_EVENTS, "scales less often", "scales more often"},
};

static bool has_expectations(const Comparison *comparison)
{
    return comparison_at(comparison, 0)->example->expectations->len > 0;
}

static double mean_of(const Comparison *comparison, size_t index, StatKind kind)
{
    return candidate_spread(comparison_at(comparison, index), kind).mean;
}

static bool is_real(Difference difference)
{
    return difference.change == CHANGE_LOWER || difference.change == CHANGE_HIGHER;
}

/* NULL if none meets the expectations. */
static const Candidate *cheapest_that_meets(const Comparison *comparison)
{
    const Candidate *best = NULL;
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        if (candidate_meets(candidate) &&
            (!best || mean_of(comparison, i, STAT_COST) < candidate_spread(best, STAT_COST).mean)) {
            best = candidate;
        }
    }
    return best;
}

static char *headline_by_expectations(const Comparison *comparison)
{
    const Candidate *best = cheapest_that_meets(comparison);
    if (!best) {
        return g_strdup("Neither the baseline nor any policy meets the expectations on every seed.");
    }
    const Candidate *baseline = comparison_at(comparison, 0);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "\"%s\" is the cheapest that meets the expectations on every seed", best->name);
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *other = comparison_at(comparison, i);
        if (other != best && candidate_meets(other) &&
            !is_real(stats_difference(best->by_seed, other->by_seed, best->seeds, STAT_COST))) {
            g_string_append_printf(text, ", though its cost cannot be told from that of \"%s\"", other->name);
            break;
        }
    }
    g_string_append(text, candidate_meets(baseline) || gaps_withhold_verdict(baseline->spec)
                              ? "."
                              : "; the baseline misses them.");
    return g_string_free(text, FALSE);
}

/* Such as: Against the baseline, "eager" costs more and has a lower p95. */
static char *headline_of_one(const Comparison *comparison)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        const Difference difference = comparison_difference(comparison, 1, SHOWN[i].kind);
        if (is_real(difference)) {
            g_ptr_array_add(changes,
                            (char *)(difference.change == CHANGE_LOWER ? SHOWN[i].lower : SHOWN[i].higher));
        }
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Against the baseline, \"%s\"", comparison_at(comparison, 1)->name);
    for (size_t i = 0; i < changes->len; i++) {
        g_string_append_printf(text, "%s%s",
                               i == 0                 ? " "
                               : i + 1 < changes->len ? ", "
                                                      : " and ",
                               (const char *)changes->pdata[i]);
    }
    g_string_append_c(text, '.');
    return g_string_free(text, FALSE);
}

static char *headline_by_differences(const Comparison *comparison)
{
    if (comparison_at(comparison, 0)->seeds == 1) {
        return g_strdup("One seed cannot tell a difference from noise; use --seeds 5 or more.");
    }
    size_t differing = 0;
    for (size_t i = 1; i <= comparison->policy_count; i++) {
        bool differs = false;
        for (size_t j = 0; j < G_N_ELEMENTS(SHOWN); j++) {
            differs = differs || is_real(comparison_difference(comparison, i, SHOWN[j].kind));
        }
        differing += differs;
    }
    if (differing == 0) {
        return g_strdup("No policy differs from the baseline by more than the noise.");
    }
    if (comparison->policy_count == 1) {
        return headline_of_one(comparison);
    }
    return g_strdup_printf("%zu of %zu policies differ%s from the baseline by more than the noise.",
                           differing, comparison->policy_count, differing == 1 ? "s" : "");
}

static void append_broken(GString *text, const Candidate *candidate)
{
    const Finding *worst = verdict_worst_finding(candidate->example->findings);
    if (worst && worst->level == LEVEL_ERROR) {
        g_string_append_printf(text, " Autoscaling cannot work under \"%s\" (%s): %s", candidate->name,
                               worst->code, worst->message);
    }
}

static char *first_sentences(const Comparison *comparison)
{
    g_autoptr(GPtrArray) withheld = g_ptr_array_new();
    bool any_meets = false;
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        any_meets = any_meets || candidate_meets(candidate);
        if (gaps_withhold_verdict(candidate->spec)) {
            g_ptr_array_add(withheld, candidate->name);
        }
    }
    if (withheld->len == 0) {
        return has_expectations(comparison) ? headline_by_expectations(comparison)
                                            : headline_by_differences(comparison);
    }
    g_autofree char *names = format_list(withheld, MISSES_MOST, "\"");
    g_autofree char *rest =
        has_expectations(comparison) && any_meets ? headline_by_expectations(comparison) : NULL;
    return g_strconcat(VERDICT_UNKNOWN " under ", names, ".", rest ? " Of the others, " : NULL, rest, NULL);
}

char *compare_headline(const Comparison *comparison)
{
    g_autofree char *headline = first_sentences(comparison);
    g_autoptr(GArray) gaps = comparison_gaps(comparison);
    GString *text = g_string_new(headline);
    gaps_append_summary(text, gaps);
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        append_broken(text, comparison_at(comparison, i));
    }
    verdict_append_caveats(text, comparison_at(comparison, 0)->example);
    return g_string_free(text, FALSE);
}

static void add_stats(Table *table, const Candidate *candidate)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        const Spread spread = candidate_spread(candidate, SHOWN[i].kind);
        table_add(table, STYLE_PLAIN, "%s", format_stat(SHOWN[i].kind, spread.mean).text);
        if (spread.sd > SPREAD_LEAST * spread.mean) {
            table_add(table, STYLE_FAINT, "±%s",
                      format_stat(SHOWN[i].kind, round_two_digits(spread.sd)).text);
        } else {
            table_add(table, STYLE_FAINT, "%s", "");
        }
        if (SHOWN[i].kind == STAT_COST) {
            table_add(table, STYLE_PLAIN, "%s",
                      format_money(cost_per_month(spread.mean, candidate->example->duration_s)).text);
        }
    }
}

static void draw_stats(Screen *screen, const Comparison *comparison)
{
    g_autoptr(Table) table = table_new("lr+rr+r+r+l");
    table_add_heading(table, "");
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        table_add_heading(table, STATS[SHOWN[i].kind].heading);
        table_add_heading(table, "");
        if (SHOWN[i].kind == STAT_COST) {
            table_add_heading(table, "a month");
        }
    }
    table_add_heading(table, has_expectations(comparison) ? "meets" : "");
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        table_add(table, STYLE_PLAIN, "%s", candidate->name);
        add_stats(table, candidate);
        if (gaps_withhold_verdict(candidate->spec)) {
            table_add(table, STYLE_WARNING, "unknown");
        } else if (has_expectations(comparison)) {
            table_add(table, candidate_meets(candidate) ? STYLE_GOOD : STYLE_BAD, "%zu of %zu",
                      candidate_seeds_met(candidate), candidate->seeds);
        } else {
            table_add(table, STYLE_PLAIN, "%s", "");
        }
    }
    table_draw(table, screen);
}

static void add_difference(Table *table, const Shown *shown, double before, Difference difference)
{
    const Style style = difference.change == CHANGE_LOWER    ? STYLE_GOOD
                        : difference.change == CHANGE_HIGHER ? STYLE_BAD
                                                             : STYLE_FAINT;
    const char *doubt = difference.change == CHANGE_UNKNOWN ? "?" : "";
    const char sign = difference.mean < 0 ? '-' : '+';
    const double size = fabs(difference.mean);
    const char *instead = difference_without_stat(difference);
    if (instead) {
        table_add(table, STYLE_FAINT, "%s", instead);
    } else if (shown->kind == STAT_FAILED) {
        table_add(table, style, "%c%s points%s", sign, format_number(round_two_digits(size * 100)).text,
                  doubt);
    } else if (shown->kind == STAT_COST && before > 0) {
        table_add(table, style, "%c%s%s", sign, format_percent(round_two_digits(size / before)).text, doubt);
    } else {
        table_add(table, style, "%c%s%s", sign, format_stat(shown->kind, size).text, doubt);
    }
}

static void draw_differences(Screen *screen, const Comparison *comparison)
{
    g_autoptr(Table) table = table_new("lrrrr");
    table_add_heading(table, "");
    for (size_t i = 0; i < G_N_ELEMENTS(SHOWN); i++) {
        table_add_heading(table, STATS[SHOWN[i].kind].heading);
    }
    for (size_t i = 1; i < comparison->candidates->len; i++) {
        table_add(table, STYLE_PLAIN, "%s", comparison_at(comparison, i)->name);
        for (size_t j = 0; j < G_N_ELEMENTS(SHOWN); j++) {
            add_difference(table, &SHOWN[j], mean_of(comparison, 0, SHOWN[j].kind),
                           comparison_difference(comparison, i, SHOWN[j].kind));
        }
    }
    table_draw(table, screen);
}

static void draw_workloads(Screen *screen, const Comparison *comparison, size_t index)
{
    static const struct {
        const char *word;
        Style style;
    } EFFECTS[] = {
        [EFFECT_UNKNOWN] = {"cannot tell", STYLE_FAINT}, [EFFECT_NOISE] = {"within noise", STYLE_FAINT},
        [EFFECT_BETTER] = {"better", STYLE_GOOD},        [EFFECT_WORSE] = {"worse", STYLE_BAD},
        [EFFECT_MIXED] = {"mixed", STYLE_WARNING},       [EFFECT_REMOVED] = {"removed", STYLE_PLAIN}};
    const Spec *spec = comparison_at(comparison, 0)->spec;
    g_autoptr(Table) table = table_new("llrrr");
    table_add_heading(table, "");
    table_add_heading(table, "");
    for (size_t j = 0; SHOWN[j].kind != STAT_SCALE_EVENTS; j++) {
        table_add_heading(table, STATS[SHOWN[j].kind].heading);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadEffect effect = comparison_effect(comparison, index, i);
        const bool untouched = effect.kind == EFFECT_NOISE || effect.kind == EFFECT_UNKNOWN;
        if (spec->picked && !g_str_equal(spec->picked, spec->workloads[i].name) && untouched) {
            continue;
        }
        table_add(table, STYLE_PLAIN, "%s", spec->workloads[i].name);
        table_add(table, EFFECTS[effect.kind].style, "%s", EFFECTS[effect.kind].word);
        for (size_t j = 0; SHOWN[j].kind != STAT_SCALE_EVENTS; j++) {
            add_difference(table, &SHOWN[j], effect.before[SHOWN[j].kind], effect.of[SHOWN[j].kind]);
        }
    }
    screen_heading(screen, "By workload, under \"%s\"", comparison_at(comparison, index)->name);
    table_draw(table, screen);
}

typedef struct {
    const Candidate *baseline, *candidate;
    const GArray *before, *after; /* their means, by tier */
} TierChange;

static void add_tier_change(Table *table, const Tier *tier, TierStatKind kind, const void *context)
{
    const TierChange *change = context;
    const Tier *before = tiers_find(change->before, tier->name);
    const Tier *after = tiers_find(change->after, tier->name);
    const ShortText from = TIER_STATS[kind].format(before ? before->of[kind] : NAN);
    const ShortText to = TIER_STATS[kind].format(after ? after->of[kind] : NAN);
    const Difference difference =
        tiers_difference(change->baseline->tiers, change->candidate->tiers, tier->name, kind);
    if (g_str_equal(from.text, to.text)) {
        table_add(table, STYLE_FAINT, "%s", to.text);
    } else {
        table_add(table, is_real(difference) ? STYLE_BOLD : STYLE_FAINT, "%s → %s%s", from.text, to.text,
                  !is_real(difference) && !isnan(difference.mean) ? "?" : "");
    }
}

/* Returns false unless there are calls both with the policy and without it. */
static bool draw_tiers(Screen *screen, const Comparison *comparison, size_t index)
{
    const Candidate *baseline = comparison_at(comparison, 0);
    const Candidate *candidate = comparison_at(comparison, index);
    g_autoptr(GArray) before = candidate_tiers(baseline);
    g_autoptr(GArray) after = candidate_tiers(candidate);
    if (!before || !after) {
        return false;
    }
    g_autoptr(GArray) all = g_array_copy(before);
    tiers_collect(all, after);
    screen_heading(screen, "By tier, under \"%s\" (baseline → policy; ? may be noise)", candidate->name);
    tier_tables_draw(screen, all, add_tier_change, &(TierChange){baseline, candidate, before, after});
    return true;
}

static const char *scope_remark(const Comparison *comparison)
{
    const Spec *spec = comparison_at(comparison, 0)->spec;
    if (spec->workload_count > 1 && spec_has_calls(spec)) {
        return " Latency and failures are at the front door; the rest is of all workloads.";
    }
    return spec->workload_count > 1 && has_expectations(comparison)
               ? " The results are of all workloads together; `meets` judges each by itself."
               : "";
}

static int name_column(const Comparison *comparison)
{
    int width = 0;
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        width = MAX(width, (int)strlen(comparison_at(comparison, i)->name));
    }
    return MIN(width + 4, NAME_COLUMN_MOST);
}

static void draw_changes(Screen *screen, const Comparison *comparison)
{
    screen_heading(screen, "What each policy sets");
    for (size_t i = 1; i < comparison->candidates->len; i++) {
        g_autoptr(GPtrArray) changes = policy_text_changes(comparison, i);
        g_autofree char *listed = format_list(changes, screen->style.full ? changes->len : CHANGES_MOST, "");
        screen_row(screen, STYLE_PLAIN, comparison_at(comparison, i)->name, name_column(comparison), "%s",
                   changes->len > 0 ? listed : "nothing that bears on scaling");
    }
}

/* "p95 of shop: 410ms, 110ms over its limit of 300ms; missed on 3 of 5 seeds" */
static char *miss_text(const MissedBound *miss, size_t seeds)
{
    const Expectation *worst = &miss->worst;
    g_autofree char *subject = verdict_expectation_subject(worst);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s, ", subject, verdict_expectation_value(worst).text);
    if (!isnan(worst->value)) {
        const double excess = worst->value - worst->limit;
        const bool share = worst->kind == STAT_FAILED;
        g_string_append_printf(text, "%s%s over ",
                               (share ? format_number(100 * excess) : format_stat(worst->kind, excess)).text,
                               share ? " points" : "");
    }
    g_string_append_printf(text, "the limit of %s; missed on %zu of %zu seed%s",
                           format_stat(worst->kind, worst->limit).text, miss->seeds, seeds, plural(seeds));
    return g_string_free(text, FALSE);
}

static void draw_misses(Screen *screen, const Comparison *comparison)
{
    bool any = false;
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        g_autoptr(GArray) misses = candidate_misses(candidate);
        if (!any && misses->len > 0) {
            screen_heading(screen, "What each misses, on its worst seed");
            any = true;
        }
        const guint shown = screen->style.full ? misses->len : MIN(misses->len, MISSES_MOST);
        for (guint m = 0; m < shown; m++) {
            g_autofree char *text = miss_text(&g_array_index(misses, MissedBound, m), candidate->seeds);
            screen_row(screen, STYLE_BAD, m == 0 ? candidate->name : "", name_column(comparison), "%s", text);
        }
        if (shown < misses->len) {
            screen_wrap(screen, STYLE_FAINT, name_column(comparison), "and %u more, which --json lists",
                        misses->len - shown);
        }
    }
}

static char *reason_for_loss(const Candidate *loser, const Candidate *best)
{
    if (gaps_withhold_verdict(loser->spec)) {
        return g_strdup("It depends on something that is not modelled.");
    }
    if (!candidate_meets(loser)) {
        g_autofree char *cause = verdict_cause_text(loser->example);
        return g_strdup_printf("It misses the expectations on %zu of %zu seed%s.%s%s",
                               loser->seeds - candidate_seeds_met(loser), loser->seeds, plural(loser->seeds),
                               cause ? " The cause is " : "", cause ? cause : "");
    }
    const Difference more = stats_difference(best->by_seed, loser->by_seed, best->seeds, STAT_COST);
    const double best_cost = candidate_spread(best, STAT_COST).mean;
    return is_real(more) && best_cost > 0
               ? g_strdup_printf("It meets the expectations, but costs %s more.",
                                 format_percent(round_two_digits(more.mean / best_cost)).text)
               : g_strdup("It meets the expectations too, and its cost cannot be told from the cheapest.");
}

/* For a reviewer, who has not seen the policies before. */
static void draw_losses(Screen *screen, const Comparison *comparison)
{
    const Candidate *best = cheapest_that_meets(comparison);
    screen_heading(screen, "Why %s lost", best ? "the others" : "each");
    for (size_t i = 0; i <= comparison->policy_count; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        if (candidate != best) {
            g_autofree char *reason = reason_for_loss(candidate, best);
            screen_row(screen, STYLE_PLAIN, candidate->name, name_column(comparison), "%s", reason);
        }
    }
}

/* For each candidate that has any, its name and the codes of its errors and warnings. */
static GPtrArray *finding_lines(const Comparison *comparison)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < comparison->candidates->len; i++) {
        const Candidate *candidate = comparison_at(comparison, i);
        const GPtrArray *findings = candidate->example->findings;
        g_autoptr(GPtrArray) codes = g_ptr_array_new_null_terminated(0, NULL, TRUE);
        for (size_t j = 0; j < findings->len; j++) {
            const Finding *finding = findings->pdata[j];
            if (finding->level != LEVEL_INFO &&
                !g_ptr_array_find_with_equal_func(codes, finding->code, g_str_equal, NULL)) {
                g_ptr_array_add(codes, (char *)finding->code);
            }
        }
        if (codes->len > 0) {
            g_autofree char *listed = g_strjoinv(", ", (char **)codes->pdata);
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", candidate->name, listed));
        }
    }
    return lines;
}

void compare_screen_draw(Screen *screen, const Comparison *comparison)
{
    const Candidate *baseline = comparison_at(comparison, 0);
    g_autofree char *headline = compare_headline(comparison);
    g_autofree char *setting = verdict_setting(baseline->example);
    g_autoptr(GArray) gaps = comparison_gaps(comparison);
    screen_verdict(screen, STYLE_BOLD, NULL, headline);
    gaps_draw(screen, gaps);
    screen_heading(screen, "%s, %zu seed%s", setting, baseline->seeds, plural(baseline->seeds));
    draw_stats(screen, comparison);
    screen_wrap(screen, STYLE_FAINT, 2, "A month is " MONTH_BASIS ".%s", scope_remark(comparison));
    draw_changes(screen, comparison);
    if (screen->document && has_expectations(comparison)) {
        draw_losses(screen, comparison);
    }
    draw_misses(screen, comparison);
    screen_heading(screen, "Against the baseline");
    draw_differences(screen, comparison);
    screen_wrap(screen, STYLE_FAINT, 2, "%s",
                baseline->seeds > 1
                    ? "± is the standard deviation over the seeds. A difference is within noise "
                      "if its 95% interval, seed by seed, holds zero (for latency, on logarithms)."
                    : "? marks a difference that may be noise: one seed cannot tell.");
    screen_fold(screen);
    for (size_t i = 1; i <= comparison->policy_count; i++) {
        if (!draw_tiers(screen, comparison, i) && baseline->spec->workload_count > 1) {
            draw_workloads(screen, comparison, i);
        }
    }
    screen_list(screen, "Notes", STYLE_PLAIN, comparison->notes);
    g_autoptr(GPtrArray) findings = finding_lines(comparison);
    screen_list(screen, "Findings on the first seed", STYLE_PLAIN, findings);
    g_autoptr(GPtrArray) assumptions = comparison_assumptions(comparison);
    screen_list(screen, "Assumptions", STYLE_FAINT, assumptions);
}

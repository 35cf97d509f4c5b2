#include "sim/output/run/story.h"

#include <string.h>

#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/spec/gaps.h"
#include "sim/spec/shell.h"

enum {
    NAMES_MOST = 4,
    CODES_MOST = 6,
    DEPTH_MOST = 4,
    LABEL_WIDTH = 8, /* in a list */
};

static const Style LEVEL_STYLES[] = {
    [LEVEL_ERROR] = STYLE_BAD, [LEVEL_WARNING] = STYLE_WARNING, [LEVEL_INFO] = STYLE_LOAD};

typedef struct {
    Screen *screen;
    const Result *result; /* NULL under `check` */
    GPtrArray *told;
    int depth, column; /* of the rows being drawn */
} Teller;

static const Finding *root_of_verdict(const Result *result)
{
    const Finding *cause = verdict_cause(result);
    return cause ? finding_root_cause(cause) : NULL;
}

static bool names_workloads(const Teller *teller)
{
    return !teller->result || teller->result->workload_count > 1;
}

static Block *row_new(const Teller *teller, BlockKind kind, Style style, const char *label)
{
    Block *row = block_new(kind, 2 + 2 * teller->depth, teller->column);
    row->depth = teller->depth;
    block_add_label(row, style, label);
    return row;
}

static void draw_row(const Teller *teller, BlockKind kind, Style style, const char *label, const char *text)
{
    Block *row = row_new(teller, kind, style, label);
    block_add(row, STYLE_PLAIN, "%s", text);
    screen_add(teller->screen, row);
}

static void draw_outcome(const Teller *teller, const FixRun *tried)
{
    const Result *today = teller->result;
    Block *row = row_new(teller, BLOCK_ROW, STYLE_GOOD, "gives");
    if (today->expectations->len > 0 && !gaps_withhold_verdict(today->spec)) {
        block_add(row, tried->meets ? STYLE_GOOD : STYLE_BAD,
                  "%s%s: ", tried->meets == today->meets ? "still " : "", tried->meets ? "PASS" : "FAIL");
    }
    block_add(row, STYLE_PLAIN, "failed %s (was %s), p95 %s (was %s), cost %s (was %s), %s a month (was %s)",
              format_percent(tried->failed_share).text, format_percent(today->failed_share).text,
              format_duration(tried->p95_s).text, format_duration(today->latency.p95_s).text,
              format_money(tried->cost).text, format_money(today->cost).text,
              format_money(cost_per_month(tried->cost, today->duration_s)).text,
              format_money(cost_per_month(today->cost, today->duration_s)).text);
    screen_add(teller->screen, row);
}

static bool has_fix_to_run(const Finding *finding)
{
    for (guint i = 0; finding->fix_state == FIX_UNTRIED && i < finding->fixes->len; i++) {
        if (((const Fix *)finding->fixes->pdata[i])->settings->len > 0) {
            return true;
        }
    }
    return false;
}

/* `subject` says whose fix it is, where that is not plain; else it is "". */
static void draw_fix(const Teller *teller, const Finding *finding, const char *subject)
{
    if (finding->fix_state == FIX_USELESS) {
        draw_row(teller, BLOCK_ROW, STYLE_WARNING, "no fix", "No setting that was tried helped.");
    }
    if (!finding->fix || !*finding->fix) {
        return;
    }
    const bool known = finding->fix_state == FIX_HELPS && (finding->tried || !teller->result);
    Block *row = row_new(teller, BLOCK_ROW, known ? STYLE_GOOD : STYLE_FAINT, known ? "fix" : "advice");
    block_add(row, STYLE_PLAIN, "%s%s", subject, finding->fix);
    if (!known && teller->result) {
        block_add(row, STYLE_FAINT, " (Not run%s.)",
                  !finding->caused_by && has_fix_to_run(finding) ? "; --fixes all runs it" : "");
    }
    screen_add(teller->screen, row);
    g_autoptr(GString) flags = g_string_new(NULL);
    for (char **setting = finding->settings; known && *setting; setting++) {
        shell_append_word(flags, "--set");
        shell_append_word(flags, *setting);
    }
    if (flags->len > 0) {
        draw_row(teller, BLOCK_CODE, STYLE_GOOD, "try", flags->str + 1);
    }
    if (finding->tried && teller->result) {
        draw_outcome(teller, finding->tried);
    }
}

/* A fault is an array of the findings that have one code. Returns an array of faults, in the order given. */
static GPtrArray *faults_of(const GPtrArray *findings)
{
    GPtrArray *faults = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_code = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        GPtrArray *fault = g_hash_table_lookup(by_code, finding->code);
        if (!fault) {
            fault = g_ptr_array_new();
            g_hash_table_insert(by_code, (char *)finding->code, fault);
            g_ptr_array_add(faults, fault);
        }
        g_ptr_array_add(fault, finding);
    }
    return faults;
}

static double fault_start_s(const GPtrArray *fault)
{
    double start_s = NAN;
    for (guint i = 0; i < fault->len; i++) {
        start_s = fmin(start_s, ((const Finding *)fault->pdata[i])->start_s);
    }
    return start_s;
}

/* Those without a time come last. */
static int earlier_first(const void *first, const void *second, G_GNUC_UNUSED void *unused)
{
    const double a = fmin(fault_start_s(*(GPtrArray *const *)first), INFINITY);
    const double b = fmin(fault_start_s(*(GPtrArray *const *)second), INFINITY);
    return (a > b) - (a < b);
}

/* "node-wait in cart, web and 5 more". Returns how many workloads that is. */
static guint add_fault_name(const Teller *teller, Block *row, const GPtrArray *fault, guint names_most)
{
    const Finding *worst = verdict_worst_finding(fault);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; names_workloads(teller) && i < fault->len; i++) {
        char *name = ((const Finding *)fault->pdata[i])->workload;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
            g_ptr_array_add(names, name);
        }
    }
    block_add(row, LEVEL_STYLES[worst->level], "%s %s", finding_level_name(worst->level), worst->code);
    if (names->len > 0) {
        g_autofree char *listed =
            format_list(names, names->len == names_most + 1 ? names->len : names_most, "");
        block_add(row, STYLE_PLAIN, " in %s", listed);
    }
    return names->len;
}

/* With the message of its first finding: whole, or only the first sentence. */
static void draw_fault(const Teller *teller, const char *label, const GPtrArray *fault, bool whole)
{
    const Finding *first = fault->pdata[0];
    Block *row = row_new(teller, BLOCK_ROW, STYLE_BOLD, label);
    const guint workloads = add_fault_name(teller, row, fault, NAMES_MOST);
    const char *stop = whole ? NULL : strstr(first->message, ". ");
    g_autofree char *message =
        stop ? g_strndup(first->message, (size_t)(stop + 1 - first->message)) : g_strdup(first->message);
    if (!isnan(fault_start_s(fault)) && (workloads > 1 || !strstr(message, "first at "))) {
        block_add(row, STYLE_PLAIN, ", from %s", format_time(floor(fault_start_s(fault))).text);
    }
    if (workloads > 1 && first->workload) {
        block_add(row, STYLE_PLAIN, ". In %s", first->workload);
    }
    block_add(row, STYLE_PLAIN, ": %s", message);
    screen_add(teller->screen, row);
}

static void draw_fault_names(const Teller *teller, const char *label, const GPtrArray *faults, size_t from)
{
    if (from >= faults->len) {
        return;
    }
    Block *row = row_new(teller, BLOCK_ROW, STYLE_BOLD, label);
    for (size_t i = from; i < MIN(faults->len, from + CODES_MOST); i++) {
        block_add(row, STYLE_PLAIN, "%s", i > from ? "; " : "");
        add_fault_name(teller, row, faults->pdata[i], 1);
    }
    if (faults->len > from + CODES_MOST) {
        block_add(row, STYLE_PLAIN, "; and %zu more", faults->len - from - CODES_MOST);
    }
    screen_add(teller->screen, row);
}

/* The first fix among them that was run, unless it is that of `shown`. False if there is none. */
static bool draw_first_fix(const Teller *teller, const GPtrArray *findings, const Finding *shown)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->tried && finding != shown) {
            const bool named = names_workloads(teller) && finding->workload;
            g_autofree char *subject = g_strdup_printf("For %s%s%s: ", finding->code, named ? " in " : "",
                                                       named ? finding->workload : "");
            draw_fix(teller, finding, subject);
        }
        if (finding->tried) {
            return true;
        }
    }
    return false;
}

/* Returns whether it has a fix that was run. */
static bool draw_story(const Teller *teller, const GPtrArray *story, size_t effects_most)
{
    Finding *root = story->pdata[0];
    g_autoptr(GPtrArray) faults = faults_of(story);
    g_qsort_with_data(faults->pdata + 1, (int)faults->len - 1, sizeof(void *), earlier_first, NULL);
    const bool explains = faults->len > 1 || root == root_of_verdict(teller->result);
    draw_fault(teller, explains ? "cause" : "finding", faults->pdata[0], true);
    for (size_t i = 1; i < faults->len && i <= effects_most; i++) {
        draw_fault(teller, "then", faults->pdata[i], false);
    }
    draw_fault_names(teller, "then", faults, 1 + effects_most);
    draw_fix(teller, root, "");
    g_ptr_array_add(teller->told, root);
    return draw_first_fix(teller, story, root);
}

/* The verdict's cause, then errors, then what bears on the picked workload, each by its level. */
static int story_rank(const GPtrArray *story, const Result *result)
{
    const char *picked = result->spec->picked;
    bool bears = !picked;
    for (guint i = 0; i < story->len && !bears; i++) {
        const char *workload = ((const Finding *)story->pdata[i])->workload;
        bears = !workload || g_str_equal(workload, picked);
    }
    const FindingLevel level = verdict_worst_finding(story)->level;
    return 2 * (int)level + !bears;
}

static int weightier_first(const void *a, const void *b, void *result)
{
    return story_rank(*(GPtrArray *const *)a, result) - story_rank(*(GPtrArray *const *)b, result);
}

/* An array of stories. Each is an array of findings, the root first. */
static GPtrArray *stories_of(const Result *result)
{
    GPtrArray *stories = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_root = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < result->findings->len; i++) {
        Finding *finding = result->findings->pdata[i];
        if (!finding->caused_by) {
            g_ptr_array_add(stories, g_ptr_array_new());
            g_hash_table_insert(by_root, finding, stories->pdata[stories->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_root, finding_root_cause(finding)), finding);
    }
    g_ptr_array_sort_with_data(stories, weightier_first, (void *)result);
    guint place = 0;
    if (g_ptr_array_find(stories, g_hash_table_lookup(by_root, root_of_verdict(result)), &place)) {
        g_ptr_array_insert(stories, 0, g_ptr_array_steal_index(stories, place));
    }
    return stories;
}

static bool has_code(const GPtrArray *findings, const char *code)
{
    for (guint i = 0; i < findings->len; i++) {
        if (g_str_equal(((const Finding *)findings->pdata[i])->code, code)) {
            return true;
        }
    }
    return false;
}

GPtrArray *story_draw(Screen *screen, const Result *result, StoryLayout layout)
{
    const Teller teller = {screen, result, g_ptr_array_new(), .column = layout.column};
    g_autoptr(GPtrArray) stories = stories_of(result);
    g_autoptr(GPtrArray) other_roots = g_ptr_array_new();
    bool has_fix = false;
    for (guint i = 0; i < stories->len; i++) {
        const GPtrArray *story = stories->pdata[i];
        Finding *root = story->pdata[0];
        const bool matters =
            verdict_worst_finding(story)->level != LEVEL_INFO && !has_code(teller.told, root->code);
        if (i == 0 || (matters && teller.told->len < layout.stories)) {
            screen_gap(screen);
            has_fix |= draw_story(&teller, story, layout.effects);
        } else {
            g_ptr_array_add(other_roots, root);
        }
    }
    g_autoptr(GPtrArray) others = faults_of(other_roots);
    draw_fault_names(&teller, "also", others, 0);
    if (!has_fix && !result->meets) {
        draw_first_fix(&teller, other_roots, NULL);
    }
    return teller.told;
}

static void draw_branch(const Teller *above, const GPtrArray *findings, const Finding *cause)
{
    Teller teller = *above;
    teller.depth = MIN(above->depth + 1, DEPTH_MOST);
    teller.column = 2 + 2 * teller.depth + LABEL_WIDTH;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->caused_by != cause) {
            continue;
        }
        const bool told = teller.told && g_ptr_array_find(teller.told, finding, NULL);
        const bool named = names_workloads(&teller) && finding->workload;
        g_autofree char *label =
            g_strdup_printf("%s %s%s%s:", finding_level_name(finding->level), finding->code,
                            named ? " in " : "", named ? finding->workload : "");
        Block *item = block_new(BLOCK_ITEM, 2 * teller.depth, 2 + 2 * teller.depth);
        item->depth = teller.depth;
        block_add_label(item, LEVEL_STYLES[finding->level], label);
        block_add(item, told ? STYLE_FAINT : STYLE_PLAIN, "%s", told ? "see above" : finding->message);
        screen_add(teller.screen, item);
        if (!told) {
            draw_fix(&teller, finding, "");
        }
        draw_branch(&teller, findings, finding);
    }
}

void story_draw_all(Screen *screen, const GPtrArray *findings, const Result *result, GPtrArray *told)
{
    if (findings->len > (told ? told->len : 0)) {
        screen_heading(screen, "%s", result ? "All findings, each under its cause" : "Findings");
        draw_branch(&(Teller){screen, result, told, 0, 0}, findings, NULL);
    }
}

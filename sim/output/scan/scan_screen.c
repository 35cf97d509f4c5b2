#include <math.h>

#include "sim/output/common/stat_text.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"

enum {
    MOST_ROWS = 40,
    MOST_NAMED = 5,
};

static void draw_verdict(Screen *screen, const Scan *scan)
{
    size_t counts[SCAN_CHANGE + 1] = {0}, risky = 0;
    double today = 0, proposed = 0;
    for (guint i = 0; i < scan->workloads->len; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        counts[workload->verdict]++;
        risky += scan_risk(workload) != RISK_NONE;
        if (workload->verdict == SCAN_CHANGE) {
            today += scan_per_month(workload->hourly_cost_today);
            proposed += scan_per_month(workload->hourly_cost_proposed);
        }
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Of %s, %zu %s a proposal", format_count(scan->workloads->len, "workload").text,
                    counts[SCAN_CHANGE], counts[SCAN_CHANGE] == 1 ? "has" : "have");
    if (counts[SCAN_CHANGE] > 0) {
        g_string_append_printf(text, ", for %s a month in place of %s", format_money(proposed).text,
                               format_money(today).text);
    }
    g_string_append_c(text, '.');
    if (risky > 0) {
        g_string_append_printf(text, " %zu %s at risk.", risky, risky == 1 ? "is" : "are");
    }
    if (counts[SCAN_UNJUDGED] > 0) {
        g_string_append_printf(text, " %zu cannot be judged.", counts[SCAN_UNJUDGED]);
    }
    screen_verdict(screen, risky > 0 || counts[SCAN_UNJUDGED] > 0 ? STYLE_WARNING : STYLE_GOOD, NULL,
                   text->str);
}

/* The new requests, and how many further settings change. */
static char *proposal_cell(const ScanWorkload *workload)
{
    if (workload->verdict != SCAN_CHANGE) {
        return g_strdup(workload->verdict == SCAN_KEEP ? "keep" : "none");
    }
    GString *cell = g_string_new(NULL);
    size_t rest = value_count(workload->settings);
    for (const char *const *path = FIELD_WORDS("requests.cpu", "requests.memory"); *path; path++) {
        const Value *value = value_get(workload->settings, *path);
        if (value) {
            g_autofree char *text = value_string(value) ? g_strdup(value_string(value)) : yaml_line(value);
            g_string_append_printf(cell, "%s%s", cell->len > 0 ? " " : "", text);
            rest--;
        }
    }
    if (rest > 0) {
        g_string_append_printf(cell, cell->len > 0 ? " +%zu" : "%zu other", rest);
    }
    return g_string_free(cell, FALSE);
}

static ShortText whole_money(double hourly_cost)
{
    const double dollars = scan_per_month(hourly_cost);
    if (!(dollars >= 10)) {
        return format_money(dollars);
    }
    ShortText money;
    g_snprintf(money.text, sizeof money.text, "$%.30s", format_number(round(dollars)).text);
    return money;
}

static void add_row(Table *table, const ScanWorkload *workload)
{
    static const Style QUALITY_STYLES[] = {
        [FIT_GOOD] = STYLE_PLAIN, [FIT_FAIR] = STYLE_WARNING, [FIT_POOR] = STYLE_BAD};
    const ScanUse *use = &workload->use;
    const bool changes = workload->verdict == SCAN_CHANGE;
    g_autofree char *proposal = proposal_cell(workload);
    table_add(table, STYLE_BOLD, "%s", workload->name);
    table_add(table, STYLE_PLAIN, "%s/%s", format_cores(ceil(1000 * use->cpu_used_cores) / 1000).text,
              format_cores(use->cpu_requested_cores).text);
    table_add(table, STYLE_PLAIN, "%s/%s", format_bytes(use->memory_peak_bytes).text,
              format_bytes(use->memory_requested_bytes).text);
    table_add(table, changes ? STYLE_GOOD : STYLE_FAINT, "%s", proposal);
    table_add(table, STYLE_PLAIN, "%s%s%s", whole_money(workload->hourly_cost_today).text,
              changes ? " -> " : "", changes ? whole_money(workload->hourly_cost_proposed).text : "");
    if (workload->fit && !isnan(workload->fit->held_out.pod_hours_error)) {
        table_add(table, QUALITY_STYLES[workload->fit->quality], "%+.1f%%",
                  100 * workload->fit->held_out.pod_hours_error);
    } else {
        table_add(table, STYLE_FAINT, "-");
    }
    const char *risk = scan_risk_code(workload);
    table_add(table,
              !risk                                ? STYLE_FAINT
              : scan_risk(workload) > RISK_WARNING ? STYLE_BAD
                                                   : STYLE_WARNING,
              "%s", risk ? risk : "-");
}

static void draw_table(Screen *screen, const Scan *scan, guint rows)
{
    g_autoptr(Table) table = table_new("lrrwrrl");
    for (const char *const *heading =
             FIELD_WORDS("workload", "CPU", "memory", "proposal", "a month", "error", "worst finding");
         *heading; heading++) {
        table_add_heading(table, *heading);
    }
    for (guint i = 0; i < rows; i++) {
        add_row(table, scan->workloads->pdata[i]);
    }
    table_draw(table, screen);
    if (rows < scan->workloads->len) {
        screen_wrap(screen, STYLE_FAINT, 2, "and %u more; --full shows them", scan->workloads->len - rows);
    }
    screen_gap(screen);
    screen_wrap(
        screen, STYLE_FAINT, 0,
        "CPU (mean) and memory (peak) are used/requested in the main container. A month is " MONTH_BASIS
        ". The error is the model's, in pod-hours, on days that it was not fitted to.");
}

static char *settings_text(const Value *settings)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < value_count(settings); i++) {
        g_autofree char *value = yaml_line(value_at(settings, i));
        g_string_append_printf(text, "%s%s=%s", i > 0 ? ", " : "", value_key_at(settings, i), value);
    }
    return g_string_free(text, FALSE);
}

static void draw_reasons(Screen *screen, const Scan *scan, guint rows)
{
    g_autoptr(GPtrArray) proposals = g_ptr_array_new_with_free_func(g_free),
                         others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < rows; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        g_autofree char *settings = settings_text(workload->settings);
        const bool changes = workload->verdict == SCAN_CHANGE;
        sentences_add(changes ? proposals : others, "%s: %s", workload->name,
                      changes ? settings : workload->why);
    }
    screen_list(screen, "Proposals", STYLE_PLAIN, proposals);
    screen_list(screen, "No proposal", STYLE_PLAIN, others);
}

static void draw_assumption(Screen *screen, const char *before, const GPtrArray *names, const char *after)
{
    if (names->len > 0) {
        g_autofree char *list = format_list(names, MOST_NAMED, "");
        g_autofree char *sentence = g_strconcat(before, list, after, NULL);
        screen_item(screen, STYLE_FAINT, sentence);
    }
}

static void draw_assumptions(Screen *screen, const Scan *scan)
{
    g_autoptr(GPtrArray) by_cpu = g_ptr_array_new(), uncalibrated = g_ptr_array_new(),
                         unknown_start = g_ptr_array_new();
    for (guint i = 0; i < scan->workloads->len; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        const Fit *fit = workload->verdict == SCAN_UNJUDGED ? NULL : workload->fit;
        if (fit && !fit->latency_calibrated) {
            g_ptr_array_add(workload->observed->load_from_cpu ? by_cpu : uncalibrated, workload->name);
        }
        if (fit && workload->verdict == SCAN_CHANGE && isnan(fit->app[FIT_STARTUP].value)) {
            g_ptr_array_add(unknown_start, workload->name);
        }
    }
    screen_list(screen, "Assumptions", STYLE_FAINT, scan->notes);
    draw_assumption(screen, "No request counter was found for ", by_cpu,
                    ": CPU is the load, and latency is not stated. --requests-query names a counter.");
    draw_assumption(screen, "Latency is not calibrated for ", uncalibrated,
                    ", so it is only held to the model's of today.");
    draw_assumption(screen, "The data does not show the start-up time of ", unknown_start,
                    ". --set NAME:app.startup=30s gives it.");
}

void scan_screen_draw(Screen *screen, const Scan *scan, const char *folder)
{
    const guint rows = screen->style.full ? scan->workloads->len : MIN(scan->workloads->len, MOST_ROWS);
    g_autoptr(GDateTime) until = g_date_time_new_from_unix_utc(scan->until_unix_s);
    g_autofree char *date = g_date_time_format(until, "%F %R UTC");
    screen_wrap(screen, STYLE_BOLD, 0, "%s until %s, from %s", format_duration(scan->since_s).text, date,
                scan->source);
    draw_verdict(screen, scan);
    screen_gap(screen);
    draw_table(screen, scan, rows);
    screen_fold(screen);
    draw_reasons(screen, scan, rows);
    draw_assumptions(screen, scan);
    screen_gap(screen);
    if (folder) {
        screen_wrap(
            screen, STYLE_PLAIN, 0,
            "Each workload has a folder in %s, with a report.html that says how to apply its patches.",
            folder);
    } else {
        screen_wrap(screen, STYLE_FAINT, 0,
                    "--out DIR writes a page, a scenario and patches for each workload.");
    }
}

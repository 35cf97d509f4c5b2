#include <math.h>

#include "sim/output/patches/patch_output.h"
#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"

enum {
    TEXT_COLUMN = 12
};

static void draw_verdict(Screen *screen, const ScanWorkload *workload)
{
    if (workload->verdict != SCAN_CHANGE) {
        const bool keeps = workload->verdict == SCAN_KEEP;
        screen_verdict(screen, keeps ? STYLE_GOOD : STYLE_WARNING, keeps ? "KEEP" : "UNKNOWN", workload->why);
        return;
    }
    g_autofree char *sentence =
        g_strdup_printf("The proposal costs %s a month, against %s today.",
                        format_money(scan_per_month(workload->hourly_cost_proposed)).text,
                        format_money(scan_per_month(workload->hourly_cost_today)).text);
    screen_verdict(screen, STYLE_GOOD, "CHANGE", sentence);
}

static void draw_figures(Screen *screen, const ScanWorkload *workload)
{
    const ScanUse *use = &workload->use;
    if (workload->observed) {
        screen_row(screen, STYLE_BOLD, "CPU", TEXT_COLUMN, "mean %s, busiest pod's peak %s, request %s",
                   format_cores(use->cpu_used_cores).text,
                   format_cores(ceil(1000 * use->cpu_peak_cores) / 1000).text,
                   format_cores(use->cpu_requested_cores).text);
        screen_row(screen, STYLE_BOLD, "memory", TEXT_COLUMN, "peak %s, request %s, limit %s",
                   format_bytes(use->memory_peak_bytes).text, format_bytes(use->memory_requested_bytes).text,
                   format_bytes(use->memory_limit_bytes).text);
    }
    if (!isnan(workload->p95_today_s)) {
        screen_row(screen, STYLE_BOLD, "p95", TEXT_COLUMN, "%s today, %s as proposed",
                   format_duration(workload->p95_today_s).text,
                   format_duration(workload->p95_proposed_s).text);
    } else if (workload->fit && workload->observed) {
        screen_row(screen, STYLE_BOLD, "p95", TEXT_COLUMN, "not stated, as %s",
                   workload->observed->load_from_cpu ? "CPU is the load" : "latency is not calibrated");
    }
    if (workload->fit) {
        screen_row(screen, STYLE_BOLD, "model", TEXT_COLUMN, "Tested on the last %s. %s",
                   format_duration(workload->fit->duration_s - workload->fit->held_out.from_s).text,
                   workload->fit->verdict);
    }
}

static void draw_findings(Screen *screen, const ScanWorkload *workload)
{
    g_autoptr(GPtrArray) sentences = scan_measured_risks(workload);
    for (guint i = 0; i < workload->findings->len; i++) {
        const Finding *finding = workload->findings->pdata[i];
        sentences_add(sentences, "%s %s: %s", finding_level_name(finding->level), finding->code,
                      finding->message);
    }
    screen_list(screen, "Findings, under today's settings", STYLE_PLAIN, sentences);
}

void scan_page_draw(Screen *screen, const ScanWorkload *workload, const char *folder)
{
    screen_wrap(screen, STYLE_BOLD, 0, "%s %s", workload->kind, workload->name);
    draw_verdict(screen, workload);
    screen_gap(screen);
    draw_figures(screen, workload);
    if (workload->patch) {
        patch_screen_draw(screen, workload->patch, folder);
    }
    screen_fold(screen);
    draw_findings(screen, workload);
    screen_list(screen, "Notes", STYLE_PLAIN, workload->notes);
    if (workload->fit) {
        screen_list(screen, "What the data can and cannot tell", STYLE_PLAIN, workload->fit->notes);
    }
    if (workload->observed) {
        screen_list(screen, "What was measured", STYLE_FAINT, workload->observed->readings);
    }
    if (workload->fit) {
        screen_heading(screen, "To go on offline, in this folder");
        screen_code(screen, 2,
                    "hpasim run " FIT_SCENARIO_FILE "\nhpasim explain " FIT_SCENARIO_FILE
                    "\nhpasim tune " FIT_SCENARIO_FILE " --out tuned\nhpasim fit " FIT_SCENARIO_FILE
                    " --observed " MEASUREMENTS_FILE);
    }
}

#include "sim/output/common/report.h"

#include <string.h>

#include "sim/output/common/waterfall.h"
#include "sim/output/formats/html.h"
#include "sim/output/formats/markdown.h"
#include "sim/output/formats/plain_text.h"
#include "sim/output/page/chart_json.h"
#include "sim/output/page/page_script.h"
#include "sim/spec/format.h"

enum {
    EPISODES_MOST = 3,
    COMMENT_BLOCKS_MOST = 50,
};

Screen report_screen(Report *report)
{
    report->document = g_ptr_array_new_with_free_func((GDestroyNotify)block_unref);
    return (Screen){.document = report->document, .style.full = true};
}

void report_clear(Report *report)
{
    g_clear_pointer(&report->document, g_ptr_array_unref);
}

static size_t summary_length(const GPtrArray *document)
{
    size_t length = 0;
    while (length < document->len && ((const Block *)document->pdata[length])->kind != BLOCK_FOLD) {
        length++;
    }
    return length;
}

/* A bar of `scale_s` seconds has the full width. */
static void append_episode(GString *page, const Episode *episode, double scale_s)
{
    g_autofree char *title = waterfall_title(episode);
    g_autofree char *cost = waterfall_cost(episode);
    html_element(page, "p", "bold", title);
    g_string_append(page, "<table class=\"waterfall\">\n");
    double before_s = 0;
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        const double stage_s = episode->stage_s[stage];
        if (stage_s > 0) {
            html_printf(page,
                        "<tr><th scope=\"row\">%s</th><td class=\"right\">%s</td><td class=\"track\"><div "
                        "class=\"bar %s\" "
                        "style=\"margin-left:%.1f%%;width:%.1f%%\"></div></td></tr>\n",
                        STAGE_DESCRIPTIONS[stage], format_duration(stage_s).text, STAGE_NAMES[stage],
                        100 * before_s / scale_s, 100 * stage_s / scale_s);
        }
        before_s += stage_s;
    }
    g_string_append(page, "</table>\n");
    html_element(page, "p", "note", cost);
}

static GPtrArray *worst_episodes(const Result *result, bool surplus)
{
    return result ? waterfall_worst(surplus ? result->scale_downs : result->episodes, result->spec->picked,
                                    SIZE_MAX)
                  : g_ptr_array_new();
}

static void append_episodes(GString *page, const char *caption, const GPtrArray *worst, size_t most,
                            double scale_s)
{
    if (caption) {
        html_element(page, "h3", NULL, caption);
    }
    for (size_t i = 0; i < MIN(most, worst->len); i++) {
        append_episode(page, worst->pdata[i], scale_s);
    }
    if (worst->len == 0) {
        html_element(page, "p", NULL, "There was none.");
    } else if (worst->len > most) {
        html_printf(page, "<p class=\"note\">The worst %zu of %u.</p>\n", most, worst->len);
    }
}

static double longest_s(const GPtrArray *worst, size_t most)
{
    double lag_s = 0;
    for (size_t i = 0; i < MIN(most, worst->len); i++) {
        lag_s = fmax(lag_s, ((const Episode *)worst->pdata[i])->lag_s);
    }
    return lag_s;
}

/* All bars under one heading have one scale. */
static void append_lags(GString *page, const Report *report, bool surplus)
{
    g_autoptr(GPtrArray) before = worst_episodes(report->before, surplus);
    g_autoptr(GPtrArray) after = worst_episodes(report->result, surplus);
    const size_t most = surplus || report->before ? 1 : EPISODES_MOST;
    const double scale_s = fmax(longest_s(before, most), longest_s(after, most));
    if (scale_s == 0) {
        return;
    }
    html_element(page, "h2", NULL, surplus ? "Why pods stayed" : "Where the lag went");
    if (report->before) {
        append_episodes(page, report->before_caption, before, most, scale_s);
    }
    append_episodes(page, report->result_caption, after, most, scale_s);
}

static void append_pictures(GString *page, const Report *report, const GString *svg, const char *no_plot)
{
    const char *picture = svg ? strstr(svg->str, "<svg") : NULL; /* past the XML declaration */
    g_string_append(page, report->timelines ? "<div id=\"charts\"></div>\n" : "");
    g_string_append_printf(page, "<figure class=\"%s\">\n", report->picture_repeats ? "repeats" : "own");
    if (picture) {
        g_string_append(page, picture);
    } else {
        html_element(page, "p", "note", no_plot);
    }
    g_string_append(page, "</figure>\n");
}

GString *report_html(const Report *report, const GString *svg, const char *no_plot)
{
    const size_t fold = summary_length(report->document);
    GString *page = g_string_new(NULL);
    g_autofree char *title = g_strconcat("hpasim ", report->name, NULL);
    html_begin(page, title, (const char *const[]){"charts.css", NULL});
    html_element(page, "h1", NULL, title);
    html_blocks(page, report->document, 0, fold);
    append_pictures(page, report, svg, no_plot);
    append_lags(page, report, false);
    append_lags(page, report, true);
    html_blocks(page, report->document, fold, report->document->len);
    html_element(page, "h2", NULL, "To reproduce it");
    html_element(page, "pre", NULL, report->command);
    html_element(page, "p", "note",
                 "Simulated by hpasim " HPASIM_VERSION ". The command needs the same input files.");
    g_string_append(page, "</main>\n");
    if (report->timelines) {
        page_script_append(
            page, "report.js",
            json_pack("{so}", "columns", page_script_pack(chart_json_columns(report->timelines))));
    }
    html_end(page);
    return page;
}

static void append_codes(GString *text, const Report *report)
{
    const GPtrArray *findings = report->result ? report->result->findings : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Block) row = block_new(BLOCK_ROW, 0, 0);
    block_add_label(row, STYLE_BOLD, "Findings");
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (g_hash_table_add(seen, (char *)finding->code)) {
            block_add(row, STYLE_PLAIN, "%s`%s` (%s)", i == 0 ? "" : ", ", finding->code,
                      finding_level_name(finding->level));
        }
    }
    if (g_hash_table_size(seen) > 0) {
        block_add(row, STYLE_PLAIN, ". %s", report->result_caption ? report->result_caption : "");
        markdown_append(text, NULL, row);
    }
}

GString *report_markdown(const Report *report)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "### hpasim %s\n", report->name);
    const size_t fold = summary_length(report->document);
    const Block *previous = NULL;
    for (size_t i = 0; i < fold; i++) {
        const Block *block = report->document->pdata[i];
        /* Never within a listing: half a patch would still apply. */
        if (i >= COMMENT_BLOCKS_MOST && !markdown_continues(previous, block)) {
            g_string_append(text, "\nand more\n");
            break;
        }
        markdown_append(text, previous, block);
        previous = block;
    }
    append_codes(text, report);
    g_string_append(
        text, "\nThe plot, the details and what was assumed are in `report.html`. To reproduce it:\n\n");
    /* Indented, since a name could close a fence. */
    g_auto(GStrv) lines = g_strsplit(report->command, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        g_autofree char *plain = plain_text(lines[i]);
        g_string_append_printf(text, "    %s\n", plain);
    }
    return text;
}

#include "sim/output/common/report.h"

#include <string.h>

#include "sim/output/common/waterfall.h"
#include "sim/output/formats/html.h"
#include "sim/output/formats/markdown.h"
#include "sim/output/formats/plain_text.h"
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

static void append_episode(GString *page, const Episode *episode)
{
    g_autofree char *title = waterfall_title(episode);
    g_autofree char *cost = waterfall_cost(episode);
    html_element(page, "h3", NULL, title);
    html_element(page, "p", NULL, cost);
    g_string_append(page, "<table class=\"waterfall\">\n");
    double before_s = 0;
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        const double stage_s = episode->stage_s[stage];
        if (stage_s > 0) {
            html_printf(page,
                        "<tr><td>%s</td><td class=\"right\">%s</td><td class=\"track\"><div class=\"bar%s\" "
                        "style=\"margin-left:%.1f%%;width:%.1f%%\"></div></td></tr>\n",
                        STAGE_DESCRIPTIONS[stage], format_duration(stage_s).text,
                        stage == episode_longest_stage(episode) ? " longest" : "",
                        100 * before_s / episode->lag_s, 100 * stage_s / episode->lag_s);
        }
        before_s += stage_s;
    }
    g_string_append(page, "</table>\n");
}

static void append_episodes(GString *page, const Report *report, const char *heading, const GArray *episodes,
                            size_t most)
{
    g_autoptr(GPtrArray) worst = waterfall_worst(episodes, report->result->spec->picked, SIZE_MAX);
    if (worst->len == 0) {
        return;
    }
    html_element(page, "h2", NULL, heading);
    if (report->result_caption) {
        html_element(page, "p", "note", report->result_caption);
    }
    for (size_t i = 0; i < MIN(most, worst->len); i++) {
        append_episode(page, worst->pdata[i]);
    }
    if (worst->len > most) {
        html_printf(page, "<p class=\"note\">The worst %zu of %u.</p>\n", most, worst->len);
    }
}

GString *report_html(const Report *report, const GString *svg, const char *no_plot)
{
    const size_t fold = summary_length(report->document);
    GString *page = g_string_new(NULL);
    g_autofree char *title = g_strconcat("hpasim ", report->name, NULL);
    html_begin(page, title);
    html_element(page, "h1", NULL, title);
    html_blocks(page, report->document, 0, fold);
    const char *picture = svg ? strstr(svg->str, "<svg") : NULL; /* past the XML declaration */
    if (picture) {
        g_string_append_printf(page, "<figure>\n%s</figure>\n", picture);
    } else {
        html_element(page, "p", "note", no_plot);
    }
    if (report->result) {
        append_episodes(page, report, "Where the lag went", report->result->episodes, EPISODES_MOST);
        append_episodes(page, report, "Why pods stayed", report->result->scale_downs, 1);
    }
    html_blocks(page, report->document, fold, report->document->len);
    html_element(page, "h2", NULL, "To reproduce it");
    html_element(page, "pre", NULL, report->command);
    html_element(page, "p", "note",
                 "Simulated by hpasim " HPASIM_VERSION ". The command needs the same input files.");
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

#include <string.h>

#include "sim/output/common/report.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/formats/html.h"
#include "sim/spec/format.h"

enum {
    EPISODES_MOST = 3
};

static const char *style_class(Style style)
{
    static const char *const CLASSES[STYLE_LATENCY + 1] = {
        [STYLE_BOLD] = "bold",    [STYLE_FAINT] = "note", [STYLE_GOOD] = "good",
        [STYLE_WARNING] = "warn", [STYLE_BAD] = "bad",    [STYLE_LOAD] = "info"};
    return CLASSES[style] ? CLASSES[style] : "plain";
}

static void append_spans(GString *page, const Block *block, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        const Span *span = block_span(block, i);
        html_printf(page, "<span class=\"%s\">", style_class(span->style));
        if (block->kind == BLOCK_VERBATIM) {
            html_printf(page, "%s", span->plain);
        } else {
            html_sentence(page, span->plain);
        }
        g_string_append(page, "</span>");
    }
}

static void append_table(GString *page, const Block *block)
{
    const size_t columns = strlen(block->columns);
    g_assert(columns > 0);
    g_string_append(page, "<div class=\"wide\"><table>\n");
    for (size_t i = 0; i < block->spans->len; i++) {
        const Span *cell = block_span(block, i);
        const char *tag = i < columns && block_has_header(block) ? "th" : "td";
        const char kind = block->columns[i % columns];
        g_string_append(page, i % columns == 0 ? "<tr>" : "");
        html_printf(page, "<%s class=\"%s%s\">%s</%s>", tag, style_class(cell->style),
                    kind == 'r'   ? " right"
                    : kind == '+' ? " remark"
                                  : "",
                    cell->plain, tag);
        g_string_append(page, (i + 1) % columns == 0 ? "</tr>\n" : "");
    }
    g_string_append(page, "</table></div>\n");
}

/* A label that ends in a colon runs on into its text; any other stands in a column of its own. */
static void append_paragraph(GString *page, const Block *block)
{
    const size_t last = block->spans->len - 1;
    const bool fact = last > 0 && !g_str_has_suffix(block_span(block, last - 1)->plain, ": ");
    html_printf(page, "<p class=\"%s\"><b>", fact ? "fact" : last > 1 ? "finding" : "text");
    append_spans(page, block, 0, last);
    g_string_append(page, "</b>");
    append_spans(page, block, last, last + 1);
    g_string_append(page, "</p>\n");
}

static void append_block(GString *page, const Block *block, bool first, bool last)
{
    static const char *const TAGS[][2] = {
        [BLOCK_HEADING] = {"<h2>", "</h2>\n"}, [BLOCK_ITEM] = {"<li>", "</li>\n"}};
    switch (block->kind) {
    case BLOCK_TABLE:
        append_table(page, block);
        break;
    case BLOCK_PARAGRAPH:
        append_paragraph(page, block);
        break;
    case BLOCK_VERBATIM:
        g_string_append(page, first ? "<pre>" : "\n");
        append_spans(page, block, 0, block->spans->len);
        g_string_append(page, last ? "</pre>\n" : "");
        break;
    case BLOCK_HEADING:
    case BLOCK_ITEM:
        g_string_append(page, block->kind == BLOCK_ITEM && first ? "<ul>\n" : "");
        g_string_append(page, TAGS[block->kind][0]);
        append_spans(page, block, 0, block->spans->len);
        g_string_append(page, TAGS[block->kind][1]);
        g_string_append(page, block->kind == BLOCK_ITEM && last ? "</ul>\n" : "");
        break;
    }
}

static bool continues(const Outline *outline, size_t index)
{
    return index > 0 && index < outline->blocks->len &&
           outline_at(outline, index - 1)->kind == outline_at(outline, index)->kind &&
           outline_at(outline, index - 1)->section == outline_at(outline, index)->section;
}

static void append_sections(GString *page, const Outline *outline, size_t from, size_t to)
{
    for (size_t i = 0; i < outline->blocks->len; i++) {
        const Block *block = outline_at(outline, i);
        if (block->section >= from && block->section < to) {
            append_block(page, block, !continues(outline, i), !continues(outline, i + 1));
        }
    }
}

/* It takes the first colour that the verdict has. */
static void append_verdict(GString *page, const Outline *outline)
{
    Style style = STYLE_BOLD;
    for (size_t i = 0;
         style == STYLE_BOLD && i < outline->blocks->len && outline_at(outline, i)->section == 0; i++) {
        style = block_span(outline_at(outline, i), 0)->style;
    }
    html_printf(page, "<div class=\"verdict %s\">\n", style_class(style));
    append_sections(page, outline, 0, 1);
    g_string_append(page, "</div>\n");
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
    GString *page = g_string_new(NULL);
    g_autofree char *title = g_strconcat("hpasim ", report->name, NULL);
    html_begin(page, title);
    html_element(page, "h1", NULL, title);
    append_verdict(page, report->outline);
    append_sections(page, report->outline, 1, report->lead_sections);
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
    append_sections(page, report->outline, report->lead_sections, SIZE_MAX);
    html_element(page, "h2", NULL, "To reproduce it");
    html_element(page, "pre", NULL, report->command);
    html_element(page, "p", "note",
                 "Simulated by hpasim " HPASIM_VERSION ". The command needs the same input files.");
    html_end(page);
    return page;
}

#include <string.h>

#include "sim/output/common/report.h"
#include "sim/output/formats/plain_text.h"

#define WORD_JOINER "&#8288;"

enum {
    TABLE_ROWS_MOST = 20,
    PARAGRAPHS_MOST = 30,
};

/* A forge makes links and mentions even of escaped text, but not across a word joiner. */
static void append_text(GString *text, const char *plain)
{
    for (const char *at = plain; *at; at++) {
        g_string_append(text, strchr("\\`*_[]<>|~&#$!", *at) ? "\\" : "");
        g_string_append_c(text, *at);
        if (strchr("@#", *at) || g_str_has_prefix(at, "://") || g_str_has_prefix(at, "ww.")) {
            g_string_append(text, WORD_JOINER);
        }
    }
}

/* At the start of a line, "- " or "1. " would begin a list, and "---" a rule. */
static void append_sentence(GString *text, const char *plain)
{
    g_string_append(text, g_regex_match_simple("^([-+]|[0-9]+[.)])( |-|$)", plain, 0, 0) ? WORD_JOINER : "");
    g_auto(GStrv) pieces = plain_text_split_code(plain);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2 == 0) {
            append_text(text, pieces[i]);
        } else {
            g_string_append_printf(text, "`%s`", pieces[i]);
        }
    }
}

static void append_table(GString *text, const Block *block)
{
    const size_t columns = strlen(block->columns), rows = block->spans->len / columns;
    for (size_t row = 0; row < MIN(rows, TABLE_ROWS_MOST + 1); row++) {
        for (size_t i = 0; i < columns; i++) {
            g_string_append(text, "| ");
            append_text(text, block_span(block, row * columns + i)->plain);
            g_string_append(text, i + 1 < columns ? " " : " |\n");
        }
        for (size_t i = 0; row == 0 && i < columns; i++) {
            g_string_append_printf(text, "|%s%s", block->columns[i] == 'r' ? "--:" : "---",
                                   i + 1 < columns ? "" : "|\n");
        }
    }
    if (rows > TABLE_ROWS_MOST + 1) {
        g_string_append_printf(text, "\nand %zu more\n", rows - TABLE_ROWS_MOST - 1);
    }
}

static void append_line(GString *text, const Block *block)
{
    for (size_t i = 0; i < block->spans->len; i++) {
        g_autofree char *words = g_strstrip(g_strdup(block_span(block, i)->plain));
        const bool bold = *words && (block->kind == BLOCK_HEADING || i + 1 < block->spans->len);
        g_string_append(text, bold ? "**" : "");
        append_sentence(text, words);
        g_string_append(text, bold ? "**" : "");
        g_string_append_c(text, i + 1 < block->spans->len ? ' ' : '\n');
    }
}

static void append_codes(GString *text, const Report *report)
{
    const GPtrArray *findings = report->result ? report->result->findings : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; findings && i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (g_hash_table_add(seen, (char *)finding->code)) {
            g_string_append_printf(text, "%s`%s` (%s)", i == 0 ? "\n**Findings** " : ", ", finding->code,
                                   finding_level_name(finding->level));
        }
    }
    if (g_hash_table_size(seen) > 0) {
        g_string_append(text, ". ");
        append_text(text, report->result_caption ? report->result_caption : "");
        g_string_append_c(text, '\n');
    }
}

GString *report_markdown(const Report *report)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "### hpasim %s\n", report->name);
    const Outline *outline = report->outline;
    for (size_t i = 0; i < outline->blocks->len && outline_at(outline, i)->section < report->lead_sections;
         i++) {
        const Block *block = outline_at(outline, i);
        g_string_append_c(text, '\n');
        if (i == PARAGRAPHS_MOST) {
            g_string_append(text, "and more\n");
            break;
        }
        (block->kind == BLOCK_TABLE ? append_table : append_line)(text, block);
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

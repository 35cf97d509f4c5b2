#include "sim/input/trace/text_lines.h"

#include <stdio.h>

#include "sim/spec/limits.h"

TextLines *text_lines_new(GInputStream *file, const char *path)
{
    TextLines *lines = g_new0(TextLines, 1);
    lines->file = file;
    lines->origin.file = g_intern_string(path);
    lines->text = g_string_new(NULL);
    return lines;
}

void text_lines_free(TextLines *lines)
{
    g_object_unref(lines->file);
    g_string_free(lines->text, TRUE);
    g_free(lines);
}

/* EOF at the end and on failure. */
static int peek_byte(TextLines *lines, GError **error)
{
    if (lines->at == lines->size) {
        lines->at = 0;
        lines->size =
            text_file_read_block(lines->file, lines->block, sizeof lines->block, lines->origin, error);
    }
    return lines->at < lines->size ? (guchar)lines->block[lines->at] : EOF;
}

bool text_lines_next(TextLines *lines, GError **error)
{
    GString *text = g_string_truncate(lines->text, 0);
    int byte;
    while ((byte = peek_byte(lines, error)) > 0 && byte != '\n' && byte != '\r' &&
           text->len <= TEXT_LINES_LONGEST_BYTES) {
        g_string_append_c(text, lines->block[lines->at++]);
    }
    lines->at += byte != EOF;
    if (byte == '\r' && peek_byte(lines, error) == '\n') {
        lines->at++;
    }
    if (lines->size < 0) {
        return false;
    }
    lines->origin.line++;
    lines->bytes += text->len + 1;
    g_string_append_len(text, "", byte == '\0'); /* for the check to find */
    return text_file_check(text, lines->origin, error) &&
           text_file_check_size(lines->bytes, LIMIT_CSV_MIB, (Origin){lines->origin.file, 0}, error) &&
           (byte != EOF || text->len > 0);
}

char *text_lines_ahead(const TextLines *lines)
{
    return g_strndup(lines->block + lines->at, (gsize)MAX(lines->size - lines->at, 0));
}

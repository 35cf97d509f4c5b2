#include "sim/input/measured/json_lines.h"

#include <string.h>

#include "sim/input/document/json.h"
#include "sim/input/document/text_file.h"
#include "sim/spec/limits.h"

bool json_lines_open(JsonLines *lines, const char *path, GError **error)
{
    char *text = text_file_read(path, LIMIT_DOCUMENT_MIB, NULL, NULL, error);
    *lines = (JsonLines){text, text, {text_file_name(path), 1}};
    return text != NULL;
}

void json_lines_clear(JsonLines *lines)
{
    g_clear_pointer(&lines->text, g_free);
}

static Value *parse_line(const char *line, size_t length, Origin origin, GError **error)
{
    if (!json_check_limits(line, length, LIMIT_NODES_EXPANDED, origin, error)) {
        return NULL;
    }
    json_error_t problem;
    g_autoptr(json_t) json =
        json_loadb(line, length, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    if (!json) {
        origin_fail(error, origin, "not valid JSON: %s; a recording has one whole object on each line",
                    problem.text);
        return NULL;
    }
    return json_to_value(json, origin);
}

Value *json_lines_next(JsonLines *lines, GError **error)
{
    while (*lines->rest) {
        const char *line = lines->rest;
        const size_t length = strcspn(line, "\r\n");
        const Origin origin = lines->origin;
        lines->origin.line++;
        lines->rest += length;
        lines->rest += *lines->rest == '\r';
        lines->rest += *lines->rest == '\n';
        if (strspn(line, " \t") < length) {
            return parse_line(line, length, origin, error);
        }
    }
    return NULL;
}

/* A file with one JSON object on each line, read a line at a time. Empty lines are skipped. */
#pragma once

#include "sim/input/document/value.h"

typedef struct {
    char *text;
    const char *rest;
    Origin origin; /* of the line that comes next */
} JsonLines;

/* `path` may be "-". */
bool json_lines_open(JsonLines *lines, const char *path, GError **error);
void json_lines_clear(JsonLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonLines, json_lines_clear)

/* NULL at the end, and on a mistake. */
Value *json_lines_next(JsonLines *lines, GError **error);

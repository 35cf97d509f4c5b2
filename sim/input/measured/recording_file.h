/* Reading a recording in the format hpa-recording/1: JSON Lines, a header and then one line for each sync. */
#pragma once

#include "sim/input/measured/json_lines.h"
#include "sim/spec/recording.h"

/* `path` may be "-". NULL, with an ERROR_INPUT that names the line, if it is not a valid recording. */
Recording *recording_read(const char *path, GError **error);

/* The same in two steps, of which the first gives the header of a recording in any format. */
Value *recording_open(JsonLines *lines, const char *path, GError **error);
Recording *recording_read_lines(const Value *header, JsonLines *syncs, GError **error);

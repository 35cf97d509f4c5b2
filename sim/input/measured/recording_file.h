/* Reading a recording in the format hpa-recording/1: JSON Lines, a header and then one line for each sync. */
#pragma once

#include "sim/spec/recording.h"

/* `path` may be "-". NULL, with an ERROR_INPUT that names the line, if it is not a valid recording. */
Recording *recording_read(const char *path, GError **error);

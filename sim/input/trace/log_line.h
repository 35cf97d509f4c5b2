/* One line of a log. It tells of a request if it is
 * - a JSON object with a time and an HTTP status. The status keeps out a server's other messages, and the
 * first line where each request has two; or
 * - text with a date in square brackets and then the request, as Apache, nginx, Envoy and HAProxy write it.
 * Anything may stand before either, such as the prefix of `kubectl logs`. */
#pragma once

#include "sim/input/document/timestamp.h"

/* False for any other line. */
bool log_line_parse(const char *line, Timestamp *time);

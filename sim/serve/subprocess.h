/* Work in a process of its own, so that a run that hangs or a script that is stopped cannot take the server
 * with it. The caller must have only one thread. */
#pragma once

#include <glib.h>

typedef char *(*SubprocessWork)(const void *context, GError **error);

/* The work's text, or its error. It is ended after `limit_s`. */
char *subprocess_run(SubprocessWork work, const void *context, unsigned limit_s, GError **error);

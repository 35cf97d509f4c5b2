/* The errors that reach a user. The code decides the exit status; the message is complete as it stands, and
 * for bad input reads "file:line: what is wrong, what was expected". */
#pragma once

#include <glib.h>

#define HPASIM_ERROR (g_quark_from_static_string("hpasim-error"))

typedef enum {
    ERROR_INPUT,  /* bad input or usage: exit status 2 */
    ERROR_SYSTEM, /* anything else, such as a full disk: exit status 3 */
} ErrorCode;

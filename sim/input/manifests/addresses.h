/* The network addresses in the value of an environment variable or an argument. */
#pragma once

#include <glib.h>

typedef struct {
    char *host; /* in lower case. Only for comparing: of a malformed URL it may be part of a password */
    const char
        *store; /* a literal such as "postgres", if the scheme is a database's or a cache's; else NULL */
} Address;

/* Of Address: URLs, host:port, dotted names, and a plain word if `key`, or the word before it, says that it
 * is a host. None where the key is about who may connect, such as CORS origins. */
GArray *addresses_in(const char *key, const char *text);

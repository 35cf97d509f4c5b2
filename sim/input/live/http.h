/* POST requests to one server, with its credentials, from any number of threads.
 *
 * Only http and https are spoken, and no redirect is followed, so credentials reach no other host. No message
 * holds the token, a header's value or the URL's password, even if the server repeats them. */
#pragma once

#include "sim/input/live/collect.h"

typedef struct HttpClient HttpClient;

/* It reads the options that say how to reach the server. NULL on failure, with ERROR_INPUT. */
HttpClient *http_client_new(const CollectOptions *options, GError **error);
void http_client_free(HttpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpClient, http_client_free)

/* Without the user, the password and a last slash. */
const char *http_client_url(const HttpClient *client);

typedef struct {
    long status;        /* 0: no whole answer came */
    char *problem;      /* why not; else NULL */
    bool transient;     /* that problem may pass: a timeout or a broken connection, not a bad certificate */
    GString *body;      /* decompressed, and at most HTTP_MOST_BODY_MIB */
    char *redirect_url; /* without credentials and query; or NULL */
    double retry_after_s;
} HttpReply;

#define HTTP_MOST_BODY_MIB 8

void http_reply_clear(HttpReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HttpReply, http_reply_clear)

/* One attempt. `path` begins with a slash, and `form` is URL-encoded. */
HttpReply http_post(HttpClient *client, const char *path, const char *form, long timeout_s);

/* The server's text as one short line of UTF-8 without the credentials, for the caller to free. */
char *http_printable(const HttpClient *client, const char *text);

#include "sim/input/live/http.h"

#include <curl/curl.h>
#include <string.h>

#include "sim/input/document/text_file.h"
#include "sim/spec/error.h"

#define CONNECT_TIMEOUT_S 10L
#define MOST_PRINTED_CHARACTERS 400
#define URL_PARTS (G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED)

struct HttpClient {
    char *url;
    bool loopback;
    char *ca_file;
    struct curl_slist *headers;
    bool authorized;    /* one of them is Authorization */
    GPtrArray *secrets; /* the longest first */
    GAsyncQueue *idle;  /* of CURL handles, each of which keeps its connection */
};

static void add_secret(HttpClient *client, const char *secret)
{
    if (!*secret) {
        return;
    }
    guint at = 0;
    while (at < client->secrets->len && strlen(client->secrets->pdata[at]) > strlen(secret)) {
        at++;
    }
    g_ptr_array_insert(client->secrets, (int)at, g_strdup(secret));
}

static void add_header(HttpClient *client, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    client->headers = curl_slist_append(client->headers, line);
    client->authorized |= g_ascii_strcasecmp(name, "Authorization") == 0;
    add_secret(client, value);
    const char *after_scheme = strrchr(value, ' ');
    add_secret(client, after_scheme ? after_scheme + 1 : "");
}

static bool refuse(GError **error, const char *option, const char *problem)
{
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: %s", option, problem);
    return false;
}

static void add_password(HttpClient *client, GUri *uri)
{
    const char *written = g_uri_get_password(uri) ? g_uri_get_password(uri) : "";
    g_autofree char *user = g_uri_unescape_string(g_uri_get_user(uri), NULL);
    g_autofree char *password = g_uri_unescape_string(written, NULL);
    g_autofree char *pair = g_strdup_printf("%s:%s", user ? user : "", password ? password : "");
    g_autofree char *encoded = g_base64_encode((const guchar *)pair, strlen(pair));
    g_autofree char *value = g_strconcat("Basic ", encoded, NULL);
    add_header(client, "Authorization", value);
    add_secret(client, password ? password : "");
}

/* A URL that is refused is not repeated, as there is no telling which part of it is a password. */
static bool read_url(HttpClient *client, const char *url, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, URL_PARTS, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || strchr(host, '@') || strchr(g_uri_get_path(uri), '@') ||
        !g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(uri))) {
        return refuse(error, "--prometheus",
                      "expected an http or https URL such as http://localhost:9090, with any special "
                      "characters in its password percent-encoded");
    }
    if (g_uri_get_query(uri) || g_uri_get_fragment(uri)) {
        return refuse(error, "--prometheus", "expected the server's URL without \"?\" or \"#\"");
    }
    client->url = g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO);
    while (g_str_has_suffix(client->url, "/")) {
        client->url[strlen(client->url) - 1] = '\0';
    }
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    client->loopback = address ? g_inet_address_get_is_loopback(address) : g_str_equal(host, "localhost");
    if (g_uri_get_user(uri)) {
        add_password(client, uri);
    }
    return true;
}

static bool read_header(HttpClient *client, const char *header, GError **error)
{
    if (!g_regex_match_simple("^[\\w!#$%&'*+.^`|~-]+:[ \\t]*[!-~][ -~]*\\z", header, G_REGEX_RAW, 0)) {
        return refuse(error, "--header", "expected \"Name: value\" in ASCII, on one line");
    }
    g_auto(GStrv) parts = g_strsplit(header, ":", 2);
    if (client->authorized && g_ascii_strcasecmp(parts[0], "Authorization") == 0) {
        return refuse(error, "--header", "the URL or another header has credentials too; give them once");
    }
    add_header(client, parts[0], g_strstrip(parts[1]));
    return true;
}

/* Credentials on the command line take the place of those in the environment. */
static bool read_token(HttpClient *client, const char *file, GError **error)
{
    if (client->authorized) {
        return !file ||
               refuse(error, "--token-file", "the URL or a header has credentials too; give them once");
    }
    g_autofree char *token =
        file ? text_file_read(file, 1, NULL, NULL, NULL) : g_strdup(g_getenv(COLLECT_TOKEN_VARIABLE));
    if (file && !token) {
        /* Not named, since it may be the token itself. */
        return refuse(error, "--token-file",
                      "cannot read it; expected the path of a file that holds the token");
    }
    if (!file && (!token || !*token)) {
        return true;
    }
    if (!g_regex_match_simple("^[!-~]+\\z", g_strstrip(token), G_REGEX_RAW, 0)) {
        return refuse(error, file ? "--token-file" : COLLECT_TOKEN_VARIABLE,
                      "expected the token alone: one word, without \"Bearer\"");
    }
    g_autofree char *value = g_strconcat("Bearer ", token, NULL);
    add_header(client, "Authorization", value);
    return true;
}

HttpClient *http_client_new(const CollectOptions *options, GError **error)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_autoptr(HttpClient) client = g_new0(HttpClient, 1);
    client->secrets = g_ptr_array_new_with_free_func(g_free);
    client->idle = g_async_queue_new_full(curl_easy_cleanup);
    client->ca_file = g_strdup(options->ca_file);
    if (!read_url(client, options->url, error)) {
        return NULL;
    }
    for (char *const *header = options->headers; header && *header; header++) {
        if (!read_header(client, *header, error)) {
            return NULL;
        }
    }
    if (options->ca_file && !g_file_test(options->ca_file, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "--ca-file: %s is no file; expected PEM certificates",
                    options->ca_file);
        return NULL;
    }
    return read_token(client, options->token_file, error) ? g_steal_pointer(&client) : NULL;
}

void http_client_free(HttpClient *client)
{
    g_async_queue_unref(client->idle);
    curl_slist_free_all(client->headers);
    g_ptr_array_unref(client->secrets);
    g_free(client->ca_file);
    g_free(client->url);
    g_free(client);
    curl_global_cleanup();
}

const char *http_client_url(const HttpClient *client)
{
    return client->url;
}

char *http_printable(const HttpClient *client, const char *text)
{
    g_autoptr(GString) hidden = g_string_new(text);
    for (guint i = 0; i < client->secrets->len; i++) {
        g_string_replace(hidden, client->secrets->pdata[i], "***", 0);
    }
    g_autofree char *valid = g_utf8_make_valid(hidden->str, -1);
    GString *line = g_string_new(NULL);
    const char *next = valid;
    for (int count = 0; *next && count < MOST_PRINTED_CHARACTERS; next = g_utf8_next_char(next), count++) {
        const gunichar character = g_utf8_get_char(next);
        g_string_append_unichar(line, g_unichar_isprint(character) ? character : ' ');
    }
    g_string_append(line, *next ? "..." : "");
    return g_strstrip(g_string_free(line, FALSE));
}

void http_reply_clear(HttpReply *reply)
{
    g_string_free(reply->body, TRUE);
    g_free(reply->problem);
    g_free(reply->redirect_url);
}

static size_t receive(const char *data, size_t size, size_t count, void *context)
{
    GString *body = context;
    if (body->len + size * count > (size_t)HTTP_MOST_BODY_MIB << 20) {
        return 0;
    }
    g_string_append_len(body, data, (gssize)(size * count));
    return size * count;
}

static CURL *new_handle(const HttpClient *client)
{
    CURL *handle = curl_easy_init();
    g_assert(handle);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "hpasim/" HPASIM_VERSION);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    if (client->ca_file) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, client->ca_file);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (client->loopback) { /* a proxy cannot reach a forwarded port */
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    }
    return handle;
}

static void read_outcome(const HttpClient *client, CURL *handle, HttpReply *reply)
{
    curl_off_t retry_after_s = 0;
    const char *location = NULL;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after_s);
    curl_easy_getinfo(handle, CURLINFO_REDIRECT_URL, &location);
    reply->retry_after_s = (double)retry_after_s;
    g_autoptr(GUri) uri = location ? g_uri_parse(location, URL_PARTS, NULL) : NULL;
    if (uri) {
        g_autofree char *plain =
            g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY | G_URI_HIDE_FRAGMENT);
        reply->redirect_url = http_printable(client, plain);
    }
}

static char *describe_failure(CURLcode code, const char *detail)
{
    if (code == CURLE_WRITE_ERROR) {
        return g_strdup_printf("its answer is over the limit of %d MiB", HTTP_MOST_BODY_MIB);
    }
    return g_strconcat(
        *detail ? detail : curl_easy_strerror(code),
        code == CURLE_PEER_FAILED_VERIFICATION ? "; --ca-file names the certificates to trust" : "", NULL);
}

HttpReply http_post(HttpClient *client, const char *path, const char *form, long timeout_s)
{
    CURL *handle = g_async_queue_try_pop(client->idle);
    handle = handle ? handle : new_handle(client);
    HttpReply reply = {.body = g_string_new(NULL)};
    g_autofree char *url = g_strconcat(client->url, path, NULL);
    char detail[CURL_ERROR_SIZE] = "";
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, form);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, timeout_s);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, reply.body);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail);
    const CURLcode code = curl_easy_perform(handle);
    if (code == CURLE_OK) {
        read_outcome(client, handle, &reply);
    } else {
        reply.problem = describe_failure(code, detail);
        reply.transient = code == CURLE_COULDNT_CONNECT || code == CURLE_GOT_NOTHING ||
                          code == CURLE_SEND_ERROR || code == CURLE_RECV_ERROR ||
                          code == CURLE_PARTIAL_FILE || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM ||
                          code == CURLE_OPERATION_TIMEDOUT;
    }
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, NULL);
    g_async_queue_push(client->idle, handle);
    return reply;
}

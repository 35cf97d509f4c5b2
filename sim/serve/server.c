#include "sim/serve/server.h"
#include "sim/input/document/text_file.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

#include "sim/serve/answers.h"
#include "sim/serve/subprocess.h"
#include "sim/spec/embedded.h"

extern const EmbeddedFiles PLAYGROUND_FILES, CHART_FILES;

enum {
    BODY_MOST_BYTES = 4096,
    RUN_MOST_S = 10,
    IDLE_MOST_S = 30,
    CONNECTIONS_MOST = 64,
};

static const struct {
    const EmbeddedFiles *table;
    const char *url, *file, *type;
} PAGES[] = {
    {&PLAYGROUND_FILES, "/", "playground.html", "text/html; charset=utf-8"},
    {&PLAYGROUND_FILES, "/playground.js", "playground.js", "text/javascript; charset=utf-8"},
    {&PLAYGROUND_FILES, "/charts.js", "charts.js", "text/javascript; charset=utf-8"},
    {&PLAYGROUND_FILES, "/playground.css", "playground.css", "text/css; charset=utf-8"},
    {&CHART_FILES, "/dygraph.js", "dygraph.min.js", "text/javascript; charset=utf-8"},
    {&CHART_FILES, "/dygraph.css", "dygraph.css", "text/css; charset=utf-8"},
};

static const struct {
    const char *url;
    AnswerFunc answer;
} QUESTIONS[] = {{"/subjects", answer_subjects}, {"/run", answer_run}, {"/moment", answer_moment}};

typedef struct {
    const Options *options;
    unsigned port;
} Server;

typedef struct {
    AnswerFunc answer;
    const Options *options;
    const char *body;
} Question;

/* Anything that reads a user's file or runs a script happens here, in the child. */
static char *work_out(const void *context, GError **error)
{
    const Question *question = context;
    g_autoptr(json_t) request = json_loads(question->body, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(request)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "request: expected a JSON object");
        return NULL;
    }
    g_autoptr(json_t) answer = question->answer(question->options, request, error);
    return answer ? json_dumps(answer, JSON_COMPACT | JSON_REAL_PRECISION(12)) : NULL;
}

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                             const void *bytes, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
                            "frame-ancestors 'none'");
    const enum MHD_Result queued = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return reply(connection, status, "text/plain; charset=utf-8", why, strlen(why));
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Host stops a name that was pointed at this machine; Origin stops another site's page. */
static bool is_from_own_page(const Server *server, struct MHD_Connection *connection)
{
    const char *host = header(connection, "Host"), *origin = header(connection, "Origin");
    g_autofree char *port = server->port == 80 ? g_strdup("") : g_strdup_printf(":%u", server->port);
    g_autofree char *by_number = g_strconcat("127.0.0.1", port, NULL);
    g_autofree char *by_name = g_strconcat("localhost", port, NULL);
    g_autofree char *own_origin = g_strconcat("http://", host, NULL);
    return (g_strcmp0(host, by_number) == 0 || g_strcmp0(host, by_name) == 0) &&
           (!origin || g_str_equal(origin, own_origin));
}

static enum MHD_Result route(const Server *server, struct MHD_Connection *connection, const char *method,
                             const char *url, const char *body)
{
    for (size_t i = 0; g_str_equal(method, "GET") && i < G_N_ELEMENTS(PAGES); i++) {
        if (g_str_equal(url, PAGES[i].url)) {
            const EmbeddedFile *file = embedded_find(PAGES[i].table, PAGES[i].file);
            return reply(connection, MHD_HTTP_OK, PAGES[i].type, file->bytes, file->size);
        }
    }
    for (size_t i = 0; g_str_equal(method, "POST") && i < G_N_ELEMENTS(QUESTIONS); i++) {
        if (g_str_equal(url, QUESTIONS[i].url)) {
            const Question question = {QUESTIONS[i].answer, server->options, body};
            g_autoptr(GError) error = NULL;
            g_autofree char *text = subprocess_run(work_out, &question, RUN_MOST_S, &error);
            return text ? reply(connection, MHD_HTTP_OK, "application/json", text, strlen(text))
                        : refuse(connection, MHD_HTTP_BAD_REQUEST, error->message);
        }
    }
    return refuse(connection, MHD_HTTP_NOT_FOUND, "no such page");
}

/* Called once with the headers, then with each piece of the body, and last with none. */
static enum MHD_Result handle(void *server, struct MHD_Connection *connection, const char *url,
                              const char *method, G_GNUC_UNUSED const char *version, const char *piece,
                              size_t *piece_size, void **state)
{
    GString *body = *state;
    if (!body) {
        const char *length = header(connection, "Content-Length");
        if (!is_from_own_page(server, connection)) {
            return refuse(connection, MHD_HTTP_FORBIDDEN, "open the address that hpasim serve printed");
        }
        if (header(connection, "Transfer-Encoding")) {
            return refuse(connection, MHD_HTTP_LENGTH_REQUIRED, "a request must state its length");
        }
        if (length && !g_ascii_string_to_unsigned(length, 10, 0, BODY_MOST_BYTES, NULL, NULL)) {
            return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "the request is too large");
        }
        *state = g_string_new(NULL);
        return MHD_YES;
    }
    if (*piece_size > 0) {
        g_string_append_len(body, piece, (gssize)*piece_size);
        *piece_size = 0;
        return body->len <= BODY_MOST_BYTES ? MHD_YES : MHD_NO;
    }
    return route(server, connection, method, url, body->str);
}

static void forget(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                   G_GNUC_UNUSED enum MHD_RequestTerminationCode how)
{
    if (*state) {
        g_string_free(g_steal_pointer(state), TRUE);
    }
}

/* Mistakes in the files belong in the terminal, before there is a page. */
static bool check_files(const Options *options, GError **error)
{
    const InputOptions *inputs = &options->inputs;
    char **files = inputs->files;
    if (!files && (inputs->load || inputs->workload || inputs->duration || inputs->settings ||
                   inputs->kubernetes || inputs->feature_gates || options->seed != 1)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "serve: a lesson takes only --port and --engine, expected files for the other flags");
        return false;
    }
    const char *once = inputs->load && text_file_is_pipe(inputs->load) ? inputs->load : NULL;
    for (; files && *files; files++) {
        once = text_file_is_pipe(*files) ? *files : once;
    }
    if (once) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "serve: reads its files again for each run, so it cannot take %s, which is a pipe; save "
                    "the input to a file",
                    once);
        return false;
    }
    g_autofree char *text =
        subprocess_run(work_out, &(Question){answer_subjects, options, "{}"}, RUN_MOST_S, error);
    return text != NULL;
}

bool command_serve(const Options *options, G_GNUC_UNUSED Outcome *outcome, GError **error)
{
    if (CHART_FILES.count == 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "serve: this program was built without dygraphs; install it and build again");
        return false;
    }
    if (!check_files(options, error)) {
        return false;
    }
    Server server = {.options = options};
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(options->port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_NO_FLAG, options->port, NULL, NULL, handle, &server, MHD_OPTION_SOCK_ADDR, &address,
        MHD_OPTION_NOTIFY_COMPLETED, forget, NULL, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_MOST_S,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MOST, MHD_OPTION_END);
    if (!daemon) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "serve: cannot listen on port %u: %s; --port 0 takes a free one", options->port,
                    g_strerror(errno));
        return false;
    }
    server.port = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    if (printf("The playground is at http://127.0.0.1:%u/ (Ctrl-C stops it)\n", server.port) < 0 ||
        fflush(stdout) != 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "standard output: cannot write: %s",
                    g_strerror(errno));
    } else {
        while (MHD_run_wait(daemon, -1) == MHD_YES) {
        }
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "serve: cannot wait for requests: %s",
                    g_strerror(errno));
    }
    MHD_stop_daemon(daemon);
    return false;
}

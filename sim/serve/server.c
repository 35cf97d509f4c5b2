#include "sim/serve/server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

#include "sim/input/document/text_file.h"
#include "sim/output/formats/html.h"
#include "sim/output/page/page_script.h"
#include "sim/serve/answers.h"
#include "sim/serve/subprocess.h"

#define UPLOAD_URL "/file"
#define HTML_TYPE "text/html; charset=utf-8"

enum {
    BODY_MOST_BYTES = 65536,
    RUN_MOST_S = 10,
    MANY_RUNS_MOST_S = 60, /* for a lesson's page, or fixes */
    IDLE_MOST_S = 30,
    CONNECTIONS_MOST = 64,
};

static const struct {
    const char *url;
    AnswerFunc answer;
} QUESTIONS[] = {{"/run", answer_run}, {"/advice", answer_advice}, {"/moment", answer_moment}};

typedef struct {
    const Site *site;
    Uploads *uploads;
    unsigned port;
} Server;

typedef struct {
    const Site *site;
    AnswerFunc answer; /* NULL: only whether the inputs are good */
    const json_t *request;
    const Unpacked *dropped;
} Question;

typedef struct {
    const Site *site;
    const char *file;
} PageOrder;

/* Anything that reads a user's file or runs a script happens in one of these two, in a child process. */
static char *work_out(const void *context, GError **error)
{
    const Question *question = context;
    g_auto(Play) play = {0};
    if (!play_open(&play, question->site, question->request, question->dropped, error)) {
        return NULL;
    }
    g_autoptr(json_t) answer =
        question->answer ? question->answer(&play, question->request, error) : json_object();
    return answer ? page_script_json(answer) : NULL;
}

static char *make_page(const void *context, GError **error)
{
    const PageOrder *order = context;
    return site_page(order->site, order->file, error);
}

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                             const void *bytes, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(
        response, "Content-Security-Policy",
        "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; frame-ancestors 'none'");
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

/* A lesson that is being edited may be broken for a while, so its page keeps asking. */
static enum MHD_Result reply_broken(struct MHD_Connection *connection, const char *why)
{
    g_autoptr(GString) page = g_string_new(NULL);
    html_begin(page, "This page cannot be made", NULL);
    html_element(page, "h1", NULL, "This page cannot be made");
    html_element(page, "pre", NULL, why);
    g_string_append(page, "<p>It loads by itself once the file is mended.</p>\n</main>\n");
    page_script_append(page, "reload.js", json_object());
    html_end(page);
    return reply(connection, MHD_HTTP_BAD_REQUEST, HTML_TYPE, page->str, page->len);
}

static enum MHD_Result reply_page(const Server *server, struct MHD_Connection *connection, const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *page =
        subprocess_run(make_page, &(PageOrder){server->site, file}, MANY_RUNS_MOST_S, &error);
    if (!page) {
        return reply_broken(connection, error->message);
    }
    return *page ? reply(connection, MHD_HTTP_OK, HTML_TYPE, page, strlen(page))
                 : refuse(connection, MHD_HTTP_NOT_FOUND, "no such page");
}

static char *answer_question(const Server *server, AnswerFunc answer, const char *body, GError **error)
{
    g_autoptr(json_t) request = json_loads(body, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(request)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "request: expected a JSON object");
        return NULL;
    }
    g_auto(Unpacked) dropped = {0};
    return uploads_unpack(server->uploads, request, &dropped, error)
               ? subprocess_run(work_out, &(Question){server->site, answer, request, &dropped},
                                answer == answer_advice ? MANY_RUNS_MOST_S : RUN_MOST_S, error)
               : NULL;
}

static enum MHD_Result reply_upload(const Server *server, struct MHD_Connection *connection,
                                    const GString *body)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = g_bytes_new(body->str, body->len);
    const char *name = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "name");
    const char *id = uploads_add(server->uploads, name, content, &error);
    return id ? reply(connection, MHD_HTTP_OK, "text/plain; charset=utf-8", id, strlen(id))
              : refuse(connection, MHD_HTTP_BAD_REQUEST, error->message);
}

static enum MHD_Result route(const Server *server, struct MHD_Connection *connection, const char *method,
                             const char *url, const GString *body)
{
    if (g_str_equal(method, "GET") && *url == '/') {
        return reply_page(server, connection, url + 1);
    }
    if (g_str_equal(method, "POST") && g_str_equal(url, UPLOAD_URL)) {
        return reply_upload(server, connection, body);
    }
    for (size_t i = 0; g_str_equal(method, "POST") && i < G_N_ELEMENTS(QUESTIONS); i++) {
        if (g_str_equal(url, QUESTIONS[i].url)) {
            g_autoptr(GError) error = NULL;
            g_autofree char *text = answer_question(server, QUESTIONS[i].answer, body->str, &error);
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
    const bool is_upload = g_str_equal(url, UPLOAD_URL);
    const size_t most_bytes = is_upload ? (size_t)UPLOAD_MOST_MIB << 20 : BODY_MOST_BYTES;
    GString *body = *state;
    if (!body) {
        const char *length = header(connection, "Content-Length");
        if (!is_from_own_page(server, connection)) {
            return refuse(connection, MHD_HTTP_FORBIDDEN, "open the address that hpasim serve printed");
        }
        if (header(connection, "Transfer-Encoding")) {
            return refuse(connection, MHD_HTTP_LENGTH_REQUIRED, "a request must state its length");
        }
        if (length && !g_ascii_string_to_unsigned(length, 10, 0, most_bytes, NULL, NULL)) {
            return refuse(connection, MHD_HTTP_CONTENT_TOO_LARGE, "the request is too large");
        }
        *state = g_string_new(NULL);
        return MHD_YES;
    }
    if (*piece_size > 0) {
        g_string_append_len(body, piece, (gssize)*piece_size);
        *piece_size = 0;
        return body->len <= most_bytes ? MHD_YES : MHD_NO;
    }
    return route(server, connection, method, url, body);
}

static void forget(G_GNUC_UNUSED void *context, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                   G_GNUC_UNUSED enum MHD_RequestTerminationCode how)
{
    if (*state) {
        g_string_free(g_steal_pointer(state), TRUE);
    }
}

static bool check_no_pipe(const InputOptions *inputs, GError **error)
{
    const char *once = inputs->load && text_file_is_pipe(inputs->load) ? inputs->load : NULL;
    for (char **file = inputs->files; file && *file; file++) {
        once = text_file_is_pipe(*file) ? *file : once;
    }
    if (once) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "serve: reads its files again for each run, so it cannot take %s, which is a pipe; save "
                    "the input to a file",
                    once);
    }
    return !once;
}

/* Mistakes in the files belong in the terminal, before there is a page. */
static bool check_files(const Server *server, GError **error)
{
    const Site *site = server->site;
    const InputOptions *inputs = &site->options->inputs;
    if (!site->files && (inputs->load || inputs->workload || inputs->duration || inputs->settings ||
                         inputs->kubernetes || inputs->feature_gates || site->options->seed != LESSON_SEED)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "serve: a lesson takes only --port and --engine, expected files for the other flags");
        return false;
    }
    g_autofree char *page = subprocess_run(make_page, &(PageOrder){site, ""}, MANY_RUNS_MOST_S, error);
    g_autofree char *answer = page ? answer_question(server, NULL, "{}", error) : NULL;
    return answer != NULL;
}

bool command_serve(const Options *options, G_GNUC_UNUSED Outcome *outcome, GError **error)
{
    if (!check_no_pipe(&options->inputs, error)) {
        return false;
    }
    g_auto(Site) site = {0};
    site_open(&site, options);
    g_autoptr(Uploads) uploads = uploads_new();
    Server server = {.site = &site, .uploads = uploads};
    if (!check_files(&server, error)) {
        return false;
    }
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

/* Credentials, retries, warnings and TLS, against a mock that gives the answers of Prometheus's HTTP API. */
#include <arpa/inet.h>
#include <microhttpd.h>

#include "sim/input/live/collect.h"
#include "sim/input/live/http.h"
#include "sim/spec/error.h"
#include "test/live/loopback.h"
#include "test/support/scratch.h"

#define EMPTY_WITH(more) "{\"status\":\"success\",\"data\":{\"resultType\":\"vector\",\"result\":[]}" more "}"
#define SECRET "s3cret-t0ken"

typedef struct {
    unsigned status;
    const char *body, *header, *value;
} Answer;

static const Answer EMPTY = {.status = 200, .body = EMPTY_WITH("")};

typedef struct {
    Answer answers[4]; /* in turn; the last is repeated */
    struct MHD_Daemon *daemon;
    char *url;
    int requests;
    char *seen; /* the last request's path, Authorization and X-Scope-OrgID */
} Mock;

static void mock_clear(Mock *mock)
{
    MHD_stop_daemon(mock->daemon);
    g_free(mock->url);
    g_free(mock->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mock, mock_clear)

static enum MHD_Result respond(void *context, struct MHD_Connection *connection, const char *path,
                               G_GNUC_UNUSED const char *method, G_GNUC_UNUSED const char *version,
                               G_GNUC_UNUSED const char *data, size_t *size, void **state)
{
    Mock *mock = context;
    if (!*state || *size > 0) {
        *state = mock;
        *size = 0;
        return MHD_YES;
    }
    const char *authorization = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization");
    const char *tenant = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "X-Scope-OrgID");
    g_free(mock->seen);
    mock->seen = g_strjoin("|", path, authorization ? authorization : "", tenant ? tenant : "", NULL);
    const Answer *answer = &mock->answers[MIN(mock->requests, 3)];
    while (answer->status == 0) {
        answer--;
    }
    mock->requests++;
    const char *body = answer->body ? answer->body : mock->seen;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (answer->header) {
        MHD_add_response_header(response, answer->header, answer->value);
    }
    const enum MHD_Result result = MHD_queue_response(connection, answer->status, response);
    MHD_destroy_response(response);
    return result;
}

/* With TLS if `pem`, a key and its certificate, is not NULL. */
static void mock_start(Mock *mock, const char *pem)
{
    g_unsetenv(COLLECT_TOKEN_VARIABLE);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    mock->daemon = MHD_start_daemon(MHD_USE_INTERNAL_POLLING_THREAD | (pem ? MHD_USE_TLS : 0), 0, NULL, NULL,
                                    respond, mock, MHD_OPTION_SOCK_ADDR, &address,
                                    pem ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, pem,
                                    MHD_OPTION_HTTPS_MEM_CERT, pem, MHD_OPTION_END);
    cr_assert(mock->daemon);
    mock->url = g_strdup_printf("%s://127.0.0.1:%d", pem ? "https" : "http",
                                MHD_get_daemon_info(mock->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
}

static LiveSource *assert_opens(CollectOptions options)
{
    options.since_s = 3600;
    g_autoptr(GError) error = NULL;
    LiveSource *collector = live_source_open(&options, &error);
    cr_assert(collector, "%s", error->message);
    return collector;
}

static void assert_fails(CollectOptions options, ErrorCode code, const char *words)
{
    options.since_s = options.since_s ? options.since_s : 3600;
    g_autoptr(GError) error = NULL;
    cr_assert_null(live_source_open(&options, &error), "expected \"%s\"", words);
    assert_has(error->message, words);
    cr_assert_eq(error->code, (int)code, "%s", error->message);
    cr_assert_null(strstr(error->message, SECRET), "%s", error->message);
}

static char *with_password(const Mock *mock)
{
    return g_strconcat("http://me:" SECRET "@", mock->url + strlen("http://"), NULL);
}

Test(prometheus_mock, credentials_are_sent)
{
    g_auto(Mock) mock = {.answers = {EMPTY}};
    mock_start(&mock, NULL);
    g_autoptr(Scratch) scratch = scratch_new();
    g_setenv(COLLECT_TOKEN_VARIABLE, "other", TRUE);
    live_source_close(assert_opens((CollectOptions){.url = mock.url}));
    cr_assert_str_eq(mock.seen, "/api/v1/query|Bearer other|");

    g_autofree char *prefixed = g_strconcat(mock.url, "/prometheus/", NULL);
    live_source_close(
        assert_opens((CollectOptions){.url = prefixed,
                                      .token_file = scratch_write(scratch, "token", SECRET "\n"),
                                      .headers = (char *[]){"X-Scope-OrgID: shop", NULL}}));
    cr_assert_str_eq(mock.seen, "/prometheus/api/v1/query|Bearer " SECRET "|shop");

    g_autofree char *url = with_password(&mock);
    g_autoptr(LiveSource) collector = assert_opens((CollectOptions){.url = url});
    cr_assert_str_eq(mock.seen, "/api/v1/query|Basic bWU6czNjcmV0LXQwa2Vu|"); /* RFC 7617 */
    cr_assert_str_eq(live_source_url(collector), mock.url);
}

Test(prometheus_mock, credentials_that_the_server_repeats_are_hidden)
{
    g_auto(Mock) mock = {.answers = {{.status = 401}}};
    mock_start(&mock, NULL);
    g_setenv(COLLECT_TOKEN_VARIABLE, SECRET, TRUE);
    assert_fails((CollectOptions){.url = mock.url, .headers = (char *[]){"X-Scope-OrgID: shop", NULL}},
                 ERROR_SYSTEM, "HTTP 401: /api/v1/query|***|***; check the token");
    g_autofree char *url = with_password(&mock);
    assert_fails((CollectOptions){.url = url}, ERROR_SYSTEM, "query|***|");
    cr_assert_eq(mock.requests, 2);
}

Test(prometheus_mock, a_redirect_is_not_followed)
{
    g_auto(Mock) other = {.answers = {EMPTY}};
    mock_start(&other, NULL);
    g_autofree char *login = g_strconcat(other.url, "/login?state=" SECRET, NULL);
    g_auto(Mock) mock = {.answers = {{307, "", "Location", login}}};
    mock_start(&mock, NULL);
    assert_fails((CollectOptions){.url = mock.url}, ERROR_SYSTEM, "/login, which is not followed");
    cr_assert_eq(other.requests, 0);
}

Test(prometheus_mock, overload_is_retried_unless_the_wait_is_long)
{
    g_auto(Mock) mock = {
        .answers = {{.status = 429}, {.status = 502}, EMPTY, {429, "slow down", "Retry-After", "3600"}}};
    mock_start(&mock, NULL);
    live_source_close(assert_opens((CollectOptions){.url = mock.url}));
    cr_assert_eq(mock.requests, 3);
    assert_fails((CollectOptions){.url = mock.url}, ERROR_SYSTEM, "HTTP 429: slow down; it asks to wait 1h");
    cr_assert_eq(mock.requests, 4);
}

Test(prometheus_mock, what_is_no_result_is_named)
{
    g_autofree char *huge = g_strnfill((HTTP_MOST_BODY_MIB << 20) + 1, ' ');
    g_auto(Mock)
        mock = {.answers = {{.status = 200, .body = "<html>\x1b[2J\nSign in"},
                            {.status = 422, .body = "{\"status\":\"error\",\"error\":\"no org id\"}"},
                            {.status = 200, .body = huge}}};
    mock_start(&mock, NULL);
    const CollectOptions options = {.url = mock.url};
    assert_fails(options, ERROR_SYSTEM, "but no query result: <html> [2J Sign in; expected the URL");
    assert_fails(options, ERROR_SYSTEM, "HTTP 422: no org id");
    assert_fails(options, ERROR_SYSTEM, "over the limit of 8 MiB");
}

Test(prometheus_mock, warnings_are_named_once)
{
    const struct {
        const char *body, *note;
        bool partial;
    } cases[] = {
        {EMPTY_WITH(",\"warnings\":[\"store eu-2 is down\"]"), "store eu-2 is down", true},
        {EMPTY_WITH(",\"isPartial\":true"), "the answer is partial", true},
        {EMPTY_WITH(",\"warnings\":[\"PromQL info: no counter\",\"PromQL warning: no le\"]"), "no le", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Mock) mock = {.answers = {{.status = 200, .body = cases[i].body}}};
        mock_start(&mock, NULL);
        g_autoptr(LiveSource) collector = assert_opens((CollectOptions){.url = mock.url});
        g_autoptr(Collected) collected =
            live_source_fetch(collector, &(CollectTarget){.kind = "Deployment", .name = "shop"}, NULL);
        cr_assert_eq(collected->partial, cases[i].partial);
        cr_assert_eq(collected->notes->len, 1);
        assert_has((char *)collected->notes->pdata[0], cases[i].note);
    }
}

Test(prometheus_mock, a_certificate_must_be_trusted)
{
    if (!is_installed("openssl")) {
        cr_skip_test("openssl is not installed");
    }
    g_autoptr(Scratch) scratch = scratch_new();
    cr_assert(succeeds(
        start_in(scratch_path(scratch, "."),
                 "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock "
                 "-addext subjectAltName=IP:127.0.0.1 -keyout both.pem -out both.pem")));
    g_autofree char *pem = NULL;
    cr_assert(g_file_get_contents(scratch_path(scratch, "both.pem"), &pem, NULL, NULL));
    g_auto(Mock) mock = {.answers = {EMPTY}};
    mock_start(&mock, pem);
    assert_fails((CollectOptions){.url = mock.url}, ERROR_SYSTEM, "--ca-file");
    cr_assert_eq(mock.requests, 0);
    live_source_close(
        assert_opens((CollectOptions){.url = mock.url, .ca_file = scratch_path(scratch, "both.pem")}));
}

Test(prometheus_mock, an_unreachable_server_is_named_without_its_password)
{
    int port;
    G_GNUC_UNUSED g_autoptr(GSocket) closed = reserve_port(&port);
    g_autofree char *url = g_strdup_printf("http://me:" SECRET "@127.0.0.1:%d", port);
    g_autofree char *words = g_strdup_printf("no answer from Prometheus at http://127.0.0.1:%d: ", port);
    assert_fails((CollectOptions){.url = url}, ERROR_SYSTEM, words);
}

Test(prometheus_mock, bad_options_are_refused_before_any_request)
{
    g_auto(Mock) mock = {.answers = {EMPTY}};
    mock_start(&mock, NULL);
    g_autoptr(Scratch) scratch = scratch_new();
    const char *address = mock.url + strlen("http://"),
               *token = scratch_write(scratch, "token", "Bearer " SECRET);
    const char *around[][2] = {
        {"", ""}, {"ftp://", ""}, {"http://", "?key=" SECRET}, {"http://", "/" SECRET "@x"}};
    for (size_t i = 0; i < G_N_ELEMENTS(around); i++) {
        g_autofree char *url = g_strconcat(around[i][0], address, around[i][1], NULL);
        assert_fails((CollectOptions){.url = url}, ERROR_INPUT, "--prometheus: expected");
    }
    const struct {
        CollectOptions options;
        const char *words;
    } cases[] = {
        {{.headers = (char *[]){SECRET, NULL}}, "--header"},
        {{.headers = (char *[]){"A: " SECRET "\r\nB: c", NULL}}, "--header"},
        {{.headers = (char *[]){"authorization: " SECRET, NULL}, .token_file = token}, "give them once"},
        {{.token_file = token}, "the token alone"},
        {{.token_file = scratch_path(scratch, SECRET)}, "cannot read it"},
        {{.ca_file = scratch_path(scratch, "none.pem")}, "--ca-file"},
        {{.cluster_label = "prod"}, "NAME=VALUE"},
        {{.requests_query = "sum(orders_total{$pods})"}, "--requests-query"},
        {{.since_s = 60}, "--since"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        CollectOptions options = cases[i].options;
        options.url = mock.url;
        assert_fails(options, ERROR_INPUT, cases[i].words);
    }
    cr_assert_eq(mock.requests, 0);
}

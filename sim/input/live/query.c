#include "sim/input/live/query.h"

#include <math.h>
#include <string.h>

#include "sim/spec/error.h"
#include "sim/spec/format.h"

#define MOST_POINTS 11000    /* of a series in one answer: Prometheus's limit */
#define LEAST_SPLIT_STEPS 30 /* a shorter range that is too heavy is not worth splitting */
#define MOST_JSON_NODES 1000000
#define MOST_NOTES 20
#define QUERY_TIMEOUT_S 150L /* Prometheus itself gives up after 120 s */
#define CHECK_TIMEOUT_S 15L
#define ATTEMPTS 6
#define FIRST_BACKOFF_S 0.25
#define MOST_RETRY_AFTER_S 120

typedef struct {
    const char *path, *form;
    bool is_check;  /* the first contact */
    bool can_split; /* so that a query that is too heavy is no failure */
} Request;

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_t *parse_body(const HttpReply *reply)
{
    const GString *body = reply->body;
    const bool fits =
        !reply->problem && json_check_limits(body->str, body->len, MOST_JSON_NODES, (Origin){"", 0}, NULL);
    return fits ? json_loadb(body->str, body->len, 0, NULL) : NULL;
}

/* In the words of Prometheus, Thanos, Mimir and VictoriaMetrics. */
static bool is_too_heavy(const HttpReply *reply, const json_t *answer)
{
    return reply->status == 504 || g_str_equal(text_at(answer, "errorType"), "timeout") ||
           g_regex_match_simple("too many samples|exceeded|exceeds|cannot select more than",
                                reply->status == 429 ? "" : text_at(answer, "error"), 0, 0);
}

static bool may_pass(const HttpReply *reply, const Request *request)
{
    return reply->problem
               ? reply->transient && !request->is_check
               : (reply->status == 429 || reply->status >= 500) && reply->retry_after_s <= MOST_RETRY_AFTER_S;
}

static const char *hint_for(long status)
{
    if (status == 401 || status == 403) {
        return "; check the token (--token-file or " COLLECT_TOKEN_VARIABLE ") and any --header";
    }
    return status == 404 || status == 405 || status == 200
               ? "; expected the URL that comes before /api/v1/query, with any path prefix"
               : "";
}

static void fail(Queries *queries, const HttpReply *reply, const json_t *answer, int attempts)
{
    const char *url = http_client_url(queries->client);
    g_autoptr(GString) message = g_string_new(NULL);
    if (reply->problem) {
        g_string_printf(message, "no answer from Prometheus at %s: %s", url, reply->problem);
    } else if (reply->redirect_url) {
        g_string_printf(message,
                        "Prometheus at %s redirects to %s, which is not followed; give the final URL, or a "
                        "token if that is a login page",
                        url, reply->redirect_url);
    } else {
        const char *said = text_at(answer, "error");
        g_autofree char *text = http_printable(queries->client, *said ? said : reply->body->str);
        g_string_printf(message, "Prometheus at %s answered with HTTP %ld%s%s%s%s", url, reply->status,
                        reply->status == 200 ? " but no query result" : "", *text ? ": " : "", text,
                        hint_for(reply->status));
    }
    if (reply->retry_after_s > MOST_RETRY_AFTER_S) {
        g_string_append_printf(message, "; it asks to wait %s", format_duration(reply->retry_after_s).text);
    }
    if (attempts > 1) {
        g_string_append_printf(message, " (%d attempts)", attempts);
    }
    queries->bad_query = reply->status == 400 || reply->status == 422;
    g_set_error_literal(&queries->error, HPASIM_ERROR, ERROR_SYSTEM, message->str);
}

static void note_warning(Queries *queries, const char *warning)
{
    /* Prometheus begins so its remarks on a query, which do not mean that data is missing. */
    queries->partial |= !g_str_has_prefix(warning, "PromQL ");
    g_autofree char *text = http_printable(queries->client, warning);
    g_autofree char *note = g_strdup_printf("Prometheus warned: %s.", text);
    if (!g_str_has_prefix(warning, "PromQL info") && queries->notes->len < MOST_NOTES &&
        !g_ptr_array_find_with_equal_func(queries->notes, note, g_str_equal, NULL)) {
        g_ptr_array_add(queries->notes, g_steal_pointer(&note));
    }
}

static void note_warnings(Queries *queries, const json_t *answer)
{
    const json_t *warnings = json_object_get(answer, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        note_warning(queries, warning ? warning : "(no text)");
    }
    if (json_is_true(json_object_get(answer, "isPartial"))) { /* VictoriaMetrics */
        note_warning(queries, "the answer is partial");
    }
}

/* The answer's `result`. NULL without an error if the request should be split. */
static json_t *ask(Queries *queries, const Request *request)
{
    for (int attempt = 1; !queries->error; attempt++) {
        g_auto(HttpReply) reply = http_post(queries->client, request->path, request->form,
                                            request->is_check ? CHECK_TIMEOUT_S : QUERY_TIMEOUT_S);
        g_autoptr(json_t) answer = parse_body(&reply);
        json_t *result = json_object_get(json_object_get(answer, "data"), "result");
        if (reply.status == 200 && g_str_equal(text_at(answer, "status"), "success") &&
            json_is_array(result)) {
            note_warnings(queries, answer);
            return json_incref(result);
        }
        if (request->can_split && is_too_heavy(&reply, answer)) {
            break;
        }
        if (attempt < ATTEMPTS && may_pass(&reply, request)) {
            /* The jitter keeps threads that were refused together from coming back together. */
            const double backoff_s = ldexp(FIRST_BACKOFF_S, attempt - 1) * g_random_double_range(1, 1.5);
            g_usleep((gulong)(fmax(backoff_s, reply.retry_after_s) * G_USEC_PER_SEC));
        } else {
            fail(queries, &reply, answer, attempt);
        }
    }
    return NULL;
}

bool query_check_server(HttpClient *client, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Queries queries = {.client = client, .notes = notes};
    g_autoptr(json_t) result =
        ask(&queries, &(Request){.path = "/api/v1/query", .form = "query=vector%281%29", .is_check = true});
    if (!result) {
        g_propagate_error(error, queries.error);
    }
    return result != NULL;
}

json_t *query_instant(Queries *queries, const char *promql, int64_t at_unix_s)
{
    g_autofree char *escaped = g_uri_escape_string(promql, NULL, FALSE);
    g_autofree char *form = g_strdup_printf("time=%" G_GINT64_FORMAT "&query=%s", at_unix_s, escaped);
    return ask(queries, &(Request){.path = "/api/v1/query", .form = form});
}

const char *query_label(const json_t *series, const char *name)
{
    return text_at(json_object_get(series, "metric"), name);
}

static double value_of_point(const json_t *point)
{
    const char *text = json_string_value(json_array_get(point, 1));
    char *end = NULL;
    const double value = text ? g_ascii_strtod(text, &end) : NAN;
    return isfinite(value) && value >= 0 && end != text ? value : NAN;
}

double query_value(const json_t *series)
{
    return value_of_point(json_object_get(series, "value"));
}

typedef struct {
    const char *escaped;
    QueryRange range;
    QuerySink sink;
    void *context;
} RangeQuery;

/* A query front end may move the steps to multiples of the step, so a point goes to the nearest. */
static void read_series(const RangeQuery *query, const json_t *series, size_t first, size_t count)
{
    const json_t *points = json_object_get(series, "values");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const double after_s =
            json_number_value(json_array_get(point, 0)) - (double)query->range.first_unix_s;
        const double index = round(after_s / (double)query->range.step_s), value = value_of_point(point);
        if (index >= (double)first && index < (double)(first + count) && !isnan(value)) {
            query->sink(query->context, series, (size_t)index, value);
        }
    }
}

static void ask_part(Queries *queries, const RangeQuery *query, size_t first, size_t count)
{
    const int64_t step_s = query->range.step_s, start_s = query->range.first_unix_s + (int64_t)first * step_s;
    g_autofree char *form = g_strdup_printf(
        "start=%" G_GINT64_FORMAT "&end=%" G_GINT64_FORMAT "&step=%" G_GINT64_FORMAT "&query=%s", start_s,
        start_s + ((int64_t)count - 1) * step_s, step_s, query->escaped);
    const Request request = {
        .path = "/api/v1/query_range", .form = form, .can_split = count > LEAST_SPLIT_STEPS};
    g_autoptr(json_t) result = count <= MOST_POINTS ? ask(queries, &request) : NULL;
    for (size_t i = 0; i < json_array_size(result); i++) {
        read_series(query, json_array_get(result, i), first, count);
    }
    if (!result && !queries->error) {
        ask_part(queries, query, first, count / 2);
        ask_part(queries, query, first + count / 2, count - count / 2);
    }
}

void query_range(Queries *queries, const char *promql, QueryRange range, QuerySink sink, void *context)
{
    g_autofree char *escaped = g_uri_escape_string(promql, NULL, FALSE);
    ask_part(queries, &(RangeQuery){escaped, range, sink, context}, 0, range.count);
}

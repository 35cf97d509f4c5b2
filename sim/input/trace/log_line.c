#include "sim/input/trace/log_line.h"

#include <string.h>

#include "sim/input/trace/cell_date.h"
#include "sim/input/trace/json_trace.h"

enum {
    LONGEST_DATE_BYTES = 40
};

/* Those that mark the request's start come first. */
static const char *const TIME_KEYS[] = {"start_time",   "StartUTC",   "timestamp", "@timestamp", "time", "ts",
                                        "time_iso8601", "time_local", "msec",      "date",       NULL};
static const char *const STATUS_KEYS[] = {"status",
                                          "code",
                                          "status_code",
                                          "statusCode",
                                          "response_code",
                                          "http_status",
                                          "DownstreamStatus",
                                          "httpRequest.status",
                                          "res.statusCode",
                                          "response.status",
                                          "http.status_code",
                                          "http.response.status_code",
                                          NULL};
/* With a number under one of these, a line stands for many requests. */
static const char *const SUM_KEYS[] = {"count", "requests", "hits", "rps", "rate", "value", NULL};

static bool parse_date(const char *text, Timestamp *time)
{
    bool dated;
    TraceDates order = TRACE_DATES_UNSAID;
    return cell_time_parse(text, 1, time, &dated) ? dated
                                                  : cell_date_parse(text, &order, time) == CELL_DATE_READ;
}

static bool is_status(const json_t *value)
{
    const char *text = json_string_value(value);
    guint64 status = 0;
    if (text ? !g_ascii_string_to_unsigned(text, 10, 0, 599, &status, NULL) : !json_is_number(value)) {
        return false;
    }
    const double number = text ? (double)status : json_number_value(value);
    return number == 0 || (number >= 100 && number < 600); /* 0: there was no reply */
}

static bool is_one_request(const json_t *object)
{
    for (const char *const *key = SUM_KEYS; *key; key++) {
        if (json_is_number(json_object_get(object, *key))) {
            return false;
        }
    }
    const char *const *key = STATUS_KEYS;
    while (*key && !is_status(json_trace_at(object, *key))) {
        key++;
    }
    return *key;
}

static bool parse_json(const char *line, Timestamp *time)
{
    const char *brace = strchr(line, '{');
    g_autofree char *text = brace ? g_utf8_make_valid(brace, -1) : NULL;
    json_error_t end;
    g_autoptr(json_t) object =
        text ? json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &end)
             : NULL;
    if (!object || text[(size_t)end.position + strspn(text + end.position, " \t,]")] ||
        !is_one_request(object)) {
        return false;
    }
    for (const char *const *key = TIME_KEYS; *key; key++) {
        const json_t *value = json_object_get(object, *key);
        if (json_is_string(value) ? parse_date(json_string_value(value), time)
                                  : cell_time_from_unix(json_number_value(value), time)) {
            return true;
        }
    }
    return false;
}

static bool parse_text(const char *line, Timestamp *time)
{
    for (const char *open = strchr(line, '['); open; open = strchr(open + 1, '[')) {
        char date[LONGEST_DATE_BYTES + 1] = "";
        strncat(date, open + 1, LONGEST_DATE_BYTES);
        char *close = strchr(date, ']');
        if (!close) {
            continue;
        }
        *close = '\0';
        if (strchr(date, ':') && parse_date(date, time)) {
            const char *rest = open + strlen(date) + 2;
            const char *request = strstr(rest, " HTTP/");
            /* An error log has its level in brackets next, and may quote the request too. */
            rest += strspn(rest, " \t");
            return *rest == '"' || (request && *rest != '[');
        }
    }
    return false;
}

bool log_line_parse(const char *line, Timestamp *time)
{
    return parse_json(line, time) || parse_text(line, time);
}

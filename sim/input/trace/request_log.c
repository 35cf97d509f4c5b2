#include "sim/input/trace/request_log.h"

#include <string.h>

#include "sim/input/trace/log_line.h"
#include "sim/input/trace/request_counts.h"
#include "sim/spec/format.h"

enum {
    /* What a server may print as it starts. Past that, other lines may be requests in a form that we miss. */
    MOST_START_LINES = 50,
    LEAST_REQUESTS_PER_OTHER_LINE = 10,
};

/* User agents. Their requests grow with the pods, and not with the demand. */
static const char *const HEALTH_CHECKS[] = {"kube-probe/", "ELB-HealthChecker/", "GoogleHC/"};

typedef struct {
    RequestCounts counts;
    size_t health_checks, others;
    int first_other_line;
    bool zoneless;
} Log;

bool request_log_is(const char *head)
{
    g_auto(GStrv) lines = g_strsplit_set(head, "\r\n", 4 * MOST_START_LINES);
    for (GStrv line = lines; *line; line++) {
        Timestamp time;
        if (log_line_parse(*line, &time)) {
            return true;
        }
    }
    return g_str_has_prefix(head, "{\"attack\":"); /* vegeta's lines hold whole replies, and may be longer */
}

static bool is_health_check(const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HEALTH_CHECKS); i++) {
        if (strstr(line, HEALTH_CHECKS[i])) {
            return true;
        }
    }
    return false;
}

static bool read_line(Log *log, const TextLines *lines, const char *wanted, GError **error)
{
    const char *line = lines->text->str;
    if (lines->text->len > TEXT_LINES_LONGEST_BYTES) {
        origin_fail(error, lines->origin,
                    "the line is over the limit of 1 MiB; leave the bodies of replies out");
        return false;
    }
    if (!line[strspn(line, " \t[]")] || *line == '#' || (wanted && !strstr(line, wanted))) {
        return true;
    }
    Timestamp time;
    if (!log_line_parse(line, &time)) {
        log->first_other_line = log->others++ == 0 ? lines->origin.line : log->first_other_line;
        return true;
    }
    if (is_health_check(line)) {
        log->health_checks++;
        return true;
    }
    log->zoneless |= !time.has_zone;
    return request_counts_add(&log->counts, time.unix_s, 1, lines->origin, error);
}

static bool check_log(const Log *log, const TraceOptions *options, GError **error)
{
    const Origin origin = {g_intern_string(options->path), log->first_other_line};
    const size_t requests = log->counts.rows + log->health_checks;
    if (log->others > MIN(requests, MOST_START_LINES) &&
        log->others * LEAST_REQUESTS_PER_OTHER_LINE > requests) {
        origin_fail(
            error, origin,
            "this line and %zu more are not read as requests, and %zu are; expected a time and a request "
            "on each, or a text that only the requests have in %s",
            log->others - 1, requests, options->column_option);
    } else if (log->counts.rows == 0 && options->column) {
        origin_fail(error, (Origin){origin.file, 0}, "no request has \"%s\" in its line", options->column);
    } else if (log->counts.rows == 0) {
        origin_fail(error, (Origin){origin.file, 0}, "found no request other than health checks");
    } else {
        return true;
    }
    return false;
}

static void remark(const Log *log, GString *remarks)
{
    g_string_append(remarks, "; each line is a request");
    if (log->health_checks > 0) {
        g_string_append_printf(remarks, "; it leaves out %zu health check%s", log->health_checks,
                               plural(log->health_checks));
    }
    if (log->others > 0) {
        g_string_append_printf(remarks, "; it leaves out %zu other line%s, first line %d", log->others,
                               plural(log->others), log->first_other_line);
    }
    g_string_append(remarks, log->zoneless ? "; times are taken as UTC" : "");
}

bool request_log_read(TextLines *lines, const TraceOptions *options, SeriesSet *set, GError **error)
{
    Log log = {.counts = request_counts_new()};
    GError *failure = NULL;
    while (text_lines_next(lines, &failure) && read_line(&log, lines, options->column, &failure)) {
    }
    set->dated = true;
    remark(&log, set->remarks);
    const bool read =
        !failure && check_log(&log, options, &failure) &&
        request_counts_finish(&log.counts, options->column ? options->column : SERIES_UNLABELLED, options,
                              set, &failure);
    request_counts_clear(&log.counts);
    if (!read) {
        g_propagate_error(error, failure);
    }
    return read;
}

#include "sim/input/trace/column_name.h"

#include <string.h>

#include "sim/input/document/field.h"

typedef struct {
    const char *const *words;
    double seconds;
} Unit;

static const Unit UNITS[] = {
    {FIELD_WORDS("ms", "millis", "milliseconds"), 0.001},
    {FIELD_WORDS("s", "sec", "secs", "second", "seconds"), 1},
    {FIELD_WORDS("m", "min", "mins", "minute", "minutes"), 60},
    {FIELD_WORDS("h", "hr", "hour", "hours"), 3600},
    {FIELD_WORDS("d", "day", "days"), 86400},
};

static const char *const TIME_WORDS[] = {"t",     "ts",   "time",    "timestamp", "date", "datetime",
                                         "epoch", "unix", "elapsed", "utc",       NULL};
static const char *const RATE_WORDS[] = {"rps", "qps", "tps", "rate", "irate", "throughput", NULL};
static const char *const COUNT_WORDS[] = {"requests", "request",  "req",         "reqs",
                                          "count",    "hits",     "calls",       "queries",
                                          "messages", "increase", "invocations", NULL};
static const char *const FILLERS[] = {"per", "http", "total", "load", "rpm", NULL};
static const char *const OTHER_WORDS[] = {"error",  "errors", "failed", "failures", "latency",     "duration",
                                          "cpu",    "cores",  "memory", "replicas", "pods",        "p50",
                                          "p90",    "p95",    "p99",    "users",    "percent",     "bytes",
                                          "tokens", "index",  "id",     "response", "utilization", NULL};

/* Cuts what matches out of the name. */
static bool take(GString *name, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(regex, name->str, -1, 0, replacement, 0, NULL);
    const bool found = strcmp(rest, name->str) != 0;
    g_string_assign(name, rest);
    return found;
}

/* "RequestCount/min" gives request, count, per, min. */
static GStrv split_words(const char *name)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    for (const char *letter = name; *letter; letter++) {
        if (letter > name && g_ascii_isupper(*letter) && g_ascii_islower(letter[-1])) {
            g_string_append_c(spaced, ' ');
        }
        if (*letter == '/') {
            g_string_append(spaced, " per ");
        } else {
            g_string_append_c(spaced, g_ascii_isalnum(*letter) ? g_ascii_tolower(*letter) : ' ');
        }
    }
    take(spaced, "per(?=(sec|second|min|minute|hour)\\b)", " per ");
    take(spaced, "\\brate(?=\\d)", "rate "); /* a recording rule's rate5m */
    /* "requests_sec" can only be per second, whereas "requests_min" may be a minimum. */
    take(spaced,
         "\\b(req|reqs|requests?|count|hits|calls|queries|messages)\\K +(?=(s|sec|second|minute|hr|hour|day) "
         "*$)",
         " per ");
    return g_str_tokenize_and_fold(spaced->str, NULL, NULL);
}

double column_name_unit_s(const char *word)
{
    for (size_t i = 0; word && i < G_N_ELEMENTS(UNITS); i++) {
        if (g_strv_contains(UNITS[i].words, word)) {
            return UNITS[i].seconds;
        }
    }
    return 0;
}

static double take_factor(GString *name)
{
    if (take(name,
             "(?<![a-z0-9])(?<!per )((in[ _])?(thousands?|1,?000s|'?000s)|x "
             "?1,?000)(?![a-z0-9])|[(\\[]k[)\\]]|\\bk ?(?=rp[sm]|qps|req)",
             " ")) {
        return 1e3;
    }
    return take(name, "(?<![a-z0-9])(?<!per )(in[ _])?millions?(?![a-z0-9])", " ") ? 1e6 : 1;
}

/* The length of "5 min" or "1h30m" at the start of the text; else 0. */
static double span_s(const char *text)
{
    double sum_s = 0;
    while (g_ascii_isdigit(*text)) {
        char *end;
        const double number = g_ascii_strtod(text, &end);
        text = end + strspn(end, " _-");
        const size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz");
        g_autofree char *word = g_strndup(text, length);
        sum_s += number * column_name_unit_s(word);
        text += length;
    }
    return sum_s;
}

/* What each value is counted over, as in "increase(x[5m])" or "requests per 5 min"; else 0. */
static double window_s(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *pattern = strstr(lower, "increase(") ? "increase\\(.*?\\[(?=\\d+[a-z])"
                          : strchr(lower, '{') || strstr(lower, "rate(")
                              ? NULL
                              : "(?:(?<![a-z])(?:per|every)|(?:req[a-z]*|hits|calls|count) ?/)[ _-]*(?=\\d)";
    g_autoptr(GRegex) regex = pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(GMatchInfo) match = NULL;
    int end;
    return regex && g_regex_match(regex, lower, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &end)
               ? span_s(lower + end)
               : 0;
}

/* A single letter is a unit only after a number or a count: "shop-d" has none. */
static double hinted_unit_s(GStrv words, const ColumnName *column)
{
    const guint count = g_strv_length(words);
    if (count < 2 || column->says_unit || column->values == TRACE_COUNTER) {
        return 0;
    }
    const char *last = words[count - 1];
    const bool counts = column->values == TRACE_COUNT;
    if (g_ascii_isdigit(*last)) {
        return counts ? span_s(last) : 0; /* that of a rate is its window */
    }
    const double unit_s = counts || strlen(last) > 1 ? column_name_unit_s(last) : 0;
    return counts && g_ascii_isdigit(*words[count - 2]) ? unit_s * g_ascii_strtod(words[count - 2], NULL)
                                                        : unit_s;
}

static ColumnName read_words(const char *name)
{
    g_auto(GStrv) words = split_words(name);
    ColumnName column = {.is_time = words[0] != NULL, .rate_unit_s = 1, .is_load = true};
    bool rate = false, count = false;
    for (GStrv word = words; *word; word++) {
        const double unit = column_name_unit_s(*word);
        const double per_s = strcmp(*word, "per") == 0   ? column_name_unit_s(word[1])
                             : strcmp(*word, "rpm") == 0 ? 60
                                                         : 0;
        const bool says_rate = per_s > 0 || g_strv_contains(RATE_WORDS, *word);
        const bool says_count = g_strv_contains(COUNT_WORDS, *word);
        rate |= says_rate;
        count |= says_count;
        column.rate_unit_s = per_s > 0 ? per_s : column.rate_unit_s;
        column.says_unit |= per_s > 0 || g_strv_contains(FIELD_WORDS("rps", "qps", "tps"), *word);
        column.time_unit_s = column.time_unit_s > 0 ? column.time_unit_s : unit;
        column.is_time &= unit > 0 || g_strv_contains(TIME_WORDS, *word);
        column.is_load &= says_rate || says_count || unit > 0 || g_strv_contains(FILLERS, *word);
        column.is_other |= g_strv_contains(OTHER_WORDS, *word);
    }
    /* Prometheus' convention for a counter, unless a function has made differences of it. */
    const bool counter =
        g_strv_contains((const char *const *)words, "counter") ||
        g_strv_contains((const char *const *)words, "cumulative") ||
        ((strstr(name, "_total") || strstr(name, "_seconds_count")) && !strstr(name, "increase("));
    column.values = rate ? TRACE_RATE : counter ? TRACE_COUNTER : count ? TRACE_COUNT : TRACE_VALUES_UNSAID;
    /* A query that scales a rate, such as "rate(...) * 60", may be per anything. */
    if (rate && strchr(name, '*') && strchr(name, '*') > strrchr(name, ')')) {
        column.values = TRACE_VALUES_UNSAID;
    }
    column.is_load &= column.values != TRACE_VALUES_UNSAID;
    column.is_whole =
        column.values == TRACE_COUNT && !g_strv_contains((const char *const *)words, "increase");
    column.hinted_unit_s = strpbrk(name, "{[") ? 0 : hinted_unit_s(words, &column);
    return column;
}

ColumnName column_name_read(const char *name)
{
    g_autoptr(GString) rest = g_string_new(name);
    const double factor = take_factor(rest), over_s = window_s(rest->str);
    if (over_s > 0) {
        take(rest, "(per|every|/)[ _-]*[0-9.]+[ _-]*(?=[a-z])", " per ");
    }
    ColumnName column = read_words(rest->str);
    column.factor = factor;
    if (g_regex_match_simple("\\][) ]*[*/] *[0-9]", name, G_REGEX_RAW, 0)) {
        column.values = TRACE_VALUES_UNSAID; /* the query scales it */
        column.rate_unit_s = 1;
    } else if (over_s > 0) {
        column.values = TRACE_RATE;
        column.rate_unit_s = over_s;
        column.says_unit = true;
    }
    column.is_whole &= column.values == TRACE_COUNT;
    return column;
}

/* Each export is written from known rates, so what it must read as is arithmetic. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/trace_text.h"

#define MATRIX(series) "{'status':'success','data':{'resultType':'matrix','result':[" series "]}}"
#define SERIES(labels, a, b, c)                                                                              \
    "{'metric':{" labels "},'values':[[1709287200,'" a "'],[1709287260,'" b "'],[1709287320,'" c "']]}"
#define RESULT(label, values)                                                                                \
    "{'Id':'" label "','Label':'" label                                                                      \
    "','Timestamps':[1709287320,1709287260,1709287200],'Values':[" values "]}"

/* Single quotes stand for double ones. */
static Trace *try_read(const char *text, const char *column, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return trace_try_text(json, (TraceFlags){.column = column}, error);
}

static void expect_three_minutes(const char *text, const char *column)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = try_read(text, column, &error);
    cr_assert_not_null(trace, "%s\nin: %s", error->message, text);
    double rps[180];
    curve_rates(trace->curve, &(CurveContext){0}, 0, 180, rps);
    cr_expect(rps[59] == 50 && rps[60] == 120.5 && rps[179] == 20 && trace->length_s == 180 &&
                  trace->starts_at_unix_s == 1709287200,
              "misread: %s", text);
}

Test(json_trace, every_form_gives_the_same_three_minutes)
{
    static const char *const FILES[] = {
        MATRIX(SERIES("", "50", "120.5", "20")),
        "\xef\xbb\xbf\r\n " MATRIX(SERIES("'city':'Köln'", "50", "1.205e2", "20")) "\r\n",
        MATRIX(SERIES("'code':'200'", "40", "120.5", "15") "," SERIES("'code':'500'", "10", "NaN", "5")),
        MATRIX(SERIES("'code':'200'", "40", "120.5",
                      "15") ",{'metric':{'code':'500'},'values':[[1709287200,'10'],[1709287320,'5']]}"),
        MATRIX("{'metric':{'__name__':'hits_total'},'values':[[1709287200,'900'],[1709287260,'3900'],["
               "1709287320,'11130'],[1709287380,'1200']]}"),
        "{'MetricDataResults':[" RESULT("RequestCount", "1200,7230,3000") "]}",
        ("{'MetricDataResults':[{'Id':'a','StatusCode':'PartialData','Timestamps':['2024-03-01T10:02:00Z'],'"
         "Values':[1200]},"
         "{'Id':'a','Timestamps':['2024-03-01T11:01:00+01:00','2024-03-01T10:00:00Z'],'Values':[7230,3000]}]"
         "}"),
        ("{'Label':'RequestCount','Datapoints':[{'Timestamp':'2024-03-01T10:01:00Z','Sum':7230},"
         "{'Timestamp':'2024-03-01T10:02:00Z','Sum':1200},{'Timestamp':'2024-03-01T10:00:00Z','Sum':3000}]}"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        expect_three_minutes(FILES[i], NULL);
    }
}

Test(json_trace, a_column_picks_series)
{
    const char *two =
        MATRIX(SERIES("'code':'200'", "50", "120.5", "20") "," SERIES("'code':'500'", "1", "1", "1"));
    expect_three_minutes(two, "200");
    expect_three_minutes(two, "code=200");
    expect_three_minutes(two, "{code=\"200\"}");
    expect_three_minutes("{'MetricDataResults':[" RESULT("RequestCount", "1200,7230,3000") "," RESULT(
                             "TargetResponseTime", "2,2,2") "]}",
                         "RequestCount");
}

Test(json_trace, what_is_no_trace_is_named)
{
    static const char *const CASES[][2] = {
        {MATRIX(""), "matched no series"},
        {"{'status':'error','error':'bad step'}", "bad step"},
        {"{'status':'success','data':{'resultType':'vector'}}", "query_range"},
        {MATRIX(SERIES("", "1", "-2", "3")), "values[1]"},
        {MATRIX(SERIES("'le':'0.5'", "1", "2", "3")), "buckets"},
        {MATRIX(SERIES("'__name__':'a'", "1", "2", "3") "," SERIES("'__name__':'b'", "1", "2", "3")),
         "different metrics"},
        {MATRIX(SERIES("", "1", "2", "3")) MATRIX(""), "more follows"},
        {"{'MetricDataResults':[" RESULT("RequestCount", "1,1,1") "]}", "Average"},
        {"{'MetricDataResults':[" RESULT("RequestCount", "1,2") "]}", "3 Timestamps and 2 Values"},
        {"{'MetricDataResults':[" RESULT("TargetResponseTime", "1,2,3") "]}", "not a count"},
        {"{'MetricDataResults':[" RESULT("a", "1,2,3") "," RESULT("a", "1,2,3") "]}", "two values"},
        {"{'Datapoints':[{'Timestamp':'2024-03-01T10:01:00Z','Average':1}]}", "--statistics Sum"},
        {"{'type':'Metric','metric':'vus'}\n{'type':'Point'}", "csv=FILE"},
        {"{'a': [1, 2]}", "no trace"},
        {"{\n'status':", "load.csv:2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Trace) trace = try_read(CASES[i][0], NULL, &error);
        cr_assert_null(trace, "accepted: %s", CASES[i][0]);
        cr_expect_not_null(strstr(error->message, CASES[i][1]), "%s", error->message);
    }
}

Test(json_trace, a_series_without_labels_is_not_called_by_its_braces)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = try_read(MATRIX(SERIES("", "1", "2", "3")), NULL, &error);
    cr_expect_not_null(strstr(trace->reading, ": its one series is read as requests per second"));
}

Test(json_trace, nesting_has_a_limit_that_brackets_in_text_do_not_count_towards)
{
    g_autofree char *opened = g_strnfill(101, '['), *closed = g_strnfill(101, ']');
    g_autofree char *deep = g_strconcat("{\"a\":", opened, closed, "}", NULL);
    expect_trace_refused(deep, NO_FLAGS, "nested deeper than the limit of 100 levels");
    g_autofree char *quoted = g_strdup_printf(MATRIX(SERIES("'a':'\\'%s'", "50", "120.5", "20")), opened);
    expect_three_minutes(quoted, NULL);
}

/* 6,401 series that each lack 6,400 steps: 40.96 million zeros. */
Test(json_trace, too_many_absent_steps_are_refused_and_not_cut_short)
{
    g_autoptr(GString) series = g_string_new(NULL);
    for (int i = 0; i < 6401; i++) {
        g_string_append_printf(series, "%s{'metric':{'pod':'%d'},'values':[[1,'1'],[%d,'1'],[9999,'1']]}",
                               i ? "," : "", i, i + 2);
    }
    g_autofree char *text = g_strdup_printf(MATRIX("%s"), series->str);
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = try_read(text, NULL, &error);
    cr_assert_null(trace);
    cr_expect_not_null(strstr(error->message, "limit of 40 million"), "%s", error->message);
}

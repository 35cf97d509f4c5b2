/* Files with a row for each request. They are made up, in the layouts that the tools' manuals give, and what
 * they must read as is counted from their rows. */
#include <criterion/criterion.h>
#include <string.h>

#include "models/base/random.h"
#include "test/support/trace_text.h"

#define JMETER_HEADER "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,URL\n"
#define SAMPLE(second, label, url) "170928720" #second "000,9," label ",200,OK,t 1-1,text,true," url "\n"
#define TRANSACTION(second, samples)                                                                         \
    "170928720" #second "000,9,buy,200,\"Number of samples in transaction : " #samples                       \
    ", number of failing samples : 0\",t 1-1,,true,null\n"
#define ACCESS(second, path, agent)                                                                          \
    "192.0.2.1 - - [01/Mar/2024:10:00:0" #second " +0000] \"GET " path " HTTP/1.1\" 200 5 \"-\" \"" agent    \
    "\"\n"

enum {
    SECONDS = 200
};

/* A header, and a row in which UNIX stands for a Unix time and CLOCK for the minutes and seconds. */
static const char *const LAYOUTS[][2] = {
    {JMETER_HEADER, "UNIX250,9,home,200,OK,t 1-1,text,true,http://shop.invalid/"},
    {"", "UNIX250,9,home,500,\"No, sorry\",t 1-1,text,false,,900,120,9,9,http://shop.invalid/,9,0,1"},
    {"label;timeStamp;elapsed\n", "home;2024/03/01 10:CLOCK.250;9"},
    {"", "UNIX250000000,200,15000000,0,90,,,,7,GET,http://shop.invalid/,"},
    {"", "{\"attack\":\"\",\"code\":0,\"timestamp\":\"2024-03-01T11:CLOCK.250000123+01:00\",\"latency\":1}"},
    {"", "192.0.2.1 - - [01/Mar/2024:05:CLOCK -0500] \"GET /a?b={} HTTP/1.1\" 200 5 \"-\" \"A (b; c, d)\""},
    {"starting\n", "[pod/web-1/nginx] 2001:db8::1 - - [01/Mar/2024:10:CLOCK +0000] \"-\" 400 0"},
    {"", "[2024-03-01T10:CLOCK.250Z] \"POST /a HTTP/2\" 204 - 154 0"},
    {"", "haproxy[7]: 192.0.2.1:3 [01/Mar/2024:10:CLOCK.250] in web/a 1/0/3/6/9 200 \"GET / HTTP/1.1\""},
    {"", "{\"status\":\"200\",\"time_local\":\"01/Mar/2024:10:CLOCK +0000\"}"},
    {"{\"level\":\"info\",\"ts\":1,\"msg\":\"up\"}\n", "{\"ts\":UNIX.25,\"status\":200}"},
    {"", "{\"time\":UNIX250,\"res\":{\"statusCode\":200}}"},
    {"metric_name,timestamp,metric_value\n", "http_reqs,UNIX,1"},
};

Test(request_rows, rows_in_any_order_are_counted_by_the_second)
{
    Random random = random_stream(16);
    for (size_t i = 0; i < G_N_ELEMENTS(LAYOUTS); i++) {
        g_autoptr(GString) text = g_string_new(LAYOUTS[i][0]);
        int expected[SECONDS] = {0};
        for (int n = 0; n < 300; n++) {
            const int second = n == 7 ? 0 : (int)random_below(&random, SECONDS);
            expected[second]++;
            g_autofree char *unix_s = g_strdup_printf("%d", MARCH_FIRST_AT_TEN + second);
            g_autofree char *clock = g_strdup_printf("%02d:%02d", second / 60, second % 60);
            g_autoptr(GString) row = g_string_new(LAYOUTS[i][1]);
            g_string_replace(row, "UNIX", unix_s, 1);
            g_string_replace(row, "CLOCK", clock, 1);
            g_string_append_printf(text, "%s%s", row->str, i % 2 ? "\r\n" : "\n");
        }
        g_autoptr(Trace) trace = trace_from_text(text->str, NO_FLAGS);
        cr_expect_eq(trace->starts_at_unix_s, MARCH_FIRST_AT_TEN, "%s", LAYOUTS[i][1]);
        for (int second = 0; second < SECONDS; second++) {
            cr_assert_eq(rate_at(trace, second), expected[second], "%s at %d", LAYOUTS[i][1], second);
        }
    }
}

static void expect_counts(const char *text, TraceFlags flags, double first, double second, const char *words)
{
    g_autoptr(Trace) trace = trace_from_text(text, flags);
    cr_expect(rate_at(trace, 0) == first && rate_at(trace, 1) == second && strstr(trace->reading, words),
              "%s", trace->reading);
}

Test(request_rows, jmeter_counts_each_request_once)
{
    const char *text = JMETER_HEADER SAMPLE(0, "home", "http://a") SAMPLE(0, "home-0", "http://a")
        SAMPLE(0, "home-1", "http://b") SAMPLE(0, "script", "null") TRANSACTION(0, 2)
            JMETER_HEADER SAMPLE(1, "page-0", "http://a") SAMPLE(1, "home", "http://a");
    expect_counts(text, NO_FLAGS, 2, 2, "1 row of transactions; it leaves out 1 row without a URL");
    expect_counts(text, (TraceFlags){.column = "home"}, 1, 1, "\"home\"");
    expect_trace_refused(text, (TraceFlags){.column = "cart"}, "no sample has the label");
    expect_counts("timeStamp,elapsed,label,SampleCount\n1709287200000,9,a,40\n1709287201000,9,a,2\n",
                  NO_FLAGS, 40, 2, "42 requests");
}

Test(request_rows, parent_samples_stand_for_their_requests)
{
    expect_counts(JMETER_HEADER TRANSACTION(0, 3) TRANSACTION(1, 2), NO_FLAGS, 3, 2, "only transactions");
    expect_trace_refused(JMETER_HEADER TRANSACTION(0, 3) TRANSACTION(1, 2) SAMPLE(1, "a", "http://a"),
                         NO_FLAGS, "Generate parent sample");
}

Test(request_rows, a_log_says_what_it_leaves_out)
{
    const char *text = ACCESS(0, "/a", "curl") ACCESS(0, "/ok", "kube-probe/1.30")
        ACCESS(0, "/b",
               "curl") "[2024-03-01 10:00:00] [error] no file, request: \"GET /b HTTP/1.1\"\n" ACCESS(1, "/a",
                                                                                                      "curl");
    expect_counts(text, NO_FLAGS, 2, 1, "1 health check; it leaves out 1 other line, first line 4");
    expect_counts(text, (TraceFlags){.column = "GET /a"}, 1, 1, "2 requests");
    expect_trace_refused(text, (TraceFlags){.column = "/c"}, "no request has \"/c\"");
    expect_trace_refused(text, (TraceFlags){.values = "counter"}, "a row for each request");
}

Test(request_rows, what_could_be_miscounted_is_refused)
{
    expect_trace_refused(ACCESS(0, "/", "a") ACCESS(1, "/", "a") "GET /\nGET /\nGET /\n", NO_FLAGS,
                         "load.csv:3: this line and 2 more");
    expect_trace_refused(ACCESS(0, "/", "a") ACCESS(0, "/", "a"), NO_FLAGS, "less than two seconds");
    expect_trace_refused(
        "{\"ts\":1709287200,\"status\":200,\"count\":9}\n{\"ts\":1709287260,\"status\":200,\"count\":9}\n",
        NO_FLAGS, "no trace");
    expect_trace_refused(JMETER_HEADER "1.70929E+12,9,a,200,OK,t,text,true,u\n", NO_FLAGS, "rounded");
    expect_trace_refused("1.70929E+18,200,15,0,90,,,,0\n", NO_FLAGS, "rounded");
    expect_trace_refused("<?xml version=\"1.0\"?>\n<testResults/>\n", NO_FLAGS, "output_format=csv");
    g_autoptr(GString) minutes = g_string_new("timeStamp,elapsed,label\n");
    for (int row = 0; row < 100; row++) {
        g_string_append_printf(minutes, "2024-03-01 10:0%d,9,a\n", row % 3);
    }
    expect_trace_refused(minutes->str, NO_FLAGS, "whole minute");
}

Test(request_rows, only_a_gap_that_no_later_row_fills_is_asked_about)
{
    const char *apart = "{\"ts\":1709287200,\"status\":200}\n{\"ts\":1709359200,\"status\":200}\n";
    expect_trace_refused(apart, NO_FLAGS, "--load-gaps zero");
    expect_counts(apart, (TraceFlags){.gaps = "zero"}, 1, 0, "2 requests");
    g_autofree char *filled = g_strconcat(apart, "{\"ts\":1709323200,\"status\":200}\n", NULL);
    expect_counts(filled, NO_FLAGS, 1, 0, "3 requests");
}

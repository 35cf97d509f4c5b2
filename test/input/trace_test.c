/* Each file is written from known rates, so what it must read as is arithmetic. */
#include "sim/input/trace/trace.h"

#include <criterion/criterion.h>
#include <string.h>

#include "models/base/random.h"
#include "test/support/scratch.h"
#include "test/support/trace_text.h"

Test(trace, every_spelling_gives_the_same_three_minutes)
{
    static const char *const FILES[] = {
        "t,rps\n0,50\n60,1200.5\n120,20\n",
        "0,50\n60,1200.5\n120,20",
        "t,rps\r120,20\r0,50\r60,1200.5\r",
        "\xef\xbb\xbf\"t\", \"rps\"\r\n\r\n0, 50 \r\n,\r\n60,\"1,200.5\"\r\n120,2e1\r\n",
        "# exported\nFriday's load;;\n\nTime;RPS;\n0;50;\n60;1.200,5;\n120;20;\n",
        "Load, as of Friday\n\nt,rps\n0,50\n60,1200.5\n120,20\n",
        "sep=;\nt;rps\n0;50\n60;1\302\240200,5\n120;20\n",
        "t\trps\n0\t50\n60\t1200,5\n120\t20\n",
        "minute,requests\n0,3000\n1,72030\n2,1200\n",
        "t,requests per minute\n0,3000\n60,72030\n120,1200\n",
        "t;requests\n0;3.000\n60;72.030,0\n120;1200\n",
        "t,http_requests_total\n0,900\n60,3900\n120,75930\n180,1200\n",
        ",rps,cpu_cores,t\n0,50,1,0\n1,1200.5,9,60\n2,20,1,120\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Trace) trace = trace_from_text(FILES[i], NO_FLAGS);
        cr_expect(rate_at(trace, 59) == 50 && rate_at(trace, 60) == 1200.5 && rate_at(trace, 179) == 20 &&
                      rate_at(trace, 180) == 0 && trace->length_s == 180 && trace->step_s == 60 &&
                      !trace->dated,
                  "misread: %s", FILES[i]);
    }
}

Test(trace, every_kind_of_date_gives_the_same_start)
{
    static const char *const TIMES[][2] = {
        {"1709287200", "1709287260"},
        {"1709287200000", "1709287260000"},
        {"1709287200000000000", "1709287260000000000"},
        {"2024-03-01T10:00:00Z", "2024-03-01T10:01:00.000Z"},
        {"2024-03-01 10:00", "2024/03/01 10:01:00"},
        {"2024-03-01 9:00 -01:00", "2024-03-01 10:01:00 UTC"},
        {"2024-03-01T12:00:00+02:00", "2024-03-01T12:01:00+0200"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(TIMES); i++) {
        g_autofree char *text = g_strdup_printf("time,rps\n%s,1\n%s,2\n", TIMES[i][0], TIMES[i][1]);
        g_autoptr(Trace) trace = trace_from_text(text, NO_FLAGS);
        cr_expect(trace->dated && trace->starts_at_unix_s == MARCH_FIRST_AT_TEN && trace->length_s == 120,
                  "%s", text);
    }
}

Test(trace, utf_16_is_read)
{
    g_autoptr(Scratch) scratch = scratch_new();
    gsize length;
    g_autofree char *bytes =
        g_convert("t\trps\r\n0\t5\r\n60\t7\r\n", -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    const char *path = scratch_path(scratch, "excel.csv");
    cr_assert(g_file_set_contents(path, bytes, (gssize)length, NULL));
    g_autoptr(Trace) trace = trace_read(&TRACE_OPTIONS(path), NULL);
    cr_assert_not_null(trace);
    cr_expect_eq(rate_at(trace, 60), 7);
}

Test(trace, series_are_summed_unless_one_is_picked)
{
    const char *text = "\"Time\",\"web\",\"api\"\n0,50,\n60,1000,200.5\n120,null,20\n";
    g_autoptr(Trace) sum = trace_from_text(text, NO_FLAGS);
    cr_expect(rate_at(sum, 0) == 50 && rate_at(sum, 60) == 1200.5 && rate_at(sum, 120) == 20);
    cr_expect_not_null(
        strstr(sum->reading, "load.csv: the sum of its 2 series is read as requests per second"));
    cr_expect(strstr(sum->reading, "guess") && strstr(sum->reading, "2 missing values"));
    g_autoptr(Trace) web =
        trace_from_text(text, (TraceFlags){.column = "web", .values = "count", .scale = "6"});
    cr_expect_float_eq(rate_at(web, 60), 100, 1e-9);
    cr_expect_null(strstr(web->reading, "guess"));
}

Test(trace, from_skips_the_beginning)
{
    const char *text = "time,rps\n1709287200,1\n1709287260,2\n1709287320,3\n";
    for (const char *const *from = FIELD_WORDS("90", "2024-03-01 10:01:30"); *from; from++) {
        g_autoptr(Trace) trace = trace_from_text(text, (TraceFlags){.from = *from});
        cr_expect(rate_at(trace, -1) == 2 && rate_at(trace, 29) == 2 && rate_at(trace, 30) == 3);
        cr_expect(trace->length_s == 90 && trace->starts_at_unix_s == MARCH_FIRST_AT_TEN + 90);
    }
    expect_trace_refused(text, (TraceFlags){.from = "2024-03-01 10:03"}, "past the end");
}

Test(trace, gaps_in_counts_are_told_or_asked_about)
{
    const char *text = "t,requests\n0,10\n10,20\n20,30\n100,40\n";
    expect_trace_refused(text, NO_FLAGS, "gaps =");
    g_autoptr(Trace) zero = trace_from_text(text, (TraceFlags){.gaps = "zero"});
    cr_expect(rate_at(zero, 29) == 3 && rate_at(zero, 30) == 0 && rate_at(zero, 100) == 4);
    g_autoptr(Trace) held = trace_from_text(text, (TraceFlags){.gaps = "hold"});
    cr_expect_eq(rate_at(held, 99), 3);
    cr_expect_not_null(strstr(held->reading, "1 gap (1m10s)"), "%s", held->reading);
}

Test(trace, counts_at_jittered_times_keep_their_total)
{
    Random random = random_stream(3);
    g_autoptr(GString) text = g_string_new("t,count\n");
    double total = 0;
    for (int row = 0; row < 200; row++) {
        const uint32_t count = random_below(&random, 500);
        g_string_append_printf(text, "%.2f,%u\n", 10 * row + random_uniform(&random), count);
        total += count;
    }
    g_autoptr(Trace) trace = trace_from_text(text->str, NO_FLAGS);
    for (int second = 0; second < 2010; second++) {
        total -= rate_at(trace, second);
    }
    cr_expect_float_eq(total, 0, 1e-6);
}

Test(trace, what_could_be_misread_is_refused)
{
    expect_trace_refused("", NO_FLAGS, "no table");
    expect_trace_refused("t,rps\n0,5\n", NO_FLAGS, "fewer than two rows");
    expect_trace_refused("t,rps\n0,5\n60,-5\n", NO_FLAGS, "load.csv:3");
    expect_trace_refused("t,rps\n0,5\n\n60,lots\n120,5\n", NO_FLAGS, "load.csv:4: rps: found \"lots\"");
    expect_trace_refused("t,rps\n0,5\n60,inf\n", NO_FLAGS, "load.csv:3");
    expect_trace_refused("t,rps\n0,5\n60,1e12\n", NO_FLAGS, "over the limit");
    expect_trace_refused("t,rps\n0,5\n60,1,5\n", NO_FLAGS, "a comma");
    expect_trace_refused("t,rps\n0,5\n60\n", NO_FLAGS, "1 cell");
    expect_trace_refused("t,rps\n0,\"5\n60,1\n", NO_FLAGS, "load.csv:2: a quote is never closed");
    expect_trace_refused("t,rps\n0,5\n60,6\n60,7\n", NO_FLAGS, "load.csv:4: the same time as on line 3");
    expect_trace_refused("t;rps\n0;5\n60;1,204\n", NO_FLAGS, "thousands");
    expect_trace_refused("t;rps\n0;5\n1.200;1,5\n", NO_FLAGS, "thousands");
    expect_trace_refused("t,requests\nUTC,total\n0,5\n60,5\n", NO_FLAGS, "load.csv:2");
    expect_trace_refused("t;rps\n0;5.5\n60;1,5\n", NO_FLAGS, "decimal mark");
    expect_trace_refused("t,rps\n01/02/2024 10:00,5\n01/02/2024 10:01,5\n", NO_FLAGS, "year first");
    expect_trace_refused("t,rps\n202403011000,5\n202403011001,5\n", NO_FLAGS, "year first");
    expect_trace_refused("t,rps\n0,5\n1709287200,5\n", NO_FLAGS, "the same kind of time");
    expect_trace_refused("t,rps\n45352.4167,5\n45352.4174,5\n", NO_FLAGS, "hardly seconds");
    expect_trace_refused("t,web,latency\n0,5,1\n60,5,1\n", NO_FLAGS, "\"latency\" does not belong");
    expect_trace_refused("t,web,api,Total\n0,5,1,6\n60,5,1,6\n", NO_FLAGS, "\"Total\" does not belong");
    expect_trace_refused("t,web_rps,api_count\n0,5,1\n60,5,1\n", NO_FLAGS, "different units");
    expect_trace_refused("t,requests_total\n0,5\n60,3\n120,9\n180,2\n", NO_FLAGS, "falls 2 times");
    expect_trace_refused("{\"status\":\"success\",\"data\":{}}", NO_FLAGS, "resultType");
}

Test(trace, windows_and_factors_in_names_are_applied)
{
    static const char *const COLUMNS[][2] = {
        {"sum(increase(http_requests_total[5m]))", "30000"},
        {"increase(x_total[1h30m])", "540000"},
        {"increase(x_total[5m]) / 300", "100"},
        {"rate(x_total[5m])", "100"},
        {"requests per 5 min", "30000"},
        {"req/10s", "1000"},
        {"requests (thousands)", "6"},
        {"krps", "0.1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++) {
        g_autofree char *text =
            g_strdup_printf("t,%s\n0,%s\n60,%s\n", COLUMNS[i][0], COLUMNS[i][1], COLUMNS[i][1]);
        g_autoptr(Trace) trace = trace_from_text(text, NO_FLAGS);
        cr_expect(fabs(rate_at(trace, 0) - 100) < 1e-9, "%s", text);
    }
}

Test(trace, doubtful_points_and_stray_times_are_refused)
{
    expect_trace_refused("Zeit;Anfragen pro Minute\n0;6.000\n60;6.000\n", NO_FLAGS, "thousands");
    expect_trace_refused(
        "t,rps\n2024-03-01 10:00,1\n2023-03-01 10:01,1\n2024-03-01 10:02,1\n2024-03-01 10:03,1\n", NO_FLAGS,
        "load.csv:3: this time");
}

Test(trace, a_constant_is_not_taken_for_a_running_total)
{
    g_autoptr(Trace) flat = trace_from_text("hour,requests\n0,9\n1,9\n2,9\n3,9\n4,9\n5,9\n", NO_FLAGS);
    g_autoptr(Trace) rising = trace_from_text("hour,requests\n0,1\n1,2\n2,3\n3,4\n4,5\n5,6\n", NO_FLAGS);
    cr_expect(!strstr(flat->reading, "never falls") && strstr(rising->reading, "never falls"));
}

Test(trace, endless_input_is_refused_at_its_first_mistake)
{
    expect_trace_refused("t,rps\n1,1\n1,1\n2,lots\n", NO_FLAGS, "load.csv:3: the same time as on line 2");
    g_autofree char *blank = g_strnfill(5 << 20, '\n'), *late = g_strconcat(blank, "t,rps\n0,1\n1,1\n", NULL);
    expect_trace_refused(late, NO_FLAGS, "found no table");
}

Test(trace, ordinary_headers_give_the_same_rate)
{
    static const char *const FILES[] = {
        "t,requests_sec\n0,100\n60,100\n",
        "t,Requests (minute)\n0,6000\n10,6000\n",
        "t,requestsperminute\n0,6000\n10,6000\n",
        "t,requests_5m\n0,30000\n300,30000\n",
        "t,job:http_requests:rate5m\n0,100\n60,100\n",
        "t,http_server_requests_seconds_count\n0,500\n60,6500\n",
        "minute_of_day,requests\n0,6000\n1,6000\n2,6000\n",
        ",ds,requests\n0,2024-03-01 10:00,6000\n1,2024-03-01 10:01,6000\n",
        "t,rps,errors (4xx;5xx)\n0,100,50\n60,100,50\n",
        "t\trps\terrors; all\n# none\n0\t100\t5,5\n60\t100\t5\n",
        "t;rps;errors, all\n0;100;5,5\n60;100;5\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Trace) trace = trace_from_text(FILES[i], NO_FLAGS);
        cr_expect_eq(rate_at(trace, 0), 100, "%s", FILES[i]);
    }
}

Test(trace, a_doubtful_unit_or_column_is_refused_with_what_settles_it)
{
    static const char *const FILES[] = {
        "t,requests\n0,100\n60,100.37\n",
        "t,requests_min\n0,100\n10,100\n",
        "t,requests_5m\n0,100\n60,100\n",
        "t,Anfragen pro Minute\n0,100\n60,100\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        expect_trace_refused(FILES[i], NO_FLAGS, "--load-values");
        g_autoptr(Trace) trace = trace_from_text(FILES[i], (TraceFlags){.values = "rate"});
        cr_expect_eq(rate_at(trace, 0), 100, "%s", FILES[i]);
    }
    expect_trace_refused(",rps\n0,5\n1,5\n2,5\n", NO_FLAGS, "only numbers the rows");
    expect_trace_refused("n,t,web\n1,0,5\n2,60,5\n3,120,5\n", NO_FLAGS, "\"n\" only numbers the rows");
    expect_trace_refused("t,latency\n0,5\n60,5\n", NO_FLAGS, "--load-column");
}

/* The CSV of other tools. Each file is written from known rates, so what it must read as is arithmetic. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/trace_text.h"

#define DAY_S 86400
#define LOCUST "Timestamp,Type,Name,Requests/s,Failures/s,Total Request Count\n"
#define INFLUX ",result,table,_start,_time,_value,_field,_measurement"
#define K6 "metric_name,timestamp,metric_value\n"

Test(trace_csv, every_export_gives_the_same_two_minutes)
{
    static const char *const FILES[] = {
        "Time,shop\n0,50 req/s\n60,1.50K req/s\n",
        "Time,requests\n0,3K c/m\n60,0.09 Mil c/m\n",
        "Time;rps\n0;50\n60;1,5 K\n",
        "sep=;\nSeries;Time;Value\nweb_rps;60;1,499.5\nweb_rps;0;40\napi_rps;0;10\napi_rps;60;0.5\n",
        "time,series,value\n0,web,50 ops/s\n60,web,1.5K ops/s\n",
        LOCUST "0,GET,/,0,0,0\n0,,Aggregated,0,0,0\n60,,Aggregated,1,0,2990\n60,,Aggregated,1,0,3000\n"
               "120,GET,/,1,0,93000\n120,,Aggregated,1,0,93000\n",
        "#default,sum\n" INFLUX "\n,,0,9,0,2400,value,http_reqs\n,,0,9,60,60000,value,http_reqs\n\n" INFLUX
        ",pod\n,,1,9,0,600,value,http_reqs,b\n,,1,9,60,30000,value,http_reqs,b\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Trace) trace = trace_from_text(FILES[i], NO_FLAGS);
        cr_expect(rate_at(trace, 0) == 50 && rate_at(trace, 60) == 1500, "misread: %s", FILES[i]);
        cr_expect(strstr(trace->reading, "a step of 1m, and 93,000 requests in 2m") &&
                      !strstr(trace->reading, "guess"),
                  "%s", trace->reading);
    }
}

Test(trace_csv, k6_rows_are_summed_by_the_second_in_any_order)
{
    g_autoptr(Trace) trace =
        trace_from_text(K6 "http_reqs,1709287203,1\nvus,1709287201,9\nhttp_reqs,1709287200,1\n"
                           "dropped_iterations,1709287201,1\nhttp_reqs,1709287203,1\n",
                        NO_FLAGS);
    cr_expect(rate_at(trace, 0) == 1 && rate_at(trace, 1) == 0 && rate_at(trace, 3) == 2);
    cr_expect(trace->length_s == 4 && strstr(trace->reading, "dropped"));
}

Test(trace_csv, dates_with_the_year_last_are_read_where_the_order_is_plain)
{
    static const struct {
        const char *text, *dates;
        double step_s;
    } FILES[] = {
        {"time,rps\n01.03.2024 10:00,1\n01.03.24 10:01,2\n", NULL, 60},
        {"time,rps\n01/03/2024 10:00,1\n13/03/2024 10:00,2\n", NULL, 12 * DAY_S},
        {"3/1/2024 10:00 AM,1\n3/13/2024 12:00:00 AM,2\n", NULL, 12 * DAY_S - 36000},
        {"time,rps\n1-Mar-2024 10:00,1\n\"March 1, 2024 1:00 pm\",2\n", NULL, 10800},
        {"Date,Time,rps\n2024-03-01,10:00,1\n2024-03-01,10:01,2\n", NULL, 60},
        {"time,rps\n3/1/24 10:00,1\n3/1/24 10:01,2\n", "month-first", 60},
        {"time,rps\n1/3/2024 10:00,1\n1/3/2024 10:01,2\n", "day-first", 60},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(Trace) trace = trace_from_text(FILES[i].text, (TraceFlags){.dates = FILES[i].dates});
        cr_expect(trace->starts_at_unix_s == MARCH_FIRST_AT_TEN && trace->step_s == FILES[i].step_s,
                  "misread: %s", FILES[i].text);
    }
}

Test(trace_csv, flags_pick_and_reshape_a_series)
{
    const char *text = "Series,Time,Value\nweb,0,60\nweb,60,120\nlatency,0,9\nlatency,60,9\n";
    expect_trace_refused(text, NO_FLAGS, "--load-column");
    expect_trace_refused(text, (TraceFlags){.column = "wbe"}, "web");
    expect_trace_refused(text, (TraceFlags){.values = "sum"}, "--load-values");
    g_autoptr(Trace) trace =
        trace_from_text(text, (TraceFlags){.column = "web", .values = "count", .scale = "3", .from = "1m"});
    cr_expect(rate_at(trace, 0) == 6 && trace->length_s == 60);
}

Test(trace_csv, what_could_be_misread_is_refused)
{
    expect_trace_refused("t,rps\n01/02/2024 10:00,5\n01/02/2024 10:01,5\n", NO_FLAGS, "--load-dates");
    expect_trace_refused("t,rps\n24/03/01 10:00,5\n24/03/02 10:00,5\n", NO_FLAGS, "--load-dates");
    expect_trace_refused("t,rps\n13/02/2024 10:00,5\n02/14/2024 10:01,5\n", NO_FLAGS, "load.csv:3");
    expect_trace_refused("t,shop\n0,5 ms\n60,6 ms\n", NO_FLAGS, "load.csv:2");
    expect_trace_refused("t,shop\n0,5 MB/s\n60,6 MB/s\n", NO_FLAGS, "load.csv:2");
    expect_trace_refused("t,shop\n0,5 req/s\n60,6 req/m\n", NO_FLAGS, "the same unit");
    expect_trace_refused("Type,Name,Requests/s,Failures/s\n,Aggregated,5,0\n", NO_FLAGS,
                         "_stats_history.csv");
    expect_trace_refused(K6 "vus,1709287200,1\n", NO_FLAGS, "http_reqs");
    expect_trace_refused(INFLUX "\n,,0,9,0,1,value,reqs\n,,0,9,60,1,value,reqs\n", NO_FLAGS,
                         "every value is 1");
    expect_trace_refused(INFLUX "\n,,0,9,0,5,value,reqs\n,,1,9,0,7,value,vus\n", NO_FLAGS, "--load-column");
}

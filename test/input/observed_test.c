/* Expected values are worked out by hand from the rows of each test. */
#include <criterion/criterion.h>
#include <math.h>
#include <sys/stat.h>

#include "sim/input/measured/observed_files.h"
#include "test/support/program.h"

/* Takes pairs of what precedes the path in --observed, and the file's text. */
static Observed *read_files(const char *const *pairs, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GPtrArray) sources = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    for (size_t i = 0; pairs[i]; i += 2) {
        g_autofree char *name = g_strdup_printf("file%zu", i);
        g_ptr_array_add(sources, g_strconcat(pairs[i], scratch_write(scratch, name, pairs[i + 1]), NULL));
    }
    return observed_read((char **)sources->pdata, &(TraceFlags){0}, NULL, error);
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PROMETHEUS(series)                                                                                   \
    "{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[" series "]}}"
#define CPU_OF(pod, values)                                                                                  \
    "{\"metric\":{\"__name__\":\"cpu_seconds_total\",\"pod\":\"" pod "\"},\"values\":" values "}"

static void holds(const Observed *observed, ObservedKind kind, const double expected[4])
{
    cr_assert_eq(observed->count, 4);
    for (size_t row = 0; row < 4; row++) {
        const double found = observed->series[kind][row];
        cr_assert(isnan(expected[row]) ? isnan(found) : fabs(found - expected[row]) < 1e-9,
                  "%s[%zu] is %g, expected %g", observed_name(kind), row, found, expected[row]);
    }
}

static void refused(const char *const *pairs, const char *saying)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(read_files(pairs, &error));
    assert_says(error->message, saying);
}

Test(observed, a_table_keeps_its_gaps_however_it_is_saved)
{
    const char *const tables[] = {
        "t,rps,cpu_cores,replicas\n0,4,,1\n10,8,0.5,1\n20,,0.25,2\n30,6,1.5,3\n",
        "Shop\r\n\r\nT;Replicas;CPU cores;RPS\r\n30;3;1,5;6\r\n20;2;0,25;\r\n10;1;0,5;8\r\n0;1;;4\r\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Observed) observed = read_files(FILES("", tables[i]), &error);
        cr_assert(observed, "%s", error->message);
        holds(observed, OBSERVED_RPS, (double[]){4, 8, NAN, 6});
        holds(observed, OBSERVED_CPU_CORES, (double[]){NAN, 0.5, 0.25, 1.5});
        holds(observed, OBSERVED_REPLICAS, (double[]){1, 1, 2, 3});
        cr_assert_null(observed->series[OBSERVED_P95_S]);
    }
}

Test(observed, exports_are_aligned_by_their_times)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Observed) observed = read_files(
        FILES("rps=",
              "time,requests\n1700000000,10\n1700000010,20\n1700000020,30\n1700000030,40\n1700000040,50\n",
              "cpu_cores=",
              PROMETHEUS(
                  CPU_OF("a", "[[1700000011,\"100\"],[1700000021,\"105\"],[1700000031,\"2\"]]") "," CPU_OF(
                      "b", "[[1700000021,\"0\"],[1700000031,\"10\"],[1700000041,\"30\"]]")),
              "replicas=", "Time,shop\n2023-11-14 22:13:30,2\n2023-11-14 22:13:50,5\n"),
        &error);
    cr_assert(observed, "%s", error->message);
    cr_assert_eq(observed->starts_at_unix_s, 1700000010);
    holds(observed, OBSERVED_RPS, (double[]){2, 3, 4, 5});
    holds(observed, OBSERVED_CPU_CORES, (double[]){NAN, 0.5, 1.2, 2});
    holds(observed, OBSERVED_REPLICAS, (double[]){2, 2, 5, 5});
}

Test(observed, what_cannot_be_aligned_or_told_is_refused)
{
    const char *const table = "t,rps,cpu_cores\n0,1,1\n10,1,1\n20,1,1\n";
    refused(FILES("", table), "replicas is missing");
    refused(FILES("", table, "rps=", table), "given twice");
    refused(FILES("", table, "replica=", table), "did you mean \"replicas\"");
    refused(FILES("", table, "replicas=", "t,a,b\n0,1,1\n10,1,1\n"), "found 2 series");
    refused(FILES("", table, "replicas=", "t,a\n3600,1\n3610,1\n"), "time zone");
    refused(FILES("", table, "replicas=", "t,a\n1700000000,1\n1700000010,1\n"), "cannot be aligned");
}

Test(observed, other_units_are_refused_in_cells_and_in_names)
{
    const char *const table = "t,rps,cpu_cores,replicas\n0,1,1,1\n10,1,1,1\n";
    refused(FILES("", table, "p95_s=", "t,shop\n0,120 ms\n10,90 ms\n"), "expected seconds as a bare number");
    refused(FILES("", table, "ready=", "t,shop\n0,2 req/s\n10,2 req/s\n"), "expected pods as a bare number");
    refused(FILES("", table, "p95_s=", "t,latency (ms)\n0,120\n10,90\n"), "expected p95_s in seconds");
    refused(FILES("", table, "memory_bytes=", "t,used_MiB\n0,120\n10,90\n"),
            "expected memory_bytes in bytes");
    g_autoptr(Observed) observed = read_files(FILES("", table, "p95_s=", "t,ms-orders\n0,0.5\n10,1\n"), NULL);
    cr_assert(observed && observed->series[OBSERVED_P95_S][0] == 0.5);
}

Test(observed, a_table_cannot_come_from_a_pipe)
{
    g_autoptr(Scratch) scratch = scratch_new();
    char *sources[] = {(char *)scratch_path(scratch, "pipe"), NULL};
    cr_assert_eq(mkfifo(sources[0], 0600), 0);
    g_autoptr(GError) error = NULL;
    cr_assert_null(observed_read(sources, &(TraceFlags){0}, NULL, &error));
    assert_says(error->message, "save it to a file first");
}

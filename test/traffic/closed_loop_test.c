/* A closed loop: users who wait for each answer. The expected values are arithmetic done on paper. */
#include "test/traffic/checks.h"

static ServerModel users_model(const Curve *users, double cpu_s, double think_s)
{
    ServerModel model = bench_exact_model(users, cpu_s);
    model.has_users = true;
    model.think = bench_fixed(think_s);
    return model;
}

/* Each waits for all the others, so the rate stays at the capacity. A round trip takes 0.1 ms. */
ON_BOTH_ENGINES(users_who_do_not_think_fill_the_pod_and_no_more)
{
    const CurvePiece pieces[] = {{0, 5, 0}, {20, 50, 0}, {40, 2, 0}, {60, 0, 0}};
    g_autoptr(Curve) users = curve_pieces(pieces, G_N_ELEMENTS(pieces));
    const ServerModel model = users_model(users, 0.01, 0);
    g_autoptr(Traffic) traffic = bench_traffic(engine, &model, 1, 1);
    for (size_t i = 0; i < 3; i++) {
        bench_quantile_at(traffic, 0.5, pieces[i].from_s + 5);
        WITHIN(completed_in(traffic, 0, pieces[i].from_s + 5, pieces[i].from_s + 15), 1000, 1);
        WITHIN(bench_quantile_at(traffic, 0.5, pieces[i].from_s + 15), 0.01 * pieces[i].rps, 2e-4);
    }
    EXACTLY(completed_in(traffic, 0, 61, 70), 0);
}

/* A round is 1 s of thinking and then nothing without a pod, or two tries of 0.5 s with one that is too slow.
 * The late answers bring nobody back a second time. */
ON_BOTH_ENGINES(users_come_back_once_after_a_failure)
{
    g_autoptr(Curve) users = curve_constant(10);
    ServerModel model = users_model(users, 0.001, 1);
    model.wait_per_request = bench_fixed(3);
    model.timeout_s = 0.5;
    model.serves_abandoned = true;
    model.retries = 1;
    for (int pods = 0; pods <= 1; pods++) {
        g_autoptr(Traffic) traffic = bench_traffic(engine, &model, pods, 1);
        EXACTLY(bench_totals_at(traffic, 60).failed, pods ? 300 : 600);
    }
}

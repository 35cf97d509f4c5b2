/* Expected values follow KEDA v2.20's executor, fallback and Kafka scaler, and the calendar. */
#include <criterion/criterion.h>
#include <math.h>

#include "models/autoscalers/cron.h"
#include "models/autoscalers/keda.h"

static int32_t poll_once(KedaRules rules, int32_t replicas, bool active, bool error)
{
    return keda_poll(&(KedaState){0}, &rules, &(KedaPoll){0, replicas, active, error}).replicas;
}

Test(keda, each_case_of_a_poll)
{
    const KedaRules idle = {.min_replicas = 3, .has_idle = true};
    cr_expect_eq(poll_once(keda_default_rules(), 0, true, false), 1);
    cr_expect_eq(poll_once(idle, 1, true, false), 3);
    cr_expect_eq(poll_once(keda_default_rules(), 7, true, true), 7);
    cr_expect_eq(poll_once(keda_default_rules(), 7, false, true), 7);
    cr_expect_eq(poll_once((KedaRules){.fallback.enabled = true}, 7, false, true), 0);
    cr_expect_eq(poll_once(keda_default_rules(), 7, false, false), 0);
    cr_expect_eq(poll_once(idle, 7, false, false), 0);
    cr_expect_eq(poll_once((KedaRules){.min_replicas = 2}, 0, false, false), 2);
    cr_expect_eq(poll_once((KedaRules){.initial_cooldown_ms = 1}, 7, false, false), 7);
    cr_expect_eq(poll_once((KedaRules){.scale_in_paused = true}, 7, false, false), 7);
    cr_expect_eq(poll_once((KedaRules){.scale_out_paused = true}, 0, true, false), 0);
    cr_expect_eq(poll_once((KedaRules){.forced_active = true}, 0, false, false), 1);
}

Test(keda, last_active_at_60_s_is_zero_at_360_s)
{
    const KedaRules rules = keda_default_rules();
    KedaState state = {0};
    for (TimeMs t_s = 0; t_s <= 360; t_s += 30) {
        const KedaPoll poll = {t_s * SECOND_MS, 4, t_s <= 60, false};
        cr_expect_eq(keda_poll(&state, &rules, &poll).replicas, t_s < 360 ? 4 : 0);
    }
}

Test(keda, never_rests_within_the_cooldown_nor_stays_down_when_active)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const KedaRules rules = keda_default_rules();
    KedaState state = {0};
    TimeMs active_ms = -rules.cooldown_ms;
    KedaPoll poll = {0};
    for (; poll.now_ms < DAY_MS; poll.now_ms += rules.polling_ms) {
        poll.active = g_rand_int_range(random, 0, 10) == 0;
        active_ms = poll.active ? poll.now_ms : active_ms;
        poll.replicas = keda_poll(&state, &rules, &poll).replicas;
        cr_assert_eq(poll.replicas > 0, poll.now_ms - active_ms < rules.cooldown_ms);
    }
}

Test(keda, fallback)
{
    KedaFallback fallback = {.enabled = true, .failure_threshold = 3, .replicas = 10};
    cr_expect(!keda_in_fallback(&fallback, 3) && keda_in_fallback(&fallback, 4));
    cr_expect_eq(keda_fallback_value(10, keda_fallback_replicas(&fallback, 4), 1), 100);
    cr_expect_eq(keda_fallback_value(10, keda_fallback_replicas(&fallback, 4), 4), 25);
    cr_expect(isnan(keda_fallback_value(10, keda_fallback_replicas(&fallback, 4), 0)));
    fallback.behavior = KEDA_FALLBACK_CURRENT_IF_HIGHER;
    cr_expect_eq(keda_fallback_value(10, keda_fallback_replicas(&fallback, 12), 1), 120);
    fallback.behavior = KEDA_FALLBACK_CURRENT_IF_LOWER;
    cr_expect_eq(keda_fallback_value(10, keda_fallback_replicas(&fallback, 12), 1), 100);
}

Test(keda, kafka_stops_at_the_partitions)
{
    cr_expect_eq(keda_kafka_lag(500, 10, 6, false), 60);
    cr_expect_eq(keda_kafka_lag(65, 10, 6, false), 65);
    cr_expect_eq(keda_kafka_lag(40, 10, 100, true), 40);
    cr_expect_eq(keda_kafka_lag(99, 10, 100, true), 100);
    cr_expect_eq(keda_kafka_lag(101, 10, 100, true), 200);
}

Test(keda, a_cron_window_includes_its_start_and_not_its_end)
{
    const int64_t monday_s = 1704067200, hour_s = 3600; /* 2024-01-01 00:00 UTC */
    g_autoptr(GTimeZone) zone = g_time_zone_new_offset(3600);
    CronWindow window = {.zone = zone};
    cr_assert(cron_parse("0 8 * * Mon-FRI", &window.start) && cron_parse(" 30  18 * * 1-5", &window.end));
    cr_expect(!cron_window_at(&window, monday_s + 7 * hour_s - 1).open);
    cr_expect(cron_window_at(&window, monday_s + 7 * hour_s).open);
    cr_expect(!cron_window_at(&window, monday_s + 17 * hour_s + 1800).open);
    cr_expect(!cron_window_at(&window, monday_s + (5 * 24 + 12) * hour_s).open);

    Cron cron;
    cr_assert(cron_parse("*/20 1 15 * 2", &cron));
    cr_expect_eq(cron_next_s(&cron, zone, monday_s + 24 * hour_s), monday_s + 24 * hour_s + 1200);
    const char *const wrong[] = {
        "", "0 8 * *", "60 * * * *", "0 8 * * 7", "*/0 * * * *", "5-1 * * * *", ", * * * *"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        cr_expect(!cron_parse(wrong[i], &cron), "%s", wrong[i]);
    }
}

/* Text on a terminal. The expected lines are laid out by counting columns; a wide letter takes two. */
#include "sim/output/formats/screen.h"

#include <criterion/criterion.h>

#include "sim/output/formats/plain_text.h"

Test(screen, lines_break_between_words_and_keep_their_indent)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Screen screen = {.text = text, .style = {.width = 14}};
    screen_put(&screen, STYLE_BAD, "Fix: ");
    screen_wrap(&screen, STYLE_PLAIN, 2, "raise the hpa.maxReplicas to 20");
    cr_assert_str_eq(text->str, "Fix: raise the\n  hpa.maxReplicas\n  to 20\n");
}

Test(screen, a_word_of_two_styles_is_not_broken_and_does_not_overflow)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Block *block = block_new(BLOCK_PARAGRAPH, 0, 0);
    block_add(block, STYLE_BAD, "in cart");
    block_add(block, STYLE_PLAIN, ": no");
    screen_add(&(Screen){.text = text, .style = {.width = 7}}, block);
    cr_assert_str_eq(text->str, "in\ncart:\nno\n");
}

Test(screen, a_table_lines_up_wide_letters)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Table) table = table_new("lr+");
    static const char *const CELLS[] = {"商店", "5", "±1", "a", "120", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(CELLS); i++) {
        table_add(table, STYLE_PLAIN, "%s", CELLS[i]);
    }
    table_draw(table, &(Screen){.text = text, .style = {.width = 80}});
    cr_assert_str_eq(text->str, "  商店    5 ±1\n  a     120\n");
}

Test(screen, the_only_escapes_are_its_own)
{
    g_autoptr(GString) text = g_string_new(NULL);
    screen_line(&(Screen){.text = text, .style = {.width = 80, .colour = true}}, STYLE_BAD, "%s",
                "a\033[2J\r\xc2\x9b\xff");
    cr_assert_str_eq(text->str, "\033[31ma\uFFFD[2J \uFFFD\uFFFD\033[0m\n");
}

Test(plain_text, any_bytes_come_out_printable_and_within_their_width)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 30); i > 0; i--) {
            g_string_append_c(text, (char)g_rand_int_range(random, 1, 256));
            g_string_append_unichar(text, (gunichar)g_rand_int_range(random, 1, 0x5000));
        }
        const int width = g_rand_int_range(random, 1, 50);
        g_autofree char *plain = plain_text_within(text->str, width);
        cr_assert(g_utf8_validate(plain, -1, NULL));
        cr_assert_leq(plain_text_width(plain), width);
        for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
            cr_assert_not(g_unichar_iscntrl(g_utf8_get_char(at)));
        }
    }
}

Test(plain_text, a_long_name_keeps_both_ends)
{
    g_autofree char *name = plain_text_within("checkout-service-canary", 15);
    cr_assert_str_eq(name, "checkou…-canary");
}

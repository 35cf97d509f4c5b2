/* Expected values are worked on paper, by the rules of the expr language. */
#include "models/autoscalers/keda_formula.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <math.h>

static const char *const NAMES[] = {"a", "b", "order"};
static const double VALUES[] = {7, 2, NAN};

Test(keda_formula, values)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"a + b * 3 - 1", 12},
        {"a - b - 1", 4},
        {"7 / 2", 3.5},
        {"-b ** 2", -4},
        {"2 ^ 3 ^ 2", 512},
        {"int(a) % 4", 3},
        {"a > 5 && !(b >= 3) ? 1 : 0", 1},
        {"a < 5 ? 1 : b == 2 or false ? .5 : 3", 0.5},
        {"order ?? b ?? 30", 2},
        {"a + order ?? 1", 8},
        {"order == nil ? 4 : order", 4},
        {"min(a, b, 5) + max([a, b], 1e1)", 12},
        {"ceil(a / b) + floor(a / b) + round(2.5) + abs(-1)", 11},
        {"count([a, b, 1], {# > 1})", 2},
        {"sum(filter([a, b], # > 5)) + mean([a, b])", 11.5},
        {"median(map([a, b, 3], # * 2)) + len([a])", 7},
        {"any([a, b], # > 5) and not all([a, b], # > 5) ? 1 : 0", 1},
        {"a / 0", INFINITY},
        {"order + 1", NAN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        KedaFormulaProblem problem;
        g_autofree KedaFormula *formula = keda_formula_parse(cases[i].text, NAMES, 3, &problem);
        cr_assert(formula, "%s %s", cases[i].text, problem.text);
        bool is_nil;
        const double value = keda_formula_evaluate(formula, VALUES, &is_nil);
        cr_expect(!is_nil && (isnan(value) ? isnan(cases[i].value) : value == cases[i].value), "%s is %g",
                  cases[i].text, value);
    }
}

static void expect_problem(const char *text, bool unsupported)
{
    KedaFormulaProblem problem;
    cr_assert_null(keda_formula_parse(text, NAMES, 3, &problem), "%s", text);
    cr_expect_eq(problem.unsupported, unsupported, "%s %s", text, problem.text);
    g_free(problem.text);
}

Test(keda_formula, what_keda_refuses_is_told_from_what_is_not_modelled)
{
    const char *const refused[] = {"",      "a +",       "(a",         "a b", "c",   "sqrt(a)", "a > b",
                                   "a % 2", "a ? 1 : 0", "a ?? 0 + b", "#",   "[a]", "max()"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        expect_problem(refused[i], false);
    }
    g_autofree char *deep = g_strnfill(100000, '('), *signs = g_strnfill(100000, '-');
    const char *const unsupported[] = {"[a, b] | sum()", "[a, b][0]", "now().Hour()", "1 < a < 3 ? 1 : 0",
                                       "1_000",          deep,        signs};
    for (size_t i = 0; i < G_N_ELEMENTS(unsupported); i++) {
        expect_problem(unsupported[i], true);
    }
}

Test(keda_formula, any_text_gives_a_formula_or_a_problem)
{
    const char *const tokens[] = {"a", "order", "2", "+", "-",    "??",   "?",       ":", "(",  ")",
                                  "[", "]",     ",", "#", "max(", "sum(", "filter(", ">", "nil"};
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    for (int i = 0; i < 1000; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 9); left > 0; left--) {
            g_string_append_printf(text, "%s ", tokens[g_rand_int_range(random, 0, G_N_ELEMENTS(tokens))]);
        }
        KedaFormulaProblem problem;
        g_autofree KedaFormula *formula = keda_formula_parse(text->str, NAMES, 3, &problem);
        cr_assert_neq(formula == NULL, problem.text == NULL, "%s", text->str);
        g_free(problem.text);
    }
}

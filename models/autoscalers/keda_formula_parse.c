/* Precedence climbing, with the precedences of expr 1.17. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "models/autoscalers/keda_formula_tree.h"

enum {
    COMPARISON = 20,
    NEGATION = 50,
    SIGN = 90,
};

typedef struct {
    const char *token;
    FormulaOp op;
    int precedence;
} Operator;

/* A token comes before those that it begins with. */
static const Operator OPERATORS[] = {
    {"??", OP_COALESCE, 500},
    {"**", OP_POWER, 100},
    {"^", OP_POWER, 100},
    {"*", OP_MULTIPLY, 60},
    {"/", OP_DIVIDE, 60},
    {"%", OP_MODULO, 60},
    {"+", OP_ADD, 30},
    {"-", OP_SUBTRACT, 30},
    {"<=", OP_AT_MOST, COMPARISON},
    {">=", OP_AT_LEAST, COMPARISON},
    {"<", OP_LESS, COMPARISON},
    {">", OP_MORE, COMPARISON},
    {"==", OP_EQUAL, COMPARISON},
    {"!=", OP_UNEQUAL, COMPARISON},
    {"&&", OP_AND, 15},
    {"and", OP_AND, 15},
    {"||", OP_OR, 10},
    {"or", OP_OR, 10},
};

typedef enum {
    TAKES_NUMBER,
    TAKES_ANY, /* numbers and lists */
    TAKES_LIST,
    TAKES_PREDICATE, /* a list, and an expression of # */
    TAKES_OPTIONAL_PREDICATE,
} Takes;

typedef struct {
    const char *name;
    FormulaOp op;
    Takes takes;
} Function;

static const Function FUNCTIONS[] = {
    {"abs", OP_ABS, TAKES_NUMBER},
    {"ceil", OP_CEIL, TAKES_NUMBER},
    {"floor", OP_FLOOR, TAKES_NUMBER},
    {"round", OP_ROUND, TAKES_NUMBER},
    {"float", OP_TO_FLOAT, TAKES_NUMBER},
    {"int", OP_TO_INTEGER, TAKES_NUMBER},
    {"min", OP_MIN, TAKES_ANY},
    {"max", OP_MAX, TAKES_ANY},
    {"mean", OP_MEAN, TAKES_ANY},
    {"median", OP_MEDIAN, TAKES_ANY},
    {"len", OP_LEN, TAKES_LIST},
    {"sum", OP_SUM, TAKES_OPTIONAL_PREDICATE},
    {"count", OP_COUNT, TAKES_OPTIONAL_PREDICATE},
    {"any", OP_ANY, TAKES_PREDICATE},
    {"all", OP_ALL, TAKES_PREDICATE},
    {"none", OP_NONE, TAKES_PREDICATE},
    {"filter", OP_FILTER, TAKES_PREDICATE},
    {"map", OP_MAP, TAKES_PREDICATE},
};

/* The rest of the language: strings, members, ranges, pipes, comments, keywords, other ways to write a
 * number, and the other built-in functions. */
#define OTHER_SYNTAX                                                                                         \
    "[\"'`$;]|[^\\x00-\\x7f]|\\.\\.|\\.[A-Za-z_]|\\?\\s*:|(?<!\\|)\\|(?!\\|)|/[/*]|#\\w|[\\w)\\]]\\s*\\[|"   \
    "\\{\\s*(\\w+\\s*:|\\})|\\b(let|if|in|matches|contains|startsWith|endsWith)\\b|\\b(0[xob]|\\d[\\d.]*_)|" \
    "\\b(one|find\\w*|groupBy|sort(By)?|reduce|type|string|trim\\w*|upper|lower|split\\w*|replace|repeat|"   \
    "join|"                                                                                                  \
    "indexOf|lastIndexOf|has(Pre|Suf)fix|(to|from)(JSON|Base64|Pairs)|now|duration|date|timezone|first|"     \
    "last|get|"                                                                                              \
    "take|keys|values|reverse|uniq|concat|flatten|bit\\w+)\\s*\\("

typedef struct {
    const char *at;
    const char *const *names;
    size_t name_count;
    KedaFormula *formula;
    KedaFormulaProblem *problem;
    int depth;
    bool in_predicate;
} Parser;

/* Keeps the first problem, and skips the rest of the text so that the parser runs out. */
G_GNUC_PRINTF(3, 4) static void fail(Parser *parser, bool unsupported, const char *format, ...)
{
    if (!parser->problem->text) {
        va_list arguments;
        va_start(arguments, format);
        *parser->problem = (KedaFormulaProblem){g_strdup_vprintf(format, arguments), unsupported};
        va_end(arguments);
    }
    parser->at = "";
}

static void fail_expecting(Parser *parser, const char *what)
{
    if (*parser->at) {
        fail(parser, false, "has \"%.12s\", expected %s", parser->at, what);
    } else {
        fail(parser, false, "ends early, expected %s", what);
    }
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_') {
        length++;
    }
    return length;
}

static bool sees(Parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return g_str_has_prefix(parser->at, token) &&
           (word_length(token) == 0 || word_length(parser->at) == strlen(token));
}

static bool takes(Parser *parser, const char *token)
{
    const bool seen = sees(parser, token);
    parser->at += seen ? strlen(token) : 0;
    return seen;
}

static void require(Parser *parser, const char *token)
{
    if (!takes(parser, token)) {
        fail_expecting(parser, token);
    }
}

/* Never NULL: after a problem the tree is not used. */
static FormulaNode *add(Parser *parser, FormulaOp op, double number, FormulaNode *operands)
{
    KedaFormula *formula = parser->formula;
    if (formula->count == FORMULA_MOST_NODES) {
        fail(parser, true, "has more than %d terms", FORMULA_MOST_NODES);
        formula->count--;
    }
    formula->nodes[formula->count] = (FormulaNode){op, number, operands, NULL};
    return &formula->nodes[formula->count++];
}

static FormulaNode *scalar(Parser *parser, FormulaNode *node)
{
    if (formula_is_list(node)) {
        fail(parser, true, "has a list in the place of a number");
    }
    return node;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than FORMULA_MOST_DEPTH */
static FormulaNode *expression(Parser *parser, int least);

/* Up to the closing token. `lists` allows lists among them. */
static FormulaNode *items(Parser *parser, const char *closing, bool lists)
{
    FormulaNode *first = NULL, **link = &first;
    for (int count = 1; !sees(parser, closing) && *parser->at; count++) {
        FormulaNode *item = expression(parser, 0);
        *link = lists ? item : scalar(parser, item);
        link = &item->next;
        if (count > FORMULA_MOST_ITEMS) {
            fail(parser, true, "has a list of more than %d items", FORMULA_MOST_ITEMS);
        }
        if (!takes(parser, ",")) {
            break;
        }
    }
    require(parser, closing);
    return first;
}

static FormulaNode *predicate(Parser *parser)
{
    if (parser->in_predicate) {
        fail(parser, true, "has a predicate within a predicate");
    }
    const bool braced = takes(parser, "{");
    parser->in_predicate = true;
    FormulaNode *node = scalar(parser, expression(parser, 0));
    parser->in_predicate = false;
    if (braced) {
        require(parser, "}");
    }
    return node;
}

static FormulaNode *call(Parser *parser, const Function *function)
{
    if (function->takes == TAKES_ANY) {
        if (sees(parser, ")")) {
            fail_expecting(parser, "an argument");
        }
        return add(parser, function->op, 0, items(parser, ")", true));
    }
    FormulaNode *first = expression(parser, 0);
    if (formula_is_list(first) == (function->takes == TAKES_NUMBER)) {
        fail(parser, false, "calls %s, which expects a %s", function->name,
             formula_is_list(first) ? "number" : "list");
    }
    if (function->takes == TAKES_PREDICATE ||
        (function->takes == TAKES_OPTIONAL_PREDICATE && sees(parser, ","))) {
        require(parser, ",");
        first->next = predicate(parser);
    }
    takes(parser, ",");
    require(parser, ")");
    return add(parser, function->op, 0, first);
}

static FormulaNode *named(Parser *parser)
{
    g_autofree char *name = g_strndup(parser->at, word_length(parser->at));
    parser->at += strlen(name);
    const bool called = takes(parser, "(");
    for (size_t i = 0; called && i < G_N_ELEMENTS(FUNCTIONS); i++) {
        if (g_str_equal(name, FUNCTIONS[i].name)) {
            return call(parser, &FUNCTIONS[i]);
        }
    }
    for (size_t i = 0; !called && i < parser->name_count; i++) {
        if (g_str_equal(name, parser->names[i])) {
            return add(parser, OP_TRIGGER, (double)i, NULL);
        }
    }
    fail(parser, false, "has the unknown name \"%.64s\", expected %s", name,
         called ? "a function of the expr language" : "the `name` of a trigger other than cpu and memory");
    return add(parser, OP_NIL, 0, NULL);
}

static FormulaNode *operand(Parser *parser)
{
    if (takes(parser, "!") || takes(parser, "not")) {
        return add(parser, OP_NOT, 0, scalar(parser, expression(parser, NEGATION)));
    }
    if (sees(parser, "-") || sees(parser, "+")) {
        const FormulaOp op = *parser->at++ == '-' ? OP_NEGATE : OP_IDENTITY;
        return add(parser, op, 0, scalar(parser, expression(parser, SIGN)));
    }
    if (takes(parser, "(")) {
        FormulaNode *inner = expression(parser, 0);
        require(parser, ")");
        return inner;
    }
    if (takes(parser, "[")) {
        return add(parser, OP_LIST, 0, items(parser, "]", false));
    }
    if (parser->in_predicate && takes(parser, "#")) {
        return add(parser, OP_ITEM, 0, NULL);
    }
    if (takes(parser, "nil")) {
        return add(parser, OP_NIL, 0, NULL);
    }
    const bool truth = takes(parser, "true");
    if (truth || takes(parser, "false")) {
        return add(parser, OP_BOOL, truth, NULL);
    }
    if (g_ascii_isdigit(parser->at[*parser->at == '.'])) {
        char *end;
        const double number = g_ascii_strtod(parser->at, &end);
        const bool whole = parser->at + strspn(parser->at, "0123456789") == end;
        parser->at = end;
        return add(parser, whole ? OP_INTEGER : OP_FLOAT, number, NULL);
    }
    if (word_length(parser->at) > 0) {
        return named(parser);
    }
    fail_expecting(parser, "a number or a name");
    return add(parser, OP_NIL, 0, NULL);
}

static const Operator *next_operator(Parser *parser, int least)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OPERATORS); i++) {
        if (sees(parser, OPERATORS[i].token)) {
            return OPERATORS[i].precedence >= least ? &OPERATORS[i] : NULL;
        }
    }
    return NULL;
}

static FormulaNode *expression(Parser *parser, int least)
{
    if (++parser->depth > FORMULA_MOST_DEPTH) {
        fail(parser, true, "is nested more than %d deep", FORMULA_MOST_DEPTH);
    }
    FormulaNode *left = operand(parser);
    for (const Operator *last = NULL, *found; (found = next_operator(parser, least)); last = found) {
        takes(parser, found->token);
        if (last && last->op == OP_COALESCE && found->op != OP_COALESCE) {
            fail(parser, false, "has %s after ??, expected parentheses around one of them", found->token);
        } else if (last && last->precedence == COMPARISON && found->precedence == COMPARISON) {
            fail(parser, true, "chains comparisons");
        }
        left->next = scalar(parser, expression(parser, found->precedence + (found->op != OP_POWER)));
        left = add(parser, found->op, 0, scalar(parser, left));
    }
    if (least == 0 && takes(parser, "?")) {
        FormulaNode *chosen = scalar(parser, expression(parser, 0));
        require(parser, ":");
        chosen->next = scalar(parser, expression(parser, 0));
        left->next = chosen;
        left = add(parser, OP_CHOOSE, 0, scalar(parser, left));
    }
    parser->depth--;
    return left;
}
/* NOLINTEND(misc-no-recursion) */

/* KEDA's webhook runs it once, with -1 for every trigger. */
static void try_out(Parser *parser)
{
    g_autofree double *values = g_new(double, parser->name_count);
    for (size_t i = 0; i < parser->name_count; i++) {
        values[i] = -1;
    }
    bool is_nil = false;
    if (formula_is_list(parser->formula->root) ||
        (isnan(keda_formula_evaluate(parser->formula, values, &is_nil)) && !is_nil)) {
        fail(parser, false, "gives no number when every trigger is -1, which is how KEDA tests it");
    }
}

KedaFormula *keda_formula_parse(const char *text, const char *const *names, size_t count,
                                KedaFormulaProblem *problem)
{
    *problem = (KedaFormulaProblem){0};
    g_autofree KedaFormula *formula = g_new0(KedaFormula, 1);
    Parser parser = {.at = text, .names = names, .name_count = count, .formula = formula, .problem = problem};
    if (g_regex_match_simple(OTHER_SYNTAX, text, G_REGEX_RAW, 0)) {
        fail(&parser, true,
             "uses more of the expr language than arithmetic, conditions and lists of numbers");
    }
    formula->root = expression(&parser, 0);
    if (*parser.at) {
        fail_expecting(&parser, "an operator");
    }
    if (!problem->text) {
        formula->may_be_nil = strstr(text, "??") != NULL;
        try_out(&parser);
    }
    return problem->text ? NULL : g_steal_pointer(&formula);
}

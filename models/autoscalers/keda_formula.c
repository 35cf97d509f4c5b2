/* Evaluation, with expr's types: a condition must be a boolean, and % takes only integers. */
#include <glib.h>
#include <math.h>
#include <stdlib.h>

#include "models/autoscalers/keda_formula_tree.h"

typedef enum {
    TYPE_ERROR,
    TYPE_NIL,
    TYPE_BOOL,
    TYPE_INTEGER,
    TYPE_FLOAT,
} Type;

typedef struct {
    Type type;
    double number;
} Scalar;

typedef struct {
    const double *values;
    Scalar item; /* what # stands for */
} Scope;

/* No list is longer than the formula that spells it out. */
typedef struct {
    Scalar items[FORMULA_MOST_NODES];
    size_t count;
} List;

static const Scalar FAILURE = {TYPE_ERROR, 0};

static bool is_number(Scalar value)
{
    return value.type >= TYPE_INTEGER;
}

static Scalar boolean(bool truth)
{
    return (Scalar){TYPE_BOOL, truth};
}

static Scalar unary(FormulaOp op, Scalar value)
{
    if (op == OP_NOT) {
        return value.type == TYPE_BOOL ? boolean(value.number == 0) : FAILURE;
    }
    if (!is_number(value)) {
        return FAILURE;
    }
    switch (op) {
    case OP_NEGATE:
        return (Scalar){value.type, -value.number};
    case OP_ABS:
        return (Scalar){value.type, fabs(value.number)};
    case OP_CEIL:
        return (Scalar){TYPE_FLOAT, ceil(value.number)};
    case OP_FLOOR:
        return (Scalar){TYPE_FLOAT, floor(value.number)};
    case OP_ROUND:
        return (Scalar){TYPE_FLOAT, round(value.number)};
    case OP_TO_FLOAT:
        return (Scalar){TYPE_FLOAT, value.number};
    case OP_TO_INTEGER:
        return (Scalar){TYPE_INTEGER, trunc(value.number)};
    default:
        return value;
    }
}

static Scalar binary(FormulaOp op, Scalar left, Scalar right)
{
    const double a = left.number, b = right.number;
    const bool numbers = is_number(left) && is_number(right);
    if ((op == OP_EQUAL || op == OP_UNEQUAL) && left.type != TYPE_ERROR && right.type != TYPE_ERROR) {
        return boolean(((numbers || left.type == right.type) && a == b) == (op == OP_EQUAL));
    }
    if (!numbers) {
        return FAILURE;
    }
    const Type type = MAX(left.type, right.type);
    switch (op) {
    case OP_ADD:
        return (Scalar){type, a + b};
    case OP_SUBTRACT:
        return (Scalar){type, a - b};
    case OP_MULTIPLY:
        return (Scalar){type, a * b};
    case OP_DIVIDE:
        return (Scalar){TYPE_FLOAT, a / b};
    case OP_MODULO:
        return type == TYPE_INTEGER && b != 0 ? (Scalar){type, fmod(a, b)} : FAILURE;
    case OP_POWER:
        return (Scalar){TYPE_FLOAT, pow(a, b)};
    case OP_LESS:
        return boolean(a < b);
    case OP_AT_MOST:
        return boolean(a <= b);
    case OP_MORE:
        return boolean(a > b);
    default:
        return boolean(a >= b);
    }
}

/* NaN comes last, so that the order is total. */
static int by_number(const void *one, const void *other)
{
    const double a = ((const Scalar *)one)->number, b = ((const Scalar *)other)->number;
    return isnan(a) || isnan(b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static Scalar reduce(FormulaOp op, List *list)
{
    const size_t count = list->count;
    if (op == OP_LEN) {
        return (Scalar){TYPE_INTEGER, (double)count};
    }
    Scalar sum = {TYPE_INTEGER, 0};
    for (size_t i = 0; i < count; i++) {
        if (op >= OP_COUNT ? list->items[i].type != TYPE_BOOL : !is_number(list->items[i])) {
            return FAILURE;
        }
        sum = (Scalar){MAX(sum.type, list->items[i].type), sum.number + list->items[i].number};
    }
    qsort(list->items, count, sizeof(Scalar), by_number);
    const Scalar *sorted = list->items;
    switch (op) {
    case OP_MIN:
    case OP_MAX:
        return count ? sorted[op == OP_MIN ? 0 : count - 1] : (Scalar){TYPE_NIL, 0};
    case OP_MEAN:
        return (Scalar){TYPE_FLOAT, count ? sum.number / (double)count : 0};
    case OP_MEDIAN:
        return (Scalar){TYPE_FLOAT,
                        count ? (sorted[(count - 1) / 2].number + sorted[count / 2].number) / 2 : 0};
    case OP_ANY:
        return boolean(sum.number > 0);
    case OP_ALL:
        return boolean(sum.number == (double)count);
    case OP_NONE:
        return boolean(sum.number == 0);
    default:
        return sum;
    }
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the tree, which the parser bounds */
static Scalar evaluate(const FormulaNode *node, Scope scope);

/* Appends the items that an operand stands for, or those that a function works on. False for an error. */
static bool append(const FormulaNode *node, Scope scope, List *list);

static bool append_operands(const FormulaNode *node, Scope scope, List *list)
{
    if (node->op == OP_LIST || node->op == OP_MIN || node->op == OP_MAX || node->op == OP_MEAN ||
        node->op == OP_MEDIAN) {
        bool ok = true;
        for (const FormulaNode *operand = node->operands; operand && ok; operand = operand->next) {
            ok = append(operand, scope, list);
        }
        return ok;
    }
    const size_t first = list->count;
    const FormulaNode *predicate = node->operands->next;
    if (!append(node->operands, scope, list)) {
        return false;
    }
    size_t kept = first;
    for (size_t i = first; i < list->count; i++) {
        const Scalar item = list->items[i];
        const Scalar result = predicate ? evaluate(predicate, (Scope){scope.values, item}) : item;
        if (result.type == TYPE_ERROR || (node->op == OP_FILTER && result.type != TYPE_BOOL)) {
            return false;
        }
        if (node->op != OP_FILTER || result.number != 0) {
            list->items[kept++] = node->op == OP_FILTER ? item : result;
        }
    }
    list->count = kept;
    return true;
}

static bool append(const FormulaNode *node, Scope scope, List *list)
{
    if (formula_is_list(node)) {
        return append_operands(node, scope, list);
    }
    const Scalar item = evaluate(node, scope);
    list->items[list->count++] = item;
    return item.type != TYPE_ERROR;
}

/* Not inlined, so that only a function of a list has one on its stack. */
G_GNUC_NO_INLINE static Scalar evaluate_over_list(const FormulaNode *node, Scope scope)
{
    List list;
    list.count = 0;
    return append_operands(node, scope, &list) ? reduce(node->op, &list) : FAILURE;
}

static Scalar evaluate(const FormulaNode *node, Scope scope)
{
    switch (node->op) {
    case OP_NIL:
        return (Scalar){TYPE_NIL, 0};
    case OP_BOOL:
        return (Scalar){TYPE_BOOL, node->number};
    case OP_INTEGER:
        return (Scalar){TYPE_INTEGER, node->number};
    case OP_FLOAT:
        return (Scalar){TYPE_FLOAT, node->number};
    case OP_ITEM:
        return scope.item;
    case OP_TRIGGER: {
        const double value = scope.values[(size_t)node->number];
        return isnan(value) ? (Scalar){TYPE_NIL, 0} : (Scalar){TYPE_FLOAT, value};
    }
    default:
        break;
    }
    if (node->op >= OP_MIN) {
        return evaluate_over_list(node, scope);
    }
    const Scalar first = evaluate(node->operands, scope);
    const FormulaNode *second = node->operands->next;
    if (node->op < OP_ADD) {
        return unary(node->op, first);
    }
    if (node->op < OP_AND) {
        return binary(node->op, first, evaluate(second, scope));
    }
    if (node->op == OP_COALESCE) {
        return first.type == TYPE_NIL ? evaluate(second, scope) : first;
    }
    if (first.type != TYPE_BOOL) {
        return FAILURE;
    }
    if (node->op == OP_CHOOSE) {
        return evaluate(first.number != 0 ? second : second->next, scope);
    }
    return (first.number != 0) == (node->op == OP_OR) ? first : evaluate(second, scope);
}
/* NOLINTEND(misc-no-recursion) */

double keda_formula_evaluate(const KedaFormula *formula, const double *values, bool *is_nil)
{
    const Scalar result = evaluate(formula->root, (Scope){.values = values});
    *is_nil = result.type == TYPE_NIL && formula->may_be_nil;
    if (!is_number(result)) {
        return NAN;
    }
    return isnan(result.number) ? -INFINITY : result.number;
}

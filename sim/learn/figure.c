#include "sim/learn/figure.h"

#include "sim/input/document/yaml_text.h"
#include "sim/input/settings/vary.h"

static Field inherited(const Field *step, const Field *lesson, const char *key)
{
    const Field own = field_get(step, key);
    return field_present(&own) ? own : field_get(lesson, key);
}

static ViewSet read_views(const Field *show)
{
    ViewSet views = 0;
    for (size_t i = 0; i < field_count(show); i++) {
        const Field name = field_at(show, i);
        views |= 1U << field_choice(&name, 0, VIEW_NAMES);
    }
    return views;
}

static void read_zoom(Figure *figure, const Field *zoom)
{
    if (!field_present(zoom)) {
        return;
    }
    if (field_count(zoom) == 2) {
        const Field from = field_at(zoom, 0), to = field_at(zoom, 1);
        figure->from_s = field_seconds(&from, 0);
        figure->to_s = field_seconds(&to, 0);
    }
    if (figure->to_s <= figure->from_s) {
        field_expected(zoom, "a start and a later end, such as { \"1m\", \"6m\" }");
    }
}

static Control read_control(const Field *table, const Value *settings)
{
    field_allow_keys(table, FIELD_WORDS("label", "path", "values", "unit", "start"));
    const Field values = field_require(table, "values"), unit = field_get(table, "unit");
    const size_t count = field_count(&values);
    Control control = {.label = field_required_string(table, "label"),
                       .path = field_required_string(table, "path"),
                       .unit = field_string(&unit, ""),
                       .values = values.value,
                       .start = count};
    const Value *start = value_get(settings, control.path);
    start = start ? start : value_get(table->value, "start");
    for (size_t i = 0; i < count; i++) {
        const Field value = field_at(&values, i);
        if (value_kind(value.value) > VALUE_STRING) {
            field_expected(&value, "a number, or text as --set takes it");
        }
        control.start = value_equal(value.value, start) ? i : control.start;
    }
    if (count < 2 || control.start == count) {
        field_fail(&values, "expected two or more, among them the step's own setting or else `start`");
    }
    return control;
}

Figure figure_read(const Field *step, const Field *lesson)
{
    const Field show = inherited(step, lesson, "show"), zoom = inherited(step, lesson, "zoom");
    const Field controls = inherited(step, lesson, "controls"), outcome = inherited(step, lesson, "outcome");
    Figure figure = {.views = read_views(&show),
                     .outcome = field_string(&outcome, NULL) ? outcome.value : NULL};
    read_zoom(&figure, &zoom);
    const size_t count = field_count(&controls);
    for (; figure.control_count < MIN(count, CONTROLS_MOST); figure.control_count++) {
        const Field table = field_at(&controls, figure.control_count);
        figure.controls[figure.control_count] = read_control(&table, value_get(step->value, "set"));
    }
    if (count > CONTROLS_MOST || figure_position_count(&figure) > POSITIONS_MOST) {
        field_fail(&controls, "each combination is run, expected at most %d controls with %d combinations",
                   CONTROLS_MOST, POSITIONS_MOST);
    }
    return figure;
}

size_t figure_position_count(const Figure *figure)
{
    size_t count = 1;
    for (size_t i = 0; i < figure->control_count; i++) {
        count *= value_count(figure->controls[i].values);
    }
    return count;
}

size_t figure_start_position(const Figure *figure)
{
    size_t position = 0;
    for (size_t i = 0; i < figure->control_count; i++) {
        position = position * value_count(figure->controls[i].values) + figure->controls[i].start;
    }
    return position;
}

Value *figure_settings(const Figure *figure, const Value *settings, size_t position, bool every,
                       GError **error)
{
    g_autoptr(Value) all = settings ? value_copy(settings) : value_new_map((Origin){0});
    size_t digit_worth = figure_position_count(figure);
    for (size_t i = 0; i < figure->control_count; i++) {
        const Control *control = &figure->controls[i];
        digit_worth /= value_count(control->values);
        const size_t choice = position / digit_worth % value_count(control->values);
        if (choice == control->start && !every) {
            continue;
        }
        g_autofree char *text = vary_value_text(value_at(control->values, choice));
        const Value *value = yaml_text_option(text, value_origin(control->values).file, error);
        if (!value) {
            return NULL;
        }
        value_put(all, control->path, value);
    }
    return g_steal_pointer(&all);
}

#include "models/traffic/requests/users.h"

/* Even a refusal takes a round trip, so users who do not think cannot send without end. */
#define LEAST_THINK_S 1e-4

void users_configure(Users *users, const ServerModel *model)
{
    users->think = unit_dist_of(&model->think);
    users->think_s = model->think.mean_s;
}

static double draw_think_s(Users *users)
{
    return fmax(users->think_s * unit_dist_draw(&users->think, &users->random), LEAST_THINK_S);
}

/* What is left of an exponential time is as long as a whole one. */
void users_set_count(Users *users, int64_t count, double now_s)
{
    for (users->wanted = count; users->count < count; users->count++) {
        const double left = users->think.kind == DIST_EXPONENTIAL ? 1 : random_uniform(&users->random);
        heap_push(&users->thinking, now_s + left * draw_think_s(users), 0);
    }
}

void users_think(Users *users, int64_t count, double now_s)
{
    for (int64_t i = 0; i < count; i++) {
        heap_push(&users->thinking, now_s + draw_think_s(users), 0);
    }
}

bool users_take_next(Users *users)
{
    const bool stays = users->count <= users->wanted;
    heap_pop(&users->thinking);
    users->count -= !stays;
    return stays;
}

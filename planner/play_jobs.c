#include "planner/play_jobs.h"

#include "base/clock.h"
#include "core/jobs/handovers.h"
#include "core/jobs/response.h"

enum { MAX_POINTS = 1024, FAIR_ROUNDS = 100 };

struct seat {
    uint32_t job;
    double priority; /* the highest goes first */
};

struct game {
    const struct play_options *options;
    uint64_t work;
    struct site site;
    struct rng rng;
    struct seat *seats;
    struct response response;
    struct deal deal;
    uint64_t fingerprint;    /* of the placement */
    struct id_index seen_at; /* from a fingerprint to how many turns had been taken */
    struct job_play play;
    struct history_point now;
    double started_seconds;
    bool stopped;
};

static void stop(struct game *game, enum stop_reason reason)
{
    game->stopped = true;
    game->play.history.stop_reason = reason;
}

static void poll_caller(struct game *game)
{
    const struct play_options *options = game->options;
    game->now.seconds = clock_now_seconds() - game->started_seconds;
    if (options->time_limit_seconds > 0 && game->now.seconds >= options->time_limit_seconds)
        stop(game, STOP_TIME_LIMIT);
    if (options->progress && !options->progress(options->context, &game->now))
        stop(game, STOP_INTERRUPTED);
}

static void record_point(struct game *game)
{
    game->now.seconds = clock_now_seconds() - game->started_seconds;
    game->now.cost_micro = site_cost_micro(&game->site);
    vec_push(&game->play.history.trajectory, game->now);
}

/* Evenly, and keeping both ends. */
static void thin_trajectory(struct history *history)
{
    const size_t count = history->trajectory.count;
    if (count <= MAX_POINTS)
        return;
    for (size_t i = 0; i < MAX_POINTS; i++)
        history->trajectory.items[i] =
            history->trajectory.items[i * (count - 1) / (MAX_POINTS - 1)];
    history->trajectory.count = MAX_POINTS;
}

/* Fingerprints can collide, so we undo the steps and look. */
static bool was_the_same_after(const struct game *game, size_t turn_count)
{
    const struct job_play *play = &game->play;
    const size_t size_bytes = game->site.cluster->task_count * sizeof(uint32_t);
    uint32_t *then = alloc_copy(game->site.homes, size_bytes);
    for (size_t i = play->history.steps.count;
         i-- > 0 && play->history.steps.items[i].deal > turn_count;)
        then[play->history.steps.items[i].task] = play->history.steps.items[i].from;
    const bool is_same = memcmp(then, game->site.homes, size_bytes) == 0;
    free(then);
    return is_same;
}

static void remember_placement(struct game *game)
{
    const uint32_t earlier = id_index_get(&game->seen_at, game->fingerprint);
    if (earlier != INDEX_NONE && was_the_same_after(game, earlier)) {
        game->play.cycle_start = earlier;
        stop(game, STOP_CYCLE);
    }
    id_index_put(&game->seen_at, game->fingerprint, (uint32_t)game->play.turns.count);
}

static void carry_out_response(struct game *game, uint32_t job)
{
    struct job_play *play = &game->play;
    /* Placements that differ in who is embedded are different states of the game. */
    if (!game->site.is_embedded[job])
        id_index_free(&game->seen_at);
    struct job_turn turn = {job, site_job_cost(&game->site, job)};
    turn.is_simultaneous = !job_move(&game->site, job, game->response.nodes, &game->deal);
    turn.cost = site_job_cost(&game->site, job);

    uint64_t migrations = 0;
    VEC_EACH(step, &game->deal.steps) {
        const uint32_t task = step->task->id;
        vec_push(&play->history.steps, (struct history_step){(uint32_t)play->turns.count + 1, task,
                                                             step->from, step->to, step->kind});
        game->fingerprint ^= mix_pair(task, step->from) ^ mix_pair(task, step->to);
        migrations += step->from != NO_NODE;
    }
    turn.step_end = play->history.steps.count;
    if (game->deal.steps.count)
        vec_push(&play->turns, turn);
    game->now.moves += migrations > 0;
    game->now.migrations += migrations;
    remember_placement(game);
}

/* Returns whether the job moved. */
static bool take_turn(struct game *game, uint32_t job)
{
    const enum trial outcome = job_respond(&game->site, job, game->options->rules->min_gain_ppb,
                                           game->work, &game->response);
    game->now.trials = game->response.trials;
    if (outcome == TRIAL_MOVE)
        carry_out_response(game, job);
    if (game->site.is_embedded[job])
        game->play.states[job] = outcome == TRIAL_GAVE_UP ? JOB_EMBEDDED_UNPROVED : JOB_EMBEDDED;
    else
        game->play.states[job] =
            outcome == TRIAL_GAVE_UP ? JOB_NO_EMBEDDING_FOUND : JOB_NO_EMBEDDING;
    if (!game->stopped)
        poll_caller(game);
    return outcome == TRIAL_MOVE;
}

static int by_priority(const void *first, const void *second)
{
    const struct seat *a = first, *b = second;
    return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a->job, b->job);
}

static double weight_of_job(const struct site *site, uint32_t job)
{
    double weight = 0;
    VEC_EACH(task, &site->graphs->jobs.items[job].tasks)
        weight += (double)site->cluster->tasks[*task].weight;
    return weight;
}

static void order_seats(struct game *game)
{
    const struct site *site = &game->site;
    const size_t count = site->graphs->jobs.count;
    for (uint32_t j = 0; j < count; j++) {
        game->seats[j] = (struct seat){j};
        if (game->options->order == ORDER_WORST_FIRST)
            game->seats[j].priority = (double)site_job_cost(site, j) / weight_of_job(site, j);
    }
    if (game->options->order == ORDER_RANDOM)
        rng_shuffle(&game->rng, game->seats, count, sizeof *game->seats);
    else
        qsort(game->seats, count, sizeof *game->seats, by_priority);
}

static void embed_waiting_jobs(struct game *game)
{
    const size_t count = game->site.graphs->jobs.count;
    for (uint32_t j = 0; j < count; j++)
        game->seats[j] = (struct seat){j, weight_of_job(&game->site, j)};
    qsort(game->seats, count, sizeof *game->seats, by_priority);
    for (size_t i = 0; i < count && !game->stopped; i++)
        if (!game->site.is_embedded[game->seats[i].job])
            take_turn(game, game->seats[i].job);
}

/* If jobs chase each other in many corners at once, fair turns could go on for ages before all
 * corners repeat together. So in the end the order is frozen, and each move starts the round anew:
 * one corner then plays on alone. Returns whether any job moved. */
static bool play_round(struct game *game, bool is_fair)
{
    if (is_fair)
        order_seats(game);
    bool has_moved = false;
    for (size_t i = 0; i < game->site.graphs->jobs.count && !game->stopped; i++) {
        if (!take_turn(game, game->seats[i].job))
            continue;
        has_moved = true;
        record_point(game);
        if (!is_fair)
            break;
    }
    return has_moved;
}

static enum equilibrium equilibrium_reached(const struct game *game)
{
    if (game->stopped)
        return EQUILIBRIUM_NONE;
    for (size_t j = 0; j < game->site.graphs->jobs.count; j++)
        if (game->play.states[j] == JOB_EMBEDDED_UNPROVED ||
            game->play.states[j] == JOB_NO_EMBEDDING_FOUND)
            return EQUILIBRIUM_HEURISTIC;
    return EQUILIBRIUM_EXACT;
}

struct job_play play_jobs(const struct cluster *cluster, const struct graphs *graphs,
                          const struct play_options *options, uint64_t work)
{
    struct game game = {
        .options = options,
        .work = work,
        .site = site_new(cluster, graphs, cluster->homes),
        .rng = rng_from_seed(options->seed),
        .seats = alloc_zeroed(graphs->jobs.count, sizeof(struct seat)),
        .response.nodes = alloc_zeroed(cluster->task_count, sizeof(uint32_t)),
        .play.states = alloc_zeroed(graphs->jobs.count, sizeof(enum job_state)),
        .started_seconds = clock_now_seconds(),
    };
    remember_placement(&game);
    embed_waiting_jobs(&game);
    record_point(&game);
    for (size_t round = 0; !game.stopped && play_round(&game, round < FAIR_ROUNDS); round++) {
    }
    record_point(&game);

    struct history *history = &game.play.history;
    thin_trajectory(history);
    history->trials = game.now.trials;
    history->seconds = game.now.seconds;
    history->equilibrium = equilibrium_reached(&game);
    site_free(&game.site);
    free(game.seats);
    free(game.response.nodes);
    vec_free(&game.deal.steps);
    id_index_free(&game.seen_at);
    return game.play;
}

void job_play_free(struct job_play *play)
{
    history_free(&play->history);
    vec_free(&play->turns);
    free(play->states);
    play->states = NULL;
}

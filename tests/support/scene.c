#include "tests/support/scene.h"

#include <criterion/criterion.h>
#include <ctype.h>

#include "proto/envelope.h"

enum { MOST = 32, CAPACITY_MILLI = 10000, PRICE_MICRO = 1000000, LOST_AFTER_MS = 15000 };

static void add_task(struct inventory *inventory, long demand, uint32_t home)
{
    const size_t position = inventory->cluster.task_count;
    const struct task task = {.demand_milli = {demand * 1000}};
    const char *tenant = arena_format(&inventory->arena, "tenant-%zu", position);
    inventory_add_task(inventory, arena_format(&inventory->arena, "task-%zu", position), &task,
                       home, (struct task_details){.tenant = inventory_tenant(inventory, tenant)});
}

static void read_layout(struct inventory *inventory, const char *layout)
{
    const struct machine machine = {PRICE_MICRO, .capacity_milli = {CAPACITY_MILLI}};
    inventory->cluster.resource_count = 1;
    inventory->resource_names[0] = "cpu";
    inventory_reserve(inventory, MOST, MOST);
    uint32_t home = NO_NODE;
    for (const char *at = layout; *at; at++) {
        if (isalpha(*at)) {
            home = (uint32_t)inventory->cluster.machine_count;
            inventory_add_node(inventory, (char[]){*at, '\0'}, &machine, (struct node_details){0});
        } else if (*at == '}') {
            home = NO_NODE;
        } else if (isdigit(*at) && !isdigit(at[-1])) {
            add_task(inventory, strtol(at, NULL, 10), home);
        }
    }
    cluster_weigh(&inventory->cluster, WEIGHT_SUM);
}

static bool listen_in(void *context, const struct process *from, const struct send *send)
{
    struct scene *scene = context;
    (void)from;
    const wire_envelope *envelope = envelope_decode(&scene->inventory.arena, send->payload);
    if (send->to.route == OUTSIDE_ROUTE)
        scene->answer = envelope;
    return envelope->body_case != scene->dropped;
}

static void open_pool(struct scene *scene, const char *layout, uint64_t seed, bool runs_commands)
{
    *scene = (struct scene){0};
    read_layout(&scene->inventory, layout);
    struct pool_terms terms = {rules_named("game"),
                               {.lost_after_ms = LOST_AFTER_MS},
                               seed,
                               .runs_commands = runs_commands};
    solver_named("dp", &terms.agent.solver);
    struct error error;
    cr_assert(pool_open(&scene->pool, &scene->inventory, &terms, &error), "%s", error.message);
    scene->world = scene->pool.world;
    scene->world->tap = (struct tap){listen_in, scene};
}

void scene_open(struct scene *scene, const char *layout, uint64_t seed)
{
    open_pool(scene, layout, seed, false);
}

void scene_open_with_drivers(struct scene *scene, const char *layout, uint64_t seed)
{
    open_pool(scene, layout, seed, true);
}

void scene_close(struct scene *scene)
{
    const char *violation = checker_violation(scene->pool.checker);
    cr_assert_null(violation, "%s", violation);
    pool_close(&scene->pool);
    inventory_free(&scene->inventory);
}

void scene_start_nodes(struct scene *scene)
{
    for (size_t i = 0; i < scene->pool.cast.node_count; i++)
        world_start_after(scene->world, scene->pool.nodes[i], 0);
    world_run_for(scene->world, 10 * MILLISECOND_US);
}

void scene_run_seconds(struct scene *scene, double seconds)
{
    const uint64_t until_us = scene->world->now_us + (uint64_t)(seconds * SECOND_US);
    while (scene->world->now_us < until_us && !checker_violation(scene->pool.checker)) {
        pool_nag(&scene->pool);
        world_run_for(scene->world, MIN(until_us - scene->world->now_us, SECOND_US / 4));
    }
}

void scene_publish(struct scene *scene, struct draft *draft)
{
    pool_sign(&scene->pool, draft);
    while (!pool_nag(&scene->pool))
        world_run_for(scene->world, SECOND_US);
}

void scene_amend(struct scene *scene, const char *rules, char draining)
{
    struct draft draft = draft_amend(pool_charter(&scene->pool));
    draft_set_rules(&draft, rules_named(rules));
    if (draining)
        draft_member(&draft, scene_node(scene, draining)->identity.id)->draining = true;
    scene_publish(scene, &draft);
}

void scene_keep_reserve(struct scene *scene, uint32_t failures)
{
    struct draft draft = draft_amend(pool_charter(&scene->pool));
    draft.terms->failures = failures;
    scene_publish(scene, &draft);
    scene_run_seconds(scene, 2);
}

void scene_set_policy(struct scene *scene, const char *policy)
{
    struct draft draft = draft_amend(pool_charter(&scene->pool));
    draft_set_policy(&draft, policy_named(policy));
    scene_publish(scene, &draft);
    scene_run_seconds(scene, 20);
}

struct process *scene_node(const struct scene *scene, char name)
{
    return scene->pool.nodes[name_index_get(&scene->inventory.node_names, (char[]){name, '\0'})];
}

char scene_home(const struct scene *scene, size_t task)
{
    const uint32_t home = pool_home(&scene->pool, task);
    return *(home == NO_NODE ? "-" : inventory_node_name(&scene->inventory, home));
}

const wire_envelope *scene_ask(struct scene *scene, size_t tenant, struct process *to,
                               const ProtobufCMessage *body)
{
    scene->answer = NULL;
    world_tell(scene->world, pool_agent(&scene->pool, tenant)->identity.id, to,
               pool_charter(&scene->pool), body);
    return scene->answer;
}

const wire_snapshot *scene_probe(struct scene *scene, size_t tenant, char node)
{
    const wire_envelope *answer =
        scene_ask(scene, tenant, scene_node(scene, node), &WIRE(probe)->base);
    cr_assert_not_null(answer);
    return answer->snapshot;
}

void scene_propose(struct scene *scene, size_t task, char target)
{
    const char source = scene_home(scene, task);
    const wire_snapshot *from = scene_probe(scene, task, source);
    wire_touch *leaves =
        WIRE(touch, .node = scene_node(scene, source)->identity.id, .version = from->version);
    wire_touch *joins = WIRE(touch, .node = scene_node(scene, target)->identity.id,
                             .version = scene_probe(scene, task, target)->version);
    const bool source_is_first = leaves->node < joins->node;
    wire_touch *touches[] = {source_is_first ? leaves : joins, source_is_first ? joins : leaves};
    wire_step *step =
        WIRE(step, .from = !source_is_first, .to = source_is_first, .kind = STEP_PLACE);
    for (size_t i = 0; i < from->n_residents; i++)
        if (from->residents[i]->task)
            step->copy = from->residents[i]->copy;
    scene_ask(scene, task, scene_node(scene, source),
              &WIRE(propose, .request = 1, .n_touches = 2, .touches = touches, .n_steps = 1,
                    .steps = &step)
                   ->base);
}

void scene_cancel(struct scene *scene, size_t task)
{
    scene_ask(scene, task, pool_agent(&scene->pool, task),
              &WIRE(unwant, .n_tasks = 1, .tasks = &(uint64_t){task + 1})->base);
}

void scene_drop(struct scene *scene, Wire__Envelope__BodyCase body)
{
    scene->dropped = body;
}

void scene_lose(struct scene *scene, char node)
{
    world_lose(scene->world, scene_node(scene, node));
}

void scene_restart(struct scene *scene, char node)
{
    world_power_off(scene->world, scene_node(scene, node));
    world_start_after(scene->world, scene_node(scene, node), 0);
    scene_run_seconds(scene, 1);
}

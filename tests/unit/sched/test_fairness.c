/* The run queue's policy, on a simulated clock, so that the machine's load does not matter. */
#include "actor.h"
#include "sched/run_queue.h"

#include <string.h>

#define US ((uint64_t)1000)
#define FOR_EVER (3600 * NS_PER_SECOND)
enum { CARRIERS = 2, MAX_PLAYERS = 1300 };

/* It works for a time, and then sleeps, again and again. */
typedef struct Player {
    Task task;
    Safepoint safepoint;
    uint64_t work, sleep;
    uint64_t left, wakes_at, queued_at; /* `wakes_at` is 0 unless it is asleep */
    uint64_t used, longest_wait;
} Player;

static struct {
    Sched *sched;
    RunQueue queue;
    PairingHeap lanes[CARRIERS + 1];
    Player players[MAX_PLAYERS];
    size_t count;
    uint64_t now;
    struct Turn {
        Player *player;
        uint64_t began_at, ends_at, slice;
    } turns[CARRIERS];
} game;

static int begin_game(UNUSED void **state) {
    memset(&game, 0, sizeof game);
    game.sched = sched_new(&(SchedOptions){.carriers = CARRIERS});
    run_queue_init(&game.queue, game.lanes);
    game.now = 1;
    return 0;
}

static int end_game(UNUSED void **state) {
    for (size_t i = 0; i < game.count; i++) task_group_release(game.players[i].task.group);
    sched_free(game.sched);
    return 0;
}

static void enqueue(Player *player) {
    player->wakes_at = 0;
    player->queued_at = game.now;
    run_queue_add(&game.queue, &player->task, game.now);
}

static Player *add_players(size_t count, uint64_t work, uint64_t sleep, TaskGroup *group) {
    Player *first = &game.players[game.count];
    for (Player *player = first; player < first + count; player++) {
        *player = (Player){.work = work, .sleep = sleep, .left = work};
        player->task.safepoint = &player->safepoint;
        player->task.group = task_group_retain(group);
        enqueue(player);
    }
    game.count += count;
    return first;
}

static void end_turn(struct Turn *turn) {
    Player *player = turn->player;
    uint64_t time = game.now - turn->began_at;
    player->used += time;
    player->left -= time;
    player->task.account.last_turn = time;
    player->task.account.active_at = game.now;
    run_queue_charge(&game.queue, &player->task, time, player->task.group ? turn->slice : 0, game.now);
    turn->player = NULL;
    if (player->left != 0) {
        enqueue(player);
    } else {
        player->left = player->work;
        player->wakes_at = game.now + player->sleep;
    }
}

static void begin_turn(struct Turn *turn, unsigned lane) {
    Task *task = run_queue_take(&game.queue, lane, &turn->slice);
    if (!task) return;
    Player *player = turn->player = CONTAINER_OF(task, Player, task);
    task->has_run = true;
    if (task->pinned) task->lane = (uint16_t)lane;
    player->longest_wait = MAX(player->longest_wait, game.now - player->queued_at);
    turn->began_at = game.now;
    turn->ends_at = game.now + MIN(turn->slice, player->left);
}

static void play_for(uint64_t duration) {
    for (uint64_t end = game.now + duration; game.now < end;) {
        uint64_t next = end;
        for (Player *player = game.players; player < game.players + game.count; player++) {
            if (player->wakes_at != 0 && player->wakes_at <= game.now) enqueue(player);
            if (player->wakes_at != 0) next = MIN(next, player->wakes_at);
        }
        for (unsigned i = 0; i < CARRIERS; i++) {
            if (!game.turns[i].player) begin_turn(&game.turns[i], i + 1);
            if (game.turns[i].player) next = MIN(next, game.turns[i].ends_at);
        }
        game.now = next;
        for (unsigned i = 0; i < CARRIERS; i++) {
            if (game.turns[i].player && game.turns[i].ends_at == next) end_turn(&game.turns[i]);
        }
    }
}

static uint64_t used_ms(const Player *players, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += players[i].used;
    return total / NS_PER_MS;
}

static void a_new_task_waits_only_for_the_first_slices_of_new_spinners(UNUSED void **state) {
    add_players(100, FOR_EVER, 0, NULL);
    const Player *fresh = add_players(1, 50 * US, FOR_EVER, NULL);
    play_for(12 * NS_PER_MS);
    assert_int_equal(fresh->used, 50 * US);
}

static void a_sleeper_goes_ahead_of_those_that_only_pause(UNUSED void **state) {
    add_players(1000, 500 * US, NS_PER_MS, NULL);
    play_for(NS_PER_SECOND);
    Player *sleeper = add_players(1, 20 * US, NS_PER_MS, NULL);
    play_for(300 * NS_PER_MS);
    sleeper->longest_wait = 0;
    play_for(3 * NS_PER_SECOND);
    assert_in_range(sleeper->longest_wait, 0, SLICE);
}

static void a_crowd_of_sleepers_does_not_starve_a_spinner(UNUSED void **state) {
    add_players(99, 500 * US, 10 * NS_PER_MS, NULL);
    const Player *spinner = add_players(1, FOR_EVER, 0, NULL);
    play_for(5 * NS_PER_SECOND);
    assert_in_range(used_ms(spinner, 1), 40, 200); /* an equal share is 100 */
}

/* Each of the crowd is forgiven all that it uses, and together they want six times the machine. */
static void add_crowd_of_light_sleepers(bool in_groups) {
    for (size_t i = 0; i < 300; i++) {
        TaskGroup *group = in_groups ? task_group_new(game.sched) : NULL;
        add_players(1, (32 + i % 16) * US, NS_PER_MS, group);
        task_group_release(group);
    }
    play_for(2 * NS_PER_SECOND);
}

static void assert_that_new_tasks_wait_a_few_rounds(void) {
    for (int i = 0; i < 5; i++) {
        const Player *fresh = add_players(1, 50 * US, FOR_EVER, NULL);
        play_for(80 * NS_PER_MS); /* a round takes 6 ms */
        assert_int_equal(fresh->used, 50 * US);
    }
}

static void a_crowd_of_sleepers_does_not_keep_a_new_task_waiting(UNUSED void **state) {
    add_crowd_of_light_sleepers(false);
    assert_that_new_tasks_wait_a_few_rounds();
}

static void nor_does_a_crowd_of_groups(UNUSED void **state) {
    add_crowd_of_light_sleepers(true);
    assert_that_new_tasks_wait_a_few_rounds();
}

static void those_that_use_less_go_ahead_of_a_crowd_of_sleepers(UNUSED void **state) {
    Player *brief = add_players(1, 10 * US, NS_PER_MS, NULL), *rare = add_players(1, 150 * US, 200 * NS_PER_MS, NULL);
    add_crowd_of_light_sleepers(false);
    brief->longest_wait = rare->longest_wait = 0;
    play_for(NS_PER_SECOND);
    assert_in_range(brief->longest_wait, 0, FIRST_SLICE);
    assert_in_range(rare->longest_wait, 0, FIRST_SLICE);
}

static void a_group_gets_one_share_however_many_it_has(UNUSED void **state) {
    TaskGroup *crowd = task_group_new(game.sched), *single = task_group_new(game.sched);
    const Player *many = add_players(100, FOR_EVER, 0, crowd), *one = add_players(1, FOR_EVER, 0, single);
    play_for(NS_PER_SECOND);
    assert_in_range(used_ms(one, 1), 950, 1000);
    const Player *lone = add_players(2, FOR_EVER, 0, NULL);
    Player *sleeper = add_players(1, 20 * US, 5 * NS_PER_MS, crowd);
    play_for(2 * NS_PER_SECOND);
    assert_in_range(used_ms(many, 100), 1900, 2100);
    assert_in_range(used_ms(lone, 1), 950, 1050);
    assert_in_range(sleeper->longest_wait, 0, 3 * SLICE);
    task_group_release(crowd);
    task_group_release(single);
}

static void neither_pinning_nor_new_tasks_get_a_group_more(UNUSED void **state) {
    TaskGroup *pinning = task_group_new(game.sched), *spawning = task_group_new(game.sched);
    Player *pinned = add_players(20, FOR_EVER, 0, pinning);
    for (size_t i = 0; i < 20; i++) pinned[i].task.pinned = true;
    const Player *lone = add_players(2, FOR_EVER, 0, NULL), *spawned = lone + 2;
    for (size_t i = 0; i < 1000; i++) {
        add_players(1, 5 * NS_PER_MS, FOR_EVER, spawning);
        play_for(NS_PER_MS);
    }
    assert_in_range(used_ms(pinned, 20), 450, 550);
    assert_in_range(used_ms(spawned, 1000), 450, 550);
    task_group_release(pinning);
    task_group_release(spawning);
}

static void a_task_that_serves_all_is_prompt_but_cannot_take_everything(UNUSED void **state) {
    const Player *spinners = add_players(100, FOR_EVER, 0, NULL);
    Player *busy = add_players(1, 300 * US, NS_PER_MS, NULL); /* far more than one share */
    busy->task.serves_all = true;
    play_for(500 * NS_PER_MS);
    busy->longest_wait = 0;
    play_for(NS_PER_SECOND);
    assert_in_range(busy->longest_wait, 0, SLICE);
    Player *flooded = add_players(CARRIERS, FOR_EVER, 0, NULL);
    for (size_t i = 0; i < CARRIERS; i++) flooded[i].task.serves_all = true;
    uint64_t before = used_ms(spinners, 100);
    play_for(3 * NS_PER_SECOND);
    assert_in_range(used_ms(spinners, 100) - before, 1200, 3000);
}

static void a_task_that_is_handed_a_slice_is_credited_with_its_sleep(UNUSED void **state) {
    add_players(100, FOR_EVER, 0, NULL);
    Task handed = {0};
    for (int i = 0; i < 200; i++) {
        play_for(10 * NS_PER_MS);
        run_queue_note_wake(&game.queue, &handed, game.now);
        assert_true(run_queue_is_in_credit(&game.queue, &handed));
        run_queue_charge(&game.queue, &handed, 400 * US, 0, game.now); /* twice its share, and less than it earns */
    }
}

#define GAME(name) cmocka_unit_test_setup_teardown(name, begin_game, end_game)

int main(void) {
    const struct CMUnitTest tests[] = {
        GAME(a_new_task_waits_only_for_the_first_slices_of_new_spinners),
        GAME(a_sleeper_goes_ahead_of_those_that_only_pause),
        GAME(a_crowd_of_sleepers_does_not_starve_a_spinner),
        GAME(a_crowd_of_sleepers_does_not_keep_a_new_task_waiting),
        GAME(nor_does_a_crowd_of_groups),
        GAME(those_that_use_less_go_ahead_of_a_crowd_of_sleepers),
        GAME(a_group_gets_one_share_however_many_it_has),
        GAME(neither_pinning_nor_new_tasks_get_a_group_more),
        GAME(a_task_that_serves_all_is_prompt_but_cannot_take_everything),
        GAME(a_task_that_is_handed_a_slice_is_credited_with_its_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

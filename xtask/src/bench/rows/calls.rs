//! What a poll and each call cost.

use super::{Group, NO_GROWTH, Row, against_16};
use crate::bench::figure::Figure::{self, Call, OwnCall, Stopwatch};
use crate::bench::scenario::{
    self, CALLS, CONTROL_CALLS, QUEUE, QUEUE_OF_FOUR, RECOVERY_CALLS, Scenario, TRACED,
};
use crate::bench::shape::Shape;
use crate::bench::source::QUEUED_JOBS;

pub fn all() -> Vec<Row> {
    [polls(), task_calls(), supervisor_calls(), queue()]
        .into_iter()
        .flatten()
        .collect()
}

fn table(group: Group, rows: &[(&str, &'static Scenario, Figure)]) -> Vec<Row> {
    rows.iter()
        .map(|&(label, scenario, figure)| Row::new(group, scenario, label, figure))
        .collect()
}

fn polls() -> Vec<Row> {
    let row = |label: &str, scenario: &'static Scenario| {
        Row::new(Group::Polls, scenario, label, Figure::SupervisionPerPoll)
    };
    let traced = |label: &str, figure: Figure| Row::new(Group::Polls, &TRACED, label, figure);
    let tracing = || traced("tracing, a poll", Figure::TracingPerPoll);
    vec![
        row("a poll: the shell alone", &scenario::DEAF_POLL),
        row(
            "a poll: the shell, `select` and `wait_shutdown`",
            &scenario::UNTRACED,
        )
        .headline("instructions added to a worker's poll"),
        row(
            "a poll: the shell and `until_shutdown`",
            &scenario::UNTIL_POLL,
        ),
        row(
            "a poll: the shell, `select`, `wait_shutdown` and `beat`",
            &scenario::WATCHED_POLL,
        ),
        row(
            "a poll of a `spawn:` task: `select` and `wait_shutdown`",
            &scenario::SPAWN_POLL,
        ),
        tracing(),
        tracing().on(Shape::Layered, 256),
        traced(
            "tracing, against 16 nodes",
            against_16(&Figure::TracingPerPoll),
        )
        .on(Shape::Layered, 256)
        .target(NO_GROWTH),
    ]
}

fn task_calls() -> Vec<Row> {
    table(
        Group::TaskCalls,
        &[
            ("`shutdown_requested`", &CALLS, Call("shutdown_requested")),
            (
                "`ack_dropped`, the call alone",
                &CALLS,
                Stopwatch("ack_dropped"),
            ),
            ("`is_running`", &CALLS, Call("is_running")),
            ("`is_disabled`", &CALLS, Call("is_disabled")),
            ("`is_detached`", &CALLS, Call("is_detached")),
            ("`is_busy`", &CONTROL_CALLS, Call("is_busy")),
            ("`status`", &CALLS, OwnCall("status")),
            ("`wait_up`, already up", &CALLS, OwnCall("wait_up")),
            ("`wait_down`, already down", &CALLS, OwnCall("wait_down")),
            ("`request_restart`", &CALLS, OwnCall("request_restart")),
            ("`set_detached(true)`", &CALLS, Call("detach")),
            ("`set_detached(false)`", &CALLS, Call("attach")),
            (
                "`set_disabled(true)`, already stopped",
                &CALLS,
                Call("disable"),
            ),
            (
                "`set_disabled(false)`, staying stopped",
                &CALLS,
                Call("enable"),
            ),
            (
                "`mark_busy`, with no driver",
                &CONTROL_CALLS,
                Call("mark_busy"),
            ),
            (
                "`mark_idle`, with no driver",
                &CONTROL_CALLS,
                Call("mark_idle"),
            ),
            ("`beat`", &RECOVERY_CALLS, Call("beat")),
            (
                "`unwatched`, on a ready future",
                &RECOVERY_CALLS,
                OwnCall("unwatched"),
            ),
            ("`clear_ready`", &RECOVERY_CALLS, Call("clear_ready")),
            ("`set_ready`", &RECOVERY_CALLS, Call("set_ready")),
            ("a slot's `provide`", &CALLS, Call("provide")),
            ("a slot's `get`", &CALLS, Call("get")),
            ("a slot's `take`", &CALLS, Call("take")),
            ("a slot's `restore`", &CALLS, Call("restore")),
            ("a `SpawnerSlot`'s `set`", &CALLS, Call("set_spawner")),
            ("a `SpawnerSlot`'s `get`", &CALLS, Call("get_spawner")),
        ],
    )
}

fn supervisor_calls() -> Vec<Row> {
    table(
        Group::SupervisorCalls,
        &[
            ("`stop_node`", &CALLS, Call("stop_node")),
            ("`start_node`", &CALLS, Call("start_node")),
            ("`try_stop_node`", &CALLS, OwnCall("try_stop_node")),
            ("`try_start_node`", &CALLS, OwnCall("try_start_node")),
            (
                "`feed_watchdog`, one feed",
                &RECOVERY_CALLS,
                OwnCall("feed_watchdog"),
            ),
            ("`restart`", &RECOVERY_CALLS, Call("restart")),
            (
                "`request_control`, with no driver",
                &CONTROL_CALLS,
                Call("request_control"),
            ),
            (
                "`wait_control`, with a request waiting",
                &CONTROL_CALLS,
                Call("wait_control"),
            ),
            (
                "`apply_control`, `Deactivate`",
                &CONTROL_CALLS,
                Call("deactivate"),
            ),
            (
                "`apply_control`, `Activate`",
                &CONTROL_CALLS,
                Call("activate"),
            ),
            (
                "`request_scale`, and a pass of `run_pools`",
                &CONTROL_CALLS,
                Call("request_scale"),
            ),
        ],
    )
}

fn queue() -> Vec<Row> {
    let burst = format!("{QUEUED_JOBS} jobs at once, one member");
    table(
        Group::Queue,
        &[
            ("a job, one idle member", &QUEUE, Call("job")),
            (&burst, &QUEUE, Call("burst")),
            ("a job, four idle members", &QUEUE_OF_FOUR, Call("job")),
        ],
    )
}

//! Watchdogs and restarts around a `WorkQueue`.

use chancery::{DeferredShrink, WorkQueue};

use crate::support::*;

supervisor_graph! {
    pool CREW = [Terminate], task: member, watchdog: 1s, restart: on_failure,
        policy: DeferredShrink::new(Duration::from_secs(1)), min: 1, max: 1;
    node SENDER = OnDemand, task: sender, watchdog: 100ms;
}

static JOBS: WorkQueue<u64, 1> = WorkQueue::new(&CREW);

async fn member(node: Node) {
    while let Some(millis) = JOBS.receive(node).await {
        Timer::after_millis(millis).await;
        note(format_args!("job of {millis} done"));
    }
}

async fn sender(_: Node) {
    for millis in [900, 901, 902] {
        JOBS.send(millis).await;
    }
}

#[chancery_sim::test]
async fn waiting_for_a_job_is_exempt_but_doing_one_is_not(sim: Sim) {
    run(sim, &GRAPH);
    until(sim, 60_000).await;
    expect_status(&CREW[0], "running");
    JOBS.send(5000).await;
    JOBS.send(10).await;
    until(sim, 70_000).await;
    expect(&["61110 job of 10 done"]);
    expect_status(
        &CREW[0],
        "running, 1 restart, last fault: missed its heartbeat",
    );
}

#[chancery_sim::test]
async fn waiting_for_room_is_exempt(sim: Sim) {
    run(sim, &GRAPH);
    sim.settle().await;
    let _lease = SENDER.acquire().await.unwrap();
    until(sim, 5000).await;
    expect(&[
        "900 job of 900 done",
        "1801 job of 901 done",
        "2703 job of 902 done",
    ]);
}

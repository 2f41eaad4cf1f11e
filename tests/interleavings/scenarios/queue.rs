//! A work queue's senders against its pool's members.

use chancery::{
    PoolStats, ScaleAction, ScalingPolicy, Supervisor, TaskNode, WorkQueue, supervisor_graph,
};
use embassy_time::Instant;

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, Run};

supervisor_graph! {
    executor OTHER;
    pool CREW = [Terminate, Terminate], executor: OTHER, task: work(&JOBS),
        policy: Thrifty = Thrifty, min: 2, max: 2;
}
const SUPERVISOR: Supervisor<2> = Supervisor::new(&GRAPH);

static JOBS: WorkQueue<usize, 1> = WorkQueue::new(&CREW);

/// The sender of a job writes this, and then whoever takes it.
static TOUCHES: [Data; 2] = [const { Data::new() }; 2];

/// Keeps no idle member.
pub struct Thrifty;

impl ScalingPolicy for Thrifty {
    fn decide(&self, stats: PoolStats, _: Instant) -> ScaleAction {
        match stats.idle() {
            0 => ScaleAction::None,
            _ => ScaleAction::Shrink,
        }
    }
}

fn job(number: usize) -> usize {
    TOUCHES[number].increment();
    number
}

async fn work(node: &'static TaskNode, jobs: &WorkQueue<usize, 1>) {
    let _run = Run::begin(node);
    while let Some(number) = jobs.receive(node).await {
        TOUCHES[number].increment();
    }
}

fn start(board: &Board) {
    OTHER.set(CORE_1);
    board.start(SUPERVISOR);
}

fn assert_each_done_once(count: usize) {
    assert!(TOUCHES[..count].iter().all(|touches| touches.read() == 2));
}

#[test]
fn two_senders_share_a_queue_with_room_for_one() {
    explore(|board| {
        start(board);
        board.spawn(CORE_0, async { JOBS.send(job(0)).await });
        board.spawn(CORE_2, async { JOBS.send(job(1)).await });
        board.race(3);
        assert_each_done_once(2);
        assert!(JOBS.is_empty() && !CREW.iter().any(TaskNode::is_busy));
    });
}

#[test]
fn receivers_on_two_cores_take_one_job_each() {
    explore(|board| {
        // A pool has one executor, so these take its members' places.
        for (core, member) in [(CORE_0, &CREW[0]), (CORE_1, &CREW[1])] {
            board.spawn(core, async {
                TOUCHES[JOBS.receive(member).await.unwrap()].increment();
            });
        }
        board.spawn(CORE_2, async {
            JOBS.send(job(0)).await;
            JOBS.send(job(1)).await;
        });
        board.race(3);
        assert_each_done_once(2);
    });
}

#[test]
fn a_job_sent_during_a_teardown_is_done_once_by_the_next_start() {
    explore(|board| {
        start(board);
        board.spawn(CORE_0, async { SUPERVISOR.try_teardown().await.unwrap() });
        board.spawn(CORE_2, async { JOBS.try_send(job(0)).unwrap() });
        board.race(3);
        board.start(SUPERVISOR);
        assert_each_done_once(1);
    });
}

mod elastic {
    use chancery::{Supervisor, WorkQueue, supervisor_graph};

    use super::{Thrifty, assert_each_done_once, job, work};
    use crate::board::{CORE_0, CORE_1, CORE_2};
    use crate::explore::explore;
    use crate::witness::assert_running;

    supervisor_graph! {
        executor OTHER;
        pool CREW = [OnDemand], executor: OTHER, task: work(&JOBS),
        policy: Thrifty = Thrifty, min: 0, max: 1;
    }

    static JOBS: WorkQueue<usize, 1> = WorkQueue::new(&CREW);

    #[test]
    fn a_job_grows_an_empty_pool_even_one_that_is_shrinking() {
        explore(|board| {
            OTHER.set(CORE_1);
            board.supervise(Supervisor::new(&GRAPH), CORE_0);
            board.spawn(CORE_2, async {
                JOBS.send(job(0)).await;
                JOBS.send(job(1)).await;
            });
            board.race(3);
            assert_each_done_once(2);
            assert_running(&CREW[0], false);
        });
    }
}

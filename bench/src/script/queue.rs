//! Feeds jobs to a pool: one, and then as many as the queue holds.

use embassy_executor::Spawner;

use crate::contender;
use crate::graph::{MEMBERS_UP, NODE_COUNT, QUEUED_JOBS};
use crate::workers::queue::{JOBS, JOBS_DONE};

#[embassy_executor::task]
pub async fn run(spawner: Spawner) {
    window!("boot", starts: NODE_COUNT + MEMBERS_UP, stops: 0,
        spawner.spawn(contender::serve(spawner).unwrap()));
    window!("nothing", starts: 0, stops: 0, ());
    window!("job", starts: 0, stops: 0, JOBS.send(1).await);
    assert!(JOBS_DONE.get() == 1);
    window!("burst", starts: 0, stops: 0, (0..QUEUED_JOBS).try_for_each(|_| JOBS.try_send(1)));
    assert!(JOBS_DONE.get() as usize == 1 + QUEUED_JOBS);
    crate::probe::finish();
}

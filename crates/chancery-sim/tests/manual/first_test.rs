use chancery_sim::Sim;
use embassy_time::{Duration, Timer};

#[chancery_sim::test]
async fn a_finished_task_leaves_the_device_idle(sim: Sim) {
    let task = sim.spawn(Timer::after_secs(5));
    sim.advance(Duration::from_secs(5)).await;
    assert!(task.is_finished());

    let before = sim.polls();
    sim.advance(Duration::from_secs(3600)).await;
    assert_eq!(sim.polls(), before);
    assert_eq!(sim.next_deadline(), None);
}

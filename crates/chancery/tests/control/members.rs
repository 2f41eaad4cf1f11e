//! The kinds of member: elsewhere, hand-written, pausing, with resources, and failing.

use chancery::DeferredShrink;
use chancery_sim::current_core;

use crate::driver::*;
use crate::support::*;

/// Grows a pool of three to its limit, and lets it shrink back to one.
async fn breathe(sim: Sim, pool: &'static [TaskNode; 3]) {
    for member in pool {
        member.mark_busy();
        sim.advance(millis(10)).await;
    }
    assert!(pool.iter().all(TaskNode::is_running));
    pool.iter().for_each(TaskNode::mark_idle);
    sim.advance(seconds(60)).await;
}

const TWO_BREATHS: &str = "+p1 +p2 -p2 -p1 +p1 +p2 -p2 -p1";

mod elsewhere {
    use super::*;

    supervisor_graph! {
        executor OTHER;
        pool P = [Terminate, OnDemand, OnDemand], executor: OTHER, task: member,
            policy: DeferredShrink::new(seconds(1)), min: 1, max: 3;
    }

    async fn member(node: &'static TaskNode) {
        // Held across the await, so that the future is not `Send`.
        let core = std::rc::Rc::new(current_core());
        serve(node).await;
        assert_eq!(*core, 1);
    }

    with_each_driver!(a_pool_on_core_1_is_scaled_from_core_0);

    async fn a_pool_on_core_1_is_scaled_from_core_0(sim: Sim, driver: Driver) {
        OTHER.set(sim.core().spawner());
        driver.boot(sim, &GRAPH).await;
        breathe(sim, &P).await;
        breathe(sim, &P).await;
        assert_eq!(journal_line(), TWO_BREATHS);
    }
}

mod hand_written {
    use super::*;

    supervisor_graph! {
        executor TIER;
        pool P = [Terminate, OnDemand, OnDemand], executor: TIER, spawn: member(80),
            policy: DeferredShrink::new(seconds(1)), min: 1, max: 3;
    }

    #[embassy_executor::task(pool_size = P_MEMBERS)]
    async fn member(node: &'static TaskNode, port: u16) {
        assert_eq!(port, 80);
        serve(node).await;
        node.ack_dropped();
    }

    with_each_driver!(a_spawn_pool_on_a_tier_scales_and_cycles);

    async fn a_spawn_pool_on_a_tier_scales_and_cycles(sim: Sim, driver: Driver) {
        TIER.set(sim.tier(1).spawner());
        driver.boot(sim, &GRAPH).await;
        breathe(sim, &P).await;
        breathe(sim, &P).await;
        assert_eq!(journal_line(), TWO_BREATHS);
        deactivate(&P[0]);
        activate(&P[0]);
        assert_idle(sim).await;
        assert_eq!(journal_line(), "-p0 +p0");
    }
}

mod pause {
    use super::*;

    supervisor_graph! {
        pool P = [Pause, Pause, Pause], task: pausing,
            policy: DeferredShrink::new(seconds(1)), min: 1, max: 3;
    }

    with_each_driver!(
        pause_members_are_parked_and_resumed_by_scaling,
        pause_members_above_min_resume_at_wake_and_are_shed,
    );

    async fn pause_members_are_parked_and_resumed_by_scaling(sim: Sim, driver: Driver) {
        driver.boot(sim, &GRAPH).await;
        sim.advance(seconds(2)).await;
        breathe(sim, &P).await;
        assert_eq!(journal_line(), "|p2 |p1 >p1 >p2 |p2 |p1");
    }

    async fn pause_members_above_min_resume_at_wake_and_are_shed(sim: Sim, driver: Driver) {
        let supervisor = driver.boot(sim, &GRAPH).await;
        P[0].mark_busy();
        sim.settle().await;
        supervisor.teardown().await;
        supervisor.resume_pausable();
        sim.settle().await;
        assert_eq!(running(&P), "p0 p1 p2");
        assert!(!P[0].is_busy());
        sim.advance(seconds(2)).await;
        assert_eq!(running(&P), "p0");
    }
}

mod resources {
    use super::*;

    supervisor_graph! {
        node PLAIN = Terminate, task: serve;
        pool P = [Terminate, OnDemand, OnDemand], task: member,
            resources: [STEP: shared u32, TOTAL: u32],
            policy: DeferredShrink::new(seconds(1)), min: 1, max: 3;
    }

    async fn member(node: &'static TaskNode, step: u32, total: &mut u32) {
        *total += step;
        serve(node).await;
    }

    #[test]
    fn members_know_their_index_and_are_named_by_it() {
        let members = P.each_ref().map(|node| (node.name, node.pool_index()));
        assert_eq!(members, [("p0", Some(0)), ("p1", Some(1)), ("p2", Some(2))]);
        assert_eq!(PLAIN.pool_index(), None);
    }

    with_each_driver!(
        members_share_one_slot_and_each_borrow_their_own,
        growth_into_an_empty_slot_is_only_recorded,
    );

    async fn members_share_one_slot_and_each_borrow_their_own(sim: Sim, driver: Driver) {
        STEP.provide(1);
        for (slot, total) in TOTAL.iter().zip([10, 20, 30]) {
            slot.provide(total);
        }
        let supervisor = driver.boot(sim, &GRAPH).await;
        breathe(sim, &P).await;
        breathe(sim, &P).await;
        supervisor.teardown().await;
        let totals = TOTAL.each_ref().map(|slot| slot.take());
        assert_eq!(totals, [Some(11), Some(22), Some(32)]);
        assert_eq!(STEP.get(), Some(1));
    }

    async fn growth_into_an_empty_slot_is_only_recorded(sim: Sim, driver: Driver) {
        STEP.provide(1);
        TOTAL[0].provide(0);
        TOTAL[2].provide(0);
        driver.boot(sim, &GRAPH).await;
        P[0].mark_busy();
        sim.advance(seconds(1)).await;
        assert!(matches!(
            P[1].status().last_fault,
            Some(Cause::SlotEmpty(_))
        ));
        assert_eq!(running(&P), "p0 p2");
    }
}

mod quitting {
    use super::*;

    supervisor_graph! {
        pool P = [Terminate], task: quit, backoff: 1s..4s,
            policy: DeferredShrink::new(seconds(1)), min: 1, max: 1;
    }

    async fn quit(node: &'static TaskNode) {
        mark('+', node);
    }

    with_each_driver!(a_member_that_keeps_exiting_is_replaced_with_back_off);

    async fn a_member_that_keeps_exiting_is_replaced_with_back_off(sim: Sim, driver: Driver) {
        let supervisor = driver.boot(sim, &GRAPH).await;
        for delay in [1000, 2000, 4000, 4000] {
            sim.advance(millis(delay - 1)).await;
            assert_eq!(journal_line(), "");
            sim.advance(millis(1)).await;
            assert_eq!(journal_line(), "+p0");
        }
        supervisor.teardown().await;
        assert_idle(sim).await;
    }
}

#[chancery_sim::test]
async fn a_pool_with_no_policy_keeps_every_member_up_without_a_driver(sim: Sim) {
    supervisor_graph! { pool P = [Terminate; 3], task: serve; }
    started(sim, &GRAPH).await;
    assert_eq!((P_MIN, P_MAX), (3, 3));
    assert_eq!(running(&P), "p0 p1 p2");
    assert_idle(sim).await;
}

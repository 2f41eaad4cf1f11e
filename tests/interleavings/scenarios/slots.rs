//! Slots that are filled or emptied from another core.

use chancery::{Supervisor, TaskNode, supervisor_graph};

use crate::board::{Board, CORE_0, CORE_1, CORE_2};
use crate::explore::explore;
use crate::witness::{Data, assert_running, counts, serve};

supervisor_graph! {
    executor OTHER;
    node MODEM = Terminate, executor: OTHER, task: modem, resources: [UART: Uart];
}
const SUPERVISOR: Supervisor<1> = Supervisor::new(&GRAPH);

static USES: [Data; 2] = [const { Data::new() }; 2];
static DROPS: [Data; 2] = [const { Data::new() }; 2];

pub struct Uart(usize);

impl Uart {
    fn new(number: usize) -> Self {
        USES[number].increment();
        Self(number)
    }
}

impl Drop for Uart {
    fn drop(&mut self) {
        USES[self.0].increment();
        DROPS[self.0].increment();
    }
}

async fn modem(node: &'static TaskNode, uart: &mut Uart) {
    USES[uart.0].increment();
    serve(node).await;
    USES[uart.0].increment();
}

fn start(board: &Board) {
    board.spawn(CORE_0, async {
        SUPERVISOR.try_start(CORE_0).await.unwrap();
        assert_eq!(counts(&MODEM), (1, 0));
    });
}

#[test]
fn a_value_provided_during_the_first_start_starts_its_node() {
    explore(|board| {
        OTHER.set(CORE_1);
        start(board);
        board.spawn(CORE_2, async { UART.provide(Uart::new(0)) });
        board.race(3);
        assert!(UART.take().is_none());
    });
}

#[test]
fn an_executor_set_during_the_first_start_starts_its_node() {
    explore(|board| {
        UART.provide(Uart::new(0));
        start(board);
        board.spawn(CORE_1, async { OTHER.set(CORE_1) });
        board.race(2);
    });
}

#[test]
fn those_who_wait_for_an_executor_hear_of_it() {
    explore(|board| {
        board.spawn(CORE_0, OTHER.ready());
        board.spawn(CORE_2, OTHER.ready());
        board.spawn(CORE_1, async { OTHER.set(CORE_1) });
        board.race(3);
    });
}

#[test]
fn a_loan_is_back_when_teardown_returns() {
    explore(|board| {
        OTHER.set(CORE_1);
        UART.provide(Uart::new(0));
        board.start(SUPERVISOR);
        board.spawn(CORE_2, async {
            SUPERVISOR.try_teardown().await.unwrap();
            drop(UART.take().expect("it is back"));
        });
        board.race(3);
        assert_eq!(DROPS[0].read(), 1);
    });
}

#[test]
fn a_newer_value_wins_over_a_returning_loan() {
    explore(|board| {
        OTHER.set(CORE_1);
        UART.provide(Uart::new(0));
        board.start(SUPERVISOR);
        MODEM.set_disabled(true);
        board.spawn(CORE_2, async { UART.provide(Uart::new(1)) });
        board.race(3);
        assert_eq!([DROPS[0].read(), DROPS[1].read()], [1, 0]);
        assert_eq!(UART.take().map(|uart| uart.0), Some(1));
    });
}

#[test]
fn a_value_taken_and_restored_during_a_start_reaches_the_worker_once() {
    explore(|board| {
        OTHER.set(CORE_1);
        UART.provide(Uart::new(0));
        board.attach(SUPERVISOR);
        start(board);
        board.spawn(CORE_2, async {
            if let Some(uart) = UART.take() {
                USES[uart.0].increment();
                UART.restore(uart);
            }
        });
        board.race(3);
        assert_running(&MODEM, true);
        assert!(UART.take().is_none() && DROPS[0].read() == 0);
    });
}

mod provided {
    use chancery::{Supervisor, TaskNode, supervisor_graph};

    use crate::board::{CORE_1, CORE_2};
    use crate::explore::explore;
    use crate::witness::{Run, counts, runs, serve};

    supervisor_graph! {
        executor ONE;
        executor TWO;
        node NET = Terminate, executor: ONE, task: net, provides: [STACK];
        node APP = Terminate, executor: TWO, task: app, resources: [STACK: shared u32];
    }

    async fn net(node: &'static TaskNode) {
        let _run = Run::begin(node);
        STACK.provide(runs(node).begun.read());
        node.wait_shutdown().await;
    }

    async fn app(node: &'static TaskNode, stack: u32) {
        assert_eq!(stack, runs(&NET).begun.read(), "an earlier run's handle");
        serve(node).await;
    }

    #[test]
    fn a_consumer_gets_the_handle_of_a_restarted_provider() {
        explore(|board| {
            ONE.set(CORE_1);
            TWO.set(CORE_2);
            board.start(Supervisor::new(&GRAPH));
            NET.request_restart();
            board.race(3);
            assert_eq!([counts(&NET), counts(&APP)], [(2, 1); 2]);
        });
    }
}

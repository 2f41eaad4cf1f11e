//! A TCP echo server for three clients at once, on embassy-net and QEMU's mps2-an521.
//!
//! The servers run only while the stack has an address, and the stack's runner outlasts them, so
//! each can reset its connection before it stops. Run it with `cargo xtask qemu echo`.
#![no_std]
#![no_main]

use board_common::println;
use board_mps2_an521::lan9118::Lan9118;
use chancery::{Event, Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_net::tcp::{Error, TcpSocket};
use embassy_net::{Config, ConfigV4, Runner, Stack, StackResources};
use embassy_time::Duration;
use embedded_io_async::Write;
use static_cell::StaticCell;

board_common::fail_on_panic!();

const PORT: u16 = 1234;
const ADDRESS_LOST: u8 = 1;
/// The emulated board has no source of randomness. A real one must use its own.
const SEED: u64 = 521;

supervisor_graph! {
    on_event: print;

    // embassy-net's types are not `Send`, so their slots are `local`.
    node NET = Terminate, task: net, resources: [RUNNER: local Runner<'static, Lan9118>], cancel;

    // Without `restart:`, a DHCP server that is silent for `start_timeout:` would be fatal.
    node ADDRESS = Terminate, deps: [NET], task: address,
        resources: [STACK: local shared Stack<'static>], reports_ready, restart: on_failure;

    // All three always run: embassy-net has no backlog, and refuses a client if no socket listens.
    pool ECHO = [Terminate; 3], deps: [ADDRESS], task: echo,
        resources: [STACK: local shared Stack<'static>];
}

fn print(event: Event) {
    println!("{event}");
}

async fn net(runner: &mut Runner<'static, Lan9118>) -> ! {
    runner.run().await
}

/// Is up while the stack has an address. Only a failure stops dependents, so its loss is an `Err`.
async fn address(node: &'static TaskNode, stack: Stack<'static>) -> Result<(), u8> {
    stack.wait_config_up().await;
    node.set_ready();
    match node.until_shutdown(stack.wait_config_down()).await {
        Some(()) => Err(ADDRESS_LOST),
        None => Ok(()),
    }
}

async fn echo(node: &'static TaskNode, stack: Stack<'static>) {
    let (mut received, mut to_send) = ([0; 1024], [0; 1024]);
    while !node.shutdown_requested() {
        let mut socket = TcpSocket::new(stack, &mut received, &mut to_send);
        socket.set_keep_alive(Some(Duration::from_secs(5)));
        socket.set_timeout(Some(Duration::from_secs(15)));
        match node.until_shutdown(serve(&mut socket, stack)).await {
            Some(Ok(())) => {}
            Some(Err(error)) => println!("{}: {error:?}", node.name),
            None => {
                socket.abort();
                // With no link the reset is never sent, and a stop must not wait for it.
                let _ = embassy_time::with_timeout(Duration::from_secs(1), socket.flush()).await;
            }
        }
    }
}

async fn serve(socket: &mut TcpSocket<'_>, stack: Stack<'_>) -> Result<(), Error> {
    socket.accept(PORT).await.expect("the socket is new");
    let mut buffer = [0; 1024];
    loop {
        let length = socket.read(&mut buffer).await?;
        match &buffer[..length] {
            b"" => break,
            // These stand for a button and an expired lease. After either, the servers come back.
            b"restart\n" => NET.request_restart(),
            b"renew\n" => stack.set_config_v4(ConfigV4::Dhcp(Default::default())),
            bytes => socket.write_all(bytes).await?,
        }
    }
    socket.close();
    socket.flush().await
}

#[embassy_executor::task]
async fn supervise(spawner: Spawner) {
    // One more socket, for DHCP. A worker may run twice, so it cannot initialise a `StaticCell`.
    static SOCKETS: StaticCell<StackResources<{ ECHO_MEMBERS + 1 }>> = StaticCell::new();
    let sockets = SOCKETS.init(StackResources::new());
    let config = Config::dhcpv4(Default::default());
    let (stack, runner) = embassy_net::new(Lan9118::start(), config, sockets, SEED);
    RUNNER.provide(runner);
    STACK.provide(stack);
    Supervisor::new(&GRAPH).run(spawner).await
}

#[cortex_m_rt::entry]
fn main() -> ! {
    board_mps2_an521::init();
    board_mps2_an521::executor::run_thread(|spawner| spawner.spawn(supervise(spawner).unwrap()))
}

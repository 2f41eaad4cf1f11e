//! Blinks the LED, as an example of a node that pauses.

use core::sync::atomic::{AtomicU32, Ordering};

use chancery::TaskNode;
use embassy_time::{Duration, Timer};

use crate::failure::Failure;
use crate::provoke;

const LIT: Duration = Duration::from_millis(50);
const DARK: Duration = Duration::from_millis(950);

static BLINKS: AtomicU32 = AtomicU32::new(0);

pub trait Led {
    fn set_lit(&mut self, lit: bool);
}

/// The worker's own count. It would begin again if a stop ended the worker.
pub fn blinks() -> u32 {
    BLINKS.load(Ordering::Relaxed)
}

pub async fn run(node: &'static TaskNode, led: &mut impl Led) -> Result<(), Failure> {
    let mut blinks: u32 = 0;
    loop {
        provoke::until_shutdown(node, async {
            loop {
                led.set_lit(true);
                blinks = blinks.wrapping_add(1);
                BLINKS.store(blinks, Ordering::Relaxed);
                Timer::after(LIT).await;
                led.set_lit(false);
                Timer::after(DARK).await;
            }
        })
        .await?;
        led.set_lit(false);
        node.ack_dropped();
        node.wait_resume().await;
    }
}

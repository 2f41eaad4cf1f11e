//! Samples the temperature on the tier, and filters it on core 1.

use core::cell::Cell;

use chancery::TaskNode;
use embassy_sync::blocking_mutex::CriticalSectionMutex;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_time::{Duration, Ticker};
use heapless::{HistoryBuf, Vec};

use crate::failure::Failure;
use crate::graph::FILTER;
use crate::provoke;

const SAMPLE_PERIOD: Duration = Duration::from_millis(50);
const WINDOW: usize = 21;

static SAMPLES: Channel<CriticalSectionRawMutex, i32, 8> = Channel::new();
static MEDIAN: CriticalSectionMutex<Cell<Option<i32>>> = CriticalSectionMutex::new(Cell::new(None));

pub trait Sensor {
    /// `None` if the sensor has failed.
    fn read_millicelsius(&mut self) -> Option<i32>;
}

/// The median of the last second's samples, while the filter runs.
pub fn millicelsius() -> Option<i32> {
    MEDIAN.lock(Cell::get).filter(|_| FILTER.is_running())
}

pub async fn sample(node: &'static TaskNode, sensor: &mut impl Sensor) -> Result<(), Failure> {
    let mut ticker = Ticker::every(SAMPLE_PERIOD);
    provoke::until_shutdown(node, async {
        while let Some(sample) = sensor.read_millicelsius() {
            // The queue is full while the filter is stopped, and then nobody wants the sample.
            let _ = SAMPLES.try_send(sample);
            node.beat();
            ticker.next().await;
        }
        Failure::SensorSilent
    })
    .await
}

pub async fn filter(node: &'static TaskNode) -> Result<(), Failure> {
    SAMPLES.clear();
    MEDIAN.lock(|median| median.set(None));
    let mut window: HistoryBuf<i32, WINDOW> = HistoryBuf::new();
    provoke::until_shutdown(node, async {
        loop {
            // A silent sampler is the sampler's fault, so this wait needs no heartbeat.
            window.write(node.unwatched(SAMPLES.receive()).await);
            let mut sorted: Vec<i32, WINDOW> = window.iter().copied().collect();
            sorted.sort_unstable();
            MEDIAN.lock(|median| median.set(Some(sorted[sorted.len() / 2])));
            node.beat();
        }
    })
    .await
}

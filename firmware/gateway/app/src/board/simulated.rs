//! A stand-in for the sensor, on the boards that have none.

use embassy_time::Instant;

use crate::measure::Sensor;

const PERIOD_MS: u64 = 20_000;
const COLDEST_MILLICELSIUS: i32 = 20_000;

/// A temperature that swings between 20 and 25 degrees.
pub struct Thermometer;

impl Sensor for Thermometer {
    fn read_millicelsius(&mut self) -> Option<i32> {
        let phase = Instant::now().as_millis() % PERIOD_MS;
        let temperature = COLDEST_MILLICELSIUS + (phase.abs_diff(PERIOD_MS / 2) / 2) as i32;
        (!cfg!(feature = "broken-sensor")).then_some(temperature)
    }
}

//! Sixty nodes: a controller with eight channels of six nodes each, and what they share.
#![no_std]
#![no_main]

use core::sync::atomic::AtomicU32;

use chancery::{DeferredShrink, Supervisor, TaskNode, supervisor_graph};
use embassy_executor::Spawner;
use embassy_time::Duration;
use inspected::{broken, busy, idle};

macro_rules! controller {
    ($([$adc:ident $filter:ident $alarm:ident $control:ident $valve:ident $report:ident $sampler:ident])*) => {
        supervisor_graph! {
            crash_record: CRASHES;

            node CLOCKS = Terminate, task: idle::<16>;
            node FLASH = Terminate, deps: [CLOCKS], task: idle::<256>;
            node CONFIG = Terminate, deps: [FLASH], task: idle::<128>;
            node BUS = Terminate, deps: [CLOCKS], task: busy(8);
            node NET = Terminate, deps: [CONFIG], task: busy(15), restart: always;
            node MQTT = Terminate, deps: [NET], task: idle::<2048>, restart: always;
            node OTA = OnDemand, deps: [NET, FLASH], task: idle::<4096>, linger: 30s;
            node SHELL = Terminate, after: [CONFIG], task: reset, optional;
            pool HTTP = [Terminate, OnDemand, OnDemand, OnDemand], deps: [NET], task: idle::<1024>,
                policy: DeferredShrink::new(Duration::from_secs(2)), min: 1, max: 4;
            $(
                node $adc = Terminate, deps: [BUS], task: $sampler, restart: on_failure;
                node $filter = Terminate, deps: [$adc], task: idle::<96>;
                node $alarm = Terminate, deps: [$filter], task: idle::<8>;
                node $control = Terminate, deps: [$filter], task: idle::<32>;
                node $valve = Terminate, deps: [$control], task: idle::<8>;
                node $report = Terminate, deps: [$filter, MQTT], task: idle::<64>;
            )*
        }
    };
}

controller! {
    [ADC_1 FILTER_1 ALARM_1 CONTROL_1 VALVE_1 REPORT_1 sample]
    [ADC_2 FILTER_2 ALARM_2 CONTROL_2 VALVE_2 REPORT_2 broken]
    [ADC_3 FILTER_3 ALARM_3 CONTROL_3 VALVE_3 REPORT_3 sample]
    [ADC_4 FILTER_4 ALARM_4 CONTROL_4 VALVE_4 REPORT_4 sample]
    [ADC_5 FILTER_5 ALARM_5 CONTROL_5 VALVE_5 REPORT_5 sample]
    [ADC_6 FILTER_6 ALARM_6 CONTROL_6 VALVE_6 REPORT_6 sample]
    [ADC_7 FILTER_7 ALARM_7 CONTROL_7 VALVE_7 REPORT_7 sample]
    [ADC_8 FILTER_8 ALARM_8 CONTROL_8 VALVE_8 REPORT_8 sample]
}

#[unsafe(link_section = ".uninit.crash")]
static CRASHES: [AtomicU32; 5] = [const { AtomicU32::new(0) }; 5];

async fn reset(_: &'static TaskNode) {
    cortex_m::peripheral::SCB::sys_reset()
}

async fn sample(node: &'static TaskNode) {
    busy(node, 1).await;
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    board_mps2_an385::init();
    Supervisor::new(&GRAPH).run(spawner).await
}

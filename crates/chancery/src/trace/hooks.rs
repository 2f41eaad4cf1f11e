//! The symbols that embassy's `trace` feature calls.
#![expect(unsafe_code, reason = "embassy finds its hooks by name")]

#[unsafe(no_mangle)]
fn _embassy_trace_poll_start(executor: u32) {
    super::on_poll_start(executor);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_new(_executor: u32, _task: u32) {}

#[unsafe(no_mangle)]
fn _embassy_trace_task_end(executor: u32, task: u32) {
    super::on_task_end(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_exec_begin(executor: u32, task: u32) {
    super::on_task_exec_begin(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_exec_end(executor: u32, task: u32) {
    super::on_task_exec_end(executor, task);
}

#[unsafe(no_mangle)]
fn _embassy_trace_task_ready_begin(_executor: u32, _task: u32) {}

#[unsafe(no_mangle)]
fn _embassy_trace_executor_idle(executor: u32) {
    super::executor::on_pass_end(executor);
}

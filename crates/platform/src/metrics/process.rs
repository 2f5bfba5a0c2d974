//! The memory that this process uses, and may use.

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Metrics;

pub(crate) fn watch_process(metrics: &Metrics) {
    let resident = || read(|_, process| process.memory()).unwrap_or(0);
    metrics.sample("memory_bytes", "The resident memory of this process", &[], resident);
    metrics.sample("memory_limit_bytes", "Its cgroup's limit, or else the machine's memory", &[], || {
        read(|machine, process| {
            process.cgroup_limits().map_or(machine.total_memory(), |limits| limits.total_memory)
        })
        .unwrap_or(0)
    });
}

/// `None` on a system that does not tell.
fn read(figure: impl FnOnce(&System, &Process) -> u64) -> Option<i64> {
    let pid = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(figure(&system, system.process(pid)?) as i64)
}

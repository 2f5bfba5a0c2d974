use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use jishi_kernel::Actor;
use jishi_platform::reconcile::{Discrepancy, Reconciliation};

use crate::config::Config;

pub async fn run(config: Config, should_repair: bool) -> Result<ExitCode> {
    let print = move |Discrepancy { check, subject, detail }: &Discrepancy, is_repaired| {
        let remark = match (should_repair, is_repaired) {
            (false, _) => "",
            (true, true) => " (repaired)",
            (true, false) => " (needs a person)",
        };
        // A closed standard output must not cut the repairs short.
        let _ = writeln!(std::io::stdout(), "{} {subject}: {detail}{remark}", check.name);
    };
    let mut run = Reconciliation::with_listener(should_repair.then_some(Actor::COMMAND_LINE), print);
    let database = config.app.reconcile(&mut run).await.context("the checks did not finish")?;
    let checked: Vec<_> =
        run.checked_counts.iter().map(|(things, count)| format!("{things} {count}")).collect();
    let verdict = match (run.repaired, run.unrepaired) {
        (0, 0) if run.skipped_checks.is_empty() => "everything adds up".to_owned(),
        (0, 0) => "the rest adds up".to_owned(),
        (_, found) if !should_repair => format!("differences: {found}; --repair mends what it can"),
        (repaired, left) => format!("differences: {repaired} repaired, {left} left"),
    };
    let skipped: String = run.skipped_checks.iter().map(|what| format!("not checked: {what}\n")).collect();
    let _ = writeln!(std::io::stdout(), "checked {database}: {}\n{skipped}{verdict}", checked.join(", "));
    Ok(ExitCode::from(u8::from(run.unrepaired > 0)))
}

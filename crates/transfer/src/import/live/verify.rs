//! Comparing Jishi's members with the table, field by field. Nothing is written.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use jishi_kernel::page::pages;
use jishi_kernel::{Id, Result};
use jishi_platform::db::Database;
use jishi_profiles::import::page_of_all;

use super::source::{Fetched, Source};
use super::table_import::TableImport;
use crate::Settings;
use crate::import::members::Destination;
use crate::import::rows::{IfExists, ROWS_PER_BATCH, RowOutcome};
use crate::import::{Observer, Tally};

#[derive(Default)]
pub struct Verification {
    pub compared: u64,
    pub differing: u64,
}

/// Of `sample` random members, or of all. `differs` is given each id with the fields that differ, or why its row is refused.
pub async fn verify(
    source: Source,
    settings: &Settings,
    sample: Option<usize>,
    observer: &mut impl Observer,
    mut differs: impl FnMut(u64, &str),
) -> Result<Verification> {
    let db = settings.platform.require_existing().await?;
    let verifying = Destination::with(settings, true, async |destination, context| {
        let mut table_import = TableImport::new(source, &context, destination, observer)?;
        let mut result = Verification::default();
        let mut report = |id, difference: Option<String>| {
            result.compared += 1;
            difference.iter().for_each(|difference| differs(id, difference));
            result.differing += u64::from(difference.is_some());
            observer.advanced(Tally { skipped: result.compared, ..Tally::default() });
        };
        if let Some(size) = sample {
            for ids in sample_of(&table_import.source, size).await?.chunks(ROWS_PER_BATCH) {
                let rows = table_import.source.with_ids(ids).await?;
                compare(&mut table_import, &rows, &mut report).await?;
            }
            return Ok(result);
        }
        let mut rows = table_import.source.after_id(None).await?;
        while let Some(last) = rows.last().map(|last| last.id) {
            compare(&mut table_import, &rows, &mut report).await?;
            rows = table_import.source.after_id(Some(last)).await?;
        }
        find_surplus(&db, &table_import.source, &mut report).await.map(|()| result)
    });
    verifying.await
}

async fn compare(
    table_import: &mut TableImport<'_>,
    rows: &[Fetched],
    report: &mut impl FnMut(u64, Option<String>),
) -> Result<()> {
    if let Destination::DryRun { accounts, .. } = &mut table_import.destination {
        // Each batch is compared with what is stored, not with what the batches before would have changed.
        **accounts = Default::default();
    }
    for (row, outcome) in table_import.take(rows, IfExists::Mirror).await? {
        report(row.line, difference(outcome));
    }
    Ok(())
}

fn difference(outcome: RowOutcome) -> Option<String> {
    match outcome {
        RowOutcome::Skipped => None,
        RowOutcome::Created => Some("is not in Jishi".into()),
        RowOutcome::Updated(fields) => Some(format!("differs in {}", fields.join(", "))),
        RowOutcome::Refused(reason) => Some(format!("cannot be imported: {reason}")),
        RowOutcome::Warned(_, outcome) => difference(*outcome),
    }
}

/// Each id has the same chance, however they are spread.
async fn sample_of(source: &Source, size: usize) -> Result<Vec<i64>> {
    let mut sample = Vec::new();
    let mut seen = 0;
    let mut last = None;
    loop {
        let ids = source.ids_after(last).await?;
        let Some(&end) = ids.last() else { return Ok(sample) };
        for id in ids {
            seen += 1;
            match rand::random_range(0..seen) {
                _ if sample.len() < size => sample.push(id),
                place if place < size => sample[place] = id,
                _ => {}
            }
        }
        last = Some(end);
    }
}

/// A row that was deleted leaves nothing to follow.
async fn find_surplus(
    db: &Database,
    source: &Source,
    report: &mut impl FnMut(u64, Option<String>),
) -> Result<()> {
    let mut members = std::pin::pin!(pages(|page| page_of_all(db, page)));
    while let Some(profiles) = members.try_next().await? {
        let living = profiles.iter().filter(|profile| profile.fields.status.require_not_erased().is_ok());
        let ids: Vec<_> = living.map(|profile| profile.id.get()).collect();
        let there: HashSet<_> = source.with_ids(&ids).await?.iter().map(|fetched| fetched.id).collect();
        ids.iter()
            .filter(|id| !there.contains(id))
            .for_each(|id| report(id.unsigned_abs(), Some("is not in the table".into())));
    }
    Ok(())
}

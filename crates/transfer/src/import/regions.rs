//! `jishi import regions`: the file becomes the whole table, or nothing changes.

use std::collections::{BTreeMap, HashSet};

use jishi_kernel::{Actor, Result};
use jishi_platform::documents::Versioned;
use jishi_profiles::regions::Regions;

use super::{Columns, FileError, Observer, Table, Tally, cells};
use crate::{Settings, errors};

const COLUMNS: [&str; 2] = ["code", "name"];
/// The Ministry's table has about 3,200.
const MAX_ROWS: u64 = 20_000;

/// Also returns how many codes the file lacks, and so removes.
pub async fn run(
    mut table: Table,
    settings: Settings,
    is_dry: bool,
    observer: &mut impl Observer,
) -> Result<(Tally, usize)> {
    if !COLUMNS.iter().all(|column| table.header.has(column)) {
        Err(FileError::Header(errors::no_region_columns()))?;
    }
    for warning in table.header.choose_columns(&Columns::of_regions())? {
        observer.warn(&warning);
    }
    if !(1..=MAX_ROWS).contains(&table.row_count) {
        Err(FileError::Header(errors::region_row_count(MAX_ROWS)))?;
    }
    let rows = table.rows.collect::<Result<Vec<_>, _>>()?;
    let header = table.header;
    let mut new = Regions(BTreeMap::new());
    let mut faults = BTreeMap::new();
    let mut codes = Vec::new();
    let mut seen = HashSet::new();
    for (place, row) in rows.iter().enumerate() {
        let filled = header.by_column(row);
        let is_repeated = filled.get("code").is_some_and(|code| !seen.insert(cells::whole_number(code)));
        let added = header.check(row, &filled).and_then(|()| {
            if is_repeated {
                return Err(cells::in_column("code", errors::repeated_code()));
            }
            let [code, name] = COLUMNS.map(|column| filled.get(column).copied().unwrap_or_default());
            let code = cells::whole_number(code);
            new.add(code, name).map(|()| codes.push((place, code))).map_err(|error| error.message())
        });
        faults.extend(added.err().map(|fault| (place, fault)));
    }
    let orphans = codes.iter().filter(|(_, code)| new.lacks_province_of(code));
    faults.extend(orphans.map(|(place, _)| (*place, cells::in_column("code", errors::province_missing()))));
    faults.iter().for_each(|(place, fault)| observer.refused(&header, &rows[*place], fault));
    if !faults.is_empty() {
        return Ok((Tally { refused: faults.len() as u64, ..Tally::default() }, 0));
    }

    let old = match is_dry {
        true => Versioned::<Regions>::load_or_default(settings.platform.open_existing().await?.as_ref())
            .await?
            .content
            .clone(),
        false => {
            settings
                .platform
                .with_platform(async |platform| new.install(platform, &Actor::COMMAND_LINE).await)
                .await?
        }
    };
    let mut tally = Tally::default();
    for (code, name) in &new.0 {
        match old.0.get(code) {
            None => tally.created += 1,
            Some(before) if before != name => tally.updated += 1,
            Some(_) => tally.skipped += 1,
        }
    }
    Ok((tally, old.0.keys().filter(|code| !new.0.contains_key(*code)).count()))
}
